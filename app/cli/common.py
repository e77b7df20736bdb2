"""Options and habits that the commands share."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from coach import CoachError, ModelError

Takes = Annotated[
    list[Path], typer.Argument(metavar="TAKE...", help="Audio or video files.", readable=False)
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Model = Annotated[str, typer.Option(metavar="ID", help="See `vocal-coach models`.")]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server to ask.")
]
Reference = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help="The melody: MIDI, MusicXML, UltraStar, a recording, a pitch track, a list of notes, "
        "or one of ours such as amazing-grace.",
    ),
]
Part = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A part of the sheet music, by name or number. Default: the one that the take sings.",
    ),
]
BackingFile = Annotated[
    Path | None,
    typer.Option(
        "--backing", metavar="FILE", help="The music that the take was sung to.", readable=False
    ),
]
SongFile = Annotated[
    Path | None,
    typer.Option(
        "--song",
        metavar="FILE",
        help="The released song that the take was sung to. It gives the melody and the music.",
        readable=False,
    ),
]
SameKey = Annotated[bool, typer.Option("--same-key", help="Count another key as wrong.")]
Style = Annotated[str, typer.Option(help="none, pop, classical or musical-theatre.")]
Strictness = Annotated[str, typer.Option(help="gentle, normal or strict.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask before making paid calls.")]


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def tell(text: str) -> None:
    """Messages go to standard error, so that standard output holds only results."""
    from app.cli.terminal import printable

    print(printable(text), file=sys.stderr)


def confirm_spending(yes: bool) -> None:
    """A script has no one to ask, and chose the model itself."""
    if not yes and sys.stdin.isatty():
        typer.confirm("Go ahead?", abort=True, err=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    """A bar on a terminal; elsewhere, a line when the subject changes or a tenth is done."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    from app.cli.terminal import printable

    if not sys.stderr.isatty():
        last: list[object] = [None]

        def line(what: str, share: float | None) -> None:
            step = what if share is None else int(share * 10)
            if step != last[0]:
                tell(what if share is None else f"{what} ({share:.0%})")
            last[0] = step

        yield line
        return
    columns = (BarColumn(), TextColumn("{task.description}", markup=False))
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda what, share: bar.update(
            task, description=printable(what), completed=share or 0
        )


def for_each(
    takes: list[Path], run: Callable[[int, Path], Callable[[], None] | None], *, as_json: bool
) -> None:
    """One line for each take, whatever happens. `run` prints, and returns what is left to save."""
    failed = False
    for index, path in enumerate(takes):
        printed = False
        try:
            save = run(index, path)
            printed = True
            if save:
                save()
        except (BrokenPipeError, typer.Abort):
            raise
        except Exception as error:  # the other takes must still run
            failed = True
            report_failure(path, error, as_json=as_json and not printed)
    if failed:
        raise typer.Exit(1)


def report_failure(path: Path, error: Exception, *, as_json: bool) -> None:
    from app.cli.terminal import printable
    from coach.audio.decoding import take_name

    name, known = take_name(path), isinstance(error, CoachError)
    message = str(error) if known else f"Unexpected {type(error).__name__}: {error}"
    tell(f"{name}: {message}")
    raw = list(error.raw_replies) if isinstance(error, ModelError) else []
    for reply in raw:
        print("Raw reply:", *map(printable, reply.splitlines()), sep="\n  ", file=sys.stderr)
    if as_json:
        line = {"take": {"name": name}, "error": message}
        print_json(line | {"raw_replies": raw} if raw else line)
