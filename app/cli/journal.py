"""`vocal-coach journal`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import Json, print_json, report_failure, tell
from coach import CoachError


def journal(
    singer: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Only this singer's takes. An export of one singer is imported under this name.",
        ),
    ] = None,
    export_to: Annotated[
        Path | None,
        typer.Option("--export", metavar="FILE.zip", help="Save the takes.", readable=False),
    ] = None,
    import_from: Annotated[
        Path | None,
        typer.Option("--import", metavar="FILE.zip", help="Add an export's takes.", readable=False),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace an export even if only it has some takes."),
    ] = False,
    as_json: Json = False,
) -> None:
    """List the takes that you have kept, or carry them to another machine."""
    from app.cli.outputs import Output
    from app.cli.terminal import say
    from coach.notation import counted
    from coach.practice.journal.backup import objection
    from coach.practice.journal.damage import check
    from coach.practice.journal.exporting import export
    from coach.practice.journal.importing import import_zip
    from coach.practice.journal.rows import spelt_as, tidy_name
    from coach.practice.journal.store import Journal

    kept, singer = Journal(), None if singer is None else tidy_name(singer, "singer")
    path, is_partial = import_from or kept.path, False
    try:
        if import_from:
            tell((imported := import_zip(kept, import_from, singer)).text)
            is_partial = bool(imported.unreadable)
        path = kept.path
        entries, damaged = check(kept, singer)
        if singer and spelt_as(singer, kept.singers()) not in kept.singers():
            known = ", ".join(kept.singers()) or "nobody yet"
            cause = f"The journal has no singer {singer}. It has: {known}."
            if export_to:
                raise CoachError(cause)
            tell(cause)
        if export_to:
            objects = partial(objection, kept, singer, entries, damaged, overwrite=overwrite)
            Output(path := export_to, objects, private=True).write(export(kept, singer))
            tell(f"Exported {counted(len(entries), 'take')} to {export_to}.")
    except CoachError as error:
        report_failure(path, error, as_json=as_json)
        raise typer.Exit(1) from None
    for entry in entries:
        review = entry.review
        if as_json:
            about = {"id": entry.id, "singer": entry.singer, "song": entry.song}
            when = {"kept_at": entry.kept_at.isoformat()}
            print_json(about | when | {"review": review.model_dump(mode="json")})
        elif not (import_from or export_to):
            score = "no score" if review.score is None else f"{review.score:.1f} of 5"
            day = f"{entry.kept_at.astimezone():%Y-%m-%d %H:%M}"
            say(f"{day}  {entry.singer} · {entry.song} · {review.take.name} · {score}")
    for each in damaged:
        report_failure(Path(each.id[:16]), CoachError(f"Damaged: {each.name}."), as_json=as_json)
    if damaged:
        tell("To mend that, import an export that was made before the damage.")
    if damaged or is_partial:
        raise typer.Exit(1)
    if not (entries or singer or export_to):
        tell("No take is kept yet. Under a review in the app, press Keep.")
