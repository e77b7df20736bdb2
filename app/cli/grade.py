"""`vocal-coach grade`."""

from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import BackingFile, Json, Part, SameKey, Takes, for_each, print_json


def grade(
    takes: Takes,
    reference: Annotated[str, typer.Option(metavar="FILE", help="The melody, as for `review`.")],
    part: Part = None,
    same_key: SameKey = False,
    backing: BackingFile = None,
    as_json: Json = False,
) -> None:
    """Grade takes, or their pitch tracks, against a melody."""
    from app.cli.terminal import print_grade, say
    from coach.audio.decoding import load_backing
    from coach.reference import grading
    from coach.reference.choice import best_match
    from coach.reference.reading import load_melody
    from coach.reference.takes import load_line
    from coach.wording.warnings import removal_warnings

    melody = cache(lambda: load_melody(reference, part))
    music = cache(lambda: load_backing(backing))

    def run(index: int, path: Path) -> None:
        tune, (info, line, found) = melody(), load_line(path, music())
        result = grading.grade(line, best_match(line, tune, same_key=same_key), same_key=same_key)
        result = result.model_copy(update={"warnings": removal_warnings(found) + result.warnings})
        if as_json:
            print_json({"take": info.model_dump(mode="json")} | result.model_dump(mode="json"))
            return
        say(info.name, bold=True)
        print_grade(result)
        for warning in result.warnings:
            say(f"Note: {warning}", "yellow")

    for_each(takes, run, as_json=as_json)
