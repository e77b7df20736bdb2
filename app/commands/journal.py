"""`vocal-coach journal`."""

from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import Json, print_json, report_failure, tell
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
    as_json: Json = False,
) -> None:
    """List the takes that you have kept, or carry them to another machine."""
    from app.terminal import say
    from coach.notation import counted
    from coach.practice.journal import Journal
    from coach.practice.journal_import import import_zip
    from coach.practice.journal_rows import tidy_name

    kept, singer = Journal(), None if singer is None else tidy_name(singer, "singer")
    path = import_from or kept.path
    try:
        if import_from:
            tell(import_zip(kept, import_from, singer).text)
        path = kept.path
        entries, damaged = kept.read(singer)
        if singer and not (own := kept.ids(singer)):
            known = ", ".join(kept.singers()) or "nobody yet"
            cause = f"The journal has no singer {singer}. It has: {known}."
            if export_to:
                raise CoachError(cause)
            tell(cause)
        damaged = [each for each in damaged if not singer or each.id in own]
        if export_to:
            _export(kept.path, path := export_to, singer)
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
        report_failure(Path(each.id), CoachError(f"Damaged: {each.name}."), as_json=as_json)
    if damaged:
        raise typer.Exit(1)
    if not (entries or singer or export_to):
        tell("Nothing is kept yet. Under a review in the app, press Keep.")


def _export(journal_path: Path, path: Path, singer: str | None) -> None:
    from coach.practice.journal import Journal
    from coach.practice.journal_export import export
    from coach.storage import write_whole

    if path.resolve() == journal_path.resolve():
        raise CoachError("That is the journal itself. Name another file, such as journal.zip.")
    try:
        write_whole(path, export(Journal(journal_path), singer))
    except OSError as error:
        raise CoachError(f"The export could not be written: {error.strerror}.") from None
