"""`vocal-coach retake`."""

from functools import cache, partial
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import Json, Part, Reference, SongFile, print_json, report_failure

_COLOURS = {"better": "green", "worse": "red"}


def retake(
    before: Annotated[Path, typer.Argument(help="The first take.", readable=False)],
    after: Annotated[Path, typer.Argument(help="All or part of it, sung again.", readable=False)],
    issue: Annotated[
        str | None, typer.Option(metavar="ID", help="Judge only this, such as flat_notes.")
    ] = None,
    song: SongFile = None,
    reference: Reference = None,
    part: Part = None,
    as_json: Json = False,
) -> None:
    """Say whether a second take is better, note for note, and show any new fault."""
    from app.cli.terminal import say
    from coach.audio.decoding import load_take
    from coach.pipeline import Request, run
    from coach.practice.retake.verdict import VERDICT_WORDS, compare, known_issue
    from coach.reference.sources import load_sources

    sources, results = cache(lambda: load_sources(song=song, reference=reference, part=part)), []
    for path in (before, after):
        try:
            asked = None if issue is None else known_issue(issue)
            sung, music = sources()
            results.append(run(Request(partial(load_take, path, music), song=sung)))
        except Exception as error:  # the other take may have a fault to name too
            report_failure(path, error, as_json=as_json)
    if len(results) < 2:
        raise typer.Exit(1)
    found = compare(results[0], results[1], asked)
    if as_json:
        print_json(found.model_dump(mode="json"))
        return
    first, second = (each.review.take.name for each in results)
    say(f"{second} against {first}: {VERDICT_WORDS[found.verdict].lower()}", bold=True)
    for warning in found.warnings:
        say(f"Note: {warning}", "yellow")
    for change in found.issues:
        say(
            f"{change.heading}: {VERDICT_WORDS[change.verdict].lower()}",
            _COLOURS.get(change.verdict),
        )
        say(change.text, indent="   ")
