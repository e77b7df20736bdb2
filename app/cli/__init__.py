"""The `vocal-coach` command. Heavy modules load inside each command, so `--help` is instant."""

import io
import sys

import typer

from app.cli import (
    bench,
    classroom,
    ear_test,
    grade,
    journal,
    models,
    open_app,
    prepare,
    rank,
    retake,
    review,
    song,
    transcribe,
)
from app.cli.common import tell
from coach import CoachError

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
cli.callback(
    invoke_without_command=True,
    help="Measured feedback on your singing. With no command, opens the app.",
)(open_app.open_app)
cli.command("app")(open_app.open_app)
cli.command()(review.review)
cli.command()(transcribe.transcribe)
cli.command()(song.song)
cli.command()(models.models)
cli.command()(grade.grade)
cli.command()(rank.rank)
cli.command()(retake.retake)
cli.command()(journal.journal)
cli.command("class")(classroom.review_class)
cli.command()(ear_test.ear_test)
cli.add_typer(bench.bench, name="bench")
cli.command()(prepare.prepare)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # an old Windows code page has no ♯
    try:
        cli(prog_name="vocal-coach")
    except CoachError as error:
        tell(str(error))
        sys.exit(1)
