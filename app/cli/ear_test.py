"""`vocal-coach ear-test`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import (
    BaseUrl,
    Json,
    Model,
    Takes,
    Yes,
    confirm_spending,
    for_each,
    print_json,
    progress_bar,
    tell,
)
from coach import CoachError


def ear_test(
    takes: Takes,
    model: Model = "acoustic",
    base_url: BaseUrl = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Plant each fault at one strength.")
    ] = False,
    seed: Annotated[int, typer.Option(help="Another number picks other places.")] = 0,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a chart, with the sounds.")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Plant faults in takes, and report what a model heard."""
    from app.cli.outputs import EAR_REPORT
    from app.cli.terminal import print_table, say
    from benchmark_bridge.ear.ear_test import EarTest, notice
    from benchmark_bridge.ear.plants import STRENGTHS
    from benchmark_bridge.ear.trials import QUICK, cut_excerpt, make_trials
    from coach.audio.decoding import load_take
    from coach.coaches import get_coach
    from coach.coaches.catalogue import find_model
    from coach.listening.analysis import analyse
    from visualizers import ear

    def run(index: int, path: Path) -> Callable[[], None]:
        write = EAR_REPORT.writer(report, index, len(takes)) if report else None
        spec, coach, take = find_model(model, base_url), get_coach(model, base_url), load_take(path)
        excerpt = cut_excerpt(take, analyse(take))
        ear_test = EarTest(make_trials(excerpt, QUICK if quick else STRENGTHS, seed), spec)
        tell(notice(spec, ear_test.trials, excerpt.analysis))
        if spec.hosted:
            confirm_spending(yes)
        while True:
            with progress_bar() as progress:
                result = ear_test.run(coach, progress)
            if not ear_test.left or ear_test.stop.is_set() or not sys.stdin.isatty():
                break
            tell(ear_test.shortfall)
            if not typer.confirm("Ask for the rest?", err=True):
                break
        if as_json:
            print_json(result.model_dump(mode="json"))
        else:
            say(f"{result.take.name}, model {result.model}", bold=True)
            say(". ".join(f"{name}: {value}" for name, value in ear.summary(result).items()) + ".")
            say(f"{ear.HEADLINE} A false flip is a new first category after a harmless change.")
            if rows := ear.rate_rows(result):
                print_table(rows)
            for text in (
                *(f"{p.title}. {p.outcome}" for p in ear.pairs(ear_test, result)),
                *result.warnings,
            ):
                say(text)

        def finish() -> None:
            if write:
                write(ear.build_ear_report(ear_test, result).encode())
            if ear_test.stop.is_set():
                raise typer.Abort
            if ear_test.left:
                raise CoachError(ear_test.shortfall)

        return finish

    for_each(takes, run, as_json=as_json)
