"""`vocal-coach grade`."""

from functools import cache
from pathlib import Path

import typer

from app.cli.common import (
    BackingFile,
    Json,
    Part,
    Reference,
    SameKey,
    SongFile,
    Takes,
    for_each,
    print_json,
)


def grade(
    takes: Takes,
    song: SongFile = None,
    reference: Reference = None,
    part: Part = None,
    same_key: SameKey = False,
    backing: BackingFile = None,
    as_json: Json = False,
) -> None:
    """Grade takes, or their pitch tracks, against a melody."""
    from app.cli.terminal import print_grade, say
    from coach.reference import grading
    from coach.reference.choice import best_match
    from coach.reference.performance import is_hidden
    from coach.reference.sources import load_sources
    from coach.reference.takes import load_line
    from coach.wording.warnings import removal_warnings

    if song is None and reference is None:
        raise typer.BadParameter("Name the melody, or give --song.", param_hint="--reference")
    sources = cache(
        lambda: load_sources(song=song, reference=reference, part=part, backing=backing)
    )

    def run(index: int, path: Path) -> None:
        sung, music = sources()
        assert sung.melody
        tune, (info, line, heard) = sung.melody, load_line(path, music)
        found, hidden = best_match(line, tune, same_key=same_key), bool(heard and is_hidden(heard))
        result = grading.grade(line, found, same_key=same_key, hidden=hidden)
        removal = removal_warnings(heard.backing if heard else None)
        result = result.model_copy(update={"warnings": removal + result.warnings})
        if as_json:
            print_json({"take": info.model_dump(mode="json")} | result.model_dump(mode="json"))
            return
        say(info.name, bold=True)
        print_grade(result)
        for warning in result.warnings:
            say(f"Note: {warning}", "yellow")

    for_each(takes, run, as_json=as_json)
