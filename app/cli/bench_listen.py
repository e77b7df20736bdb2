"""`vocal-coach bench listen`: running and scoring MusicListenBench."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.bench_run import DryRun, MaxCost, Workers, state_cost, usual_workers
from app.cli.common import BaseUrl, Json, Yes, confirm_spending, print_json, progress_bar, tell

listen = typer.Typer(
    help="Work with MusicListenBench.", no_args_is_help=True, rich_markup_mode=None
)

Data = Annotated[
    Path,
    typer.Option(metavar="DIR", help="Holds its data/eval.json and data/eval_perturb.json."),
]


@listen.command()
def run(
    data: Data,
    model: Annotated[str, typer.Option(metavar="ID", help="See `vocal-coach models`.")],
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="The submission file.")],
    base_url: BaseUrl = None,
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many calls now.")] = None,
    max_cost: MaxCost = None,
    workers: Workers = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put an audio-language model through the test set. The same command resumes a run."""
    from benchmark_bridge.listen import scoring
    from benchmark_bridge.listen.contestant import LetterContestant
    from benchmark_bridge.listen.items import read_items
    from benchmark_bridge.listen.submission import Writer, read_submission
    from benchmark_bridge.runs.folder import held
    from benchmark_bridge.runs.runner import Runner
    from coach.coaches import environment_key
    from coach.coaches.catalogue import find_model

    spec = find_model(model, base_url)
    contestant, items = LetterContestant(spec, environment_key(spec)), read_items(data)
    writer = Writer(out, contestant, items)
    with held(out, out.parent / f".{out.name}.lock"):
        left = writer.todo()
        contestant.check(todo := left[:limit])
        costs = [contestant.estimate_usd(item) for item in todo]
        estimate = state_cost(spec, costs, len(items.items) - len(left), max_cost)
        summary: dict[str, object] = {"file": str(out), "estimate_usd": estimate}
        if dry_run:
            if as_json:
                print_json(summary | {"calls": len(todo)})
            return
        if todo and spec.hosted:
            confirm_spending(yes or max_cost is not None)
        writer.begin()
        with progress_bar() as progress:
            runner = Runner(contestant, writer.add, progress, max_cost)
            runner.run(todo, workers or usual_workers(spec))
    for problem in runner.problems:
        tell(problem)
    saved = runner.saved - runner.failed
    tell(f"Saved {saved} answers to {out}, and the raw replies to {writer.replies}.")
    if pending := len(left) - saved:
        tell(f"{pending} items have no answer yet: repeat this command to ask them.")
    else:
        submission = read_submission(out)
        scoring.keep_on_scorecard(scoring.score(submission, items), submission, items)
        tell(f"Next: vocal-coach bench listen score {out} --data {data}")
    if as_json:
        spent = None if estimate is None else runner.spent_usd
        print_json(summary | {"saved": saved, "pending": pending, "spent_usd": spent})
    if saved < len(todo):
        raise typer.Exit(1)


@listen.command()
def score(
    file: Annotated[Path, typer.Argument(metavar="FILE.jsonl", readable=False)],
    data: Data,
    as_json: Json = False,
) -> None:
    """Score a submission file by the benchmark's rules."""
    from app.cli.terminal import say
    from benchmark_bridge.listen import scoring
    from benchmark_bridge.listen.items import read_items
    from benchmark_bridge.listen.submission import read_submission
    from benchmark_bridge.scorecard import listening_lines

    items, submission = read_items(data), read_submission(file)
    result = scoring.score(submission, items)
    if as_json:
        print_json(result.model_dump(include={"clean", "miss_rate", "false_flip_rate", "acc_fs"}))
    else:
        say(f"{submission.meta.get('model', file.name)} on MusicListenBench", bold=True)
        for line in listening_lines(result):
            say(f"{line.title}: {line.shown} ({line.beside}). {line.meaning}", indent="   ")
    for note in result.notes:
        tell(note)
    if scoring.keep_on_scorecard(result, submission, items):
        tell("This result is now on the model's scorecard.")
