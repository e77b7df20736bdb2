"""`vocal-coach ear-test`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from app.commands.common import (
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
    from app.outputs import write_output
    from app.terminal import print_table, say
    from benchmark_bridge.ear.sitting import Sitting, notice
    from benchmark_bridge.ear.trials import excerpt, make_trials
    from coach.decoding import load_take
    from coach.listening.analysis import analyse
    from coach.models import get_coach
    from coach.models.catalogue import find_model
    from coach.resynthesis.plants import STRENGTHS, Bench
    from visualizers import ear

    def run(index: int, path: Path) -> Callable[[], None]:
        spec, coach, take = find_model(model, base_url), get_coach(model, base_url), load_take(path)
        bench = Bench(*excerpt(take, analyse(take)))
        sitting = Sitting(make_trials(bench, STRENGTHS[1:2] if quick else STRENGTHS, seed), spec)
        tell(notice(spec, sitting.trials, bench.analysis))
        if spec.hosted:
            confirm_spending(yes)
        with progress_bar() as progress:
            result = sitting.run(coach, progress)
        if as_json:
            print_json(result.model_dump(mode="json"))
        else:
            say(f"{result.take.name}, model {result.model}", bold=True)
            say(". ".join(f"{name}: {value}" for name, value in ear.summary(result).items()) + ".")
            say(f"{ear.HEADLINE} A false flip is a new first category after a harmless change.")
            if rows := ear.rate_rows(result):
                print_table(rows)
            for text in (
                *(f"{p.title}. {p.outcome}" for p in ear.pairs(sitting, result)),
                *result.warnings,
            ):
                say(text)

        def finish() -> None:
            if report:
                write_output(
                    report, ear.build_ear_report(sitting, result).encode(), index, len(takes)
                )
            if sitting.stop.is_set():
                raise typer.Abort
            if sitting.interruption:
                raise CoachError(f"The test stopped early. {sitting.interruption}")

        return finish

    for_each(takes, run, as_json=as_json)
