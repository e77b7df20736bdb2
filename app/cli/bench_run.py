"""`vocal-coach bench run`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import (
    BaseUrl,
    Json,
    Model,
    Yes,
    confirm_spending,
    print_json,
    progress_bar,
    tell,
)
from coach import CoachError

if TYPE_CHECKING:
    from coach.coaches.catalogue import ModelSpec

ReleaseFolder = Annotated[
    Path | None, typer.Option("--release", metavar="DIR", help="A local copy of the benchmark.")
]
MaxCost = Annotated[
    float | None, typer.Option(min=0, metavar="USD", help="The most that this command may spend.")
]
Workers = Annotated[int | None, typer.Option(min=1, max=64, help="Calls at a time.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only estimate the cost.")]
_HOSTED_WORKERS = 8  # heuristic: within the providers' rate limits
_BUILT_IN_WORKERS = 2  # heuristic: each review already uses several threads


def usual_workers(spec: "ModelSpec") -> int:
    if not spec.abilities.prompted:
        return _BUILT_IN_WORKERS
    return 1 if spec.runs_here else _HOSTED_WORKERS


def state_cost(
    spec: "ModelSpec", costs: list[float | None], n_saved: int, max_cost: float | None
) -> float | None:
    """Says what the calls will cost and where the audio goes, or refuses them."""
    from coach.coaches.windows import dollars, footprint

    if max_cost is not None and math.isnan(max_cost):
        raise CoachError("--max-cost is a number of dollars.")
    estimate = None if None in costs else sum(filter(None, costs))
    tell(
        f"{spec.name}: {len(costs)} calls to make, {n_saved} already saved. "
        f"Estimated cost: {dollars(estimate) if estimate != 0 else 'nothing'}."
    )
    if spec.leaves_machine:
        tell(f"The audio will leave this machine for {spec.provider} ({spec.host}). {spec.privacy}")
    if spec.abilities.loads_weights:
        tell(footprint(spec))
    if max_cost is not None and estimate is None:
        raise CoachError(
            "--max-cost needs this model's prices: add usd_per_million to models.toml."
        )
    if max_cost is not None and (estimate or 0) > max_cost:
        raise CoachError("That is over --max-cost, so nothing was sent. Raise it, or use --limit.")
    return estimate


def run(
    model: Model = "acoustic",
    base_url: BaseUrl = None,
    release: ReleaseFolder = None,
    audio: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Your own copies of the withheld audio.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a folder named for the model.")
    ] = None,
    tasks: Annotated[
        str, typer.Option(help="Separated by commas.")
    ] = "top3,score,segment,direct,claims",
    limit: Annotated[
        int | None, typer.Option(min=1, help="At most this many recordings, clips and triplets.")
    ] = None,
    max_cost: MaxCost = None,
    workers: Workers = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put a model through the benchmark. The same command resumes a run."""
    from benchmark_bridge.library import open_library
    from benchmark_bridge.predictions import TASKS
    from benchmark_bridge.runs.contestants import BuiltIn, Listener
    from benchmark_bridge.runs.folder import RunFolder, default_folder
    from benchmark_bridge.runs.needed_calls import Item, fetch_audio, plan_items
    from benchmark_bridge.runs.runner import Contestant, Runner, manifest_for
    from coach.coaches import environment_key
    from coach.coaches.catalogue import find_model

    names = {name.strip() for name in tasks.split(",")}
    if names - set(TASKS):
        raise CoachError(f"--tasks takes some of {', '.join(TASKS)}.")
    chosen = [task for task in TASKS if task in names]
    spec, library = find_model(model, base_url), open_library(release, audio)
    annotations, folder = library.need_release(), RunFolder(out or default_folder(spec.id))
    built_in = not spec.abilities.prompted
    with progress_bar() as progress:
        contestant: Contestant[Item] = (
            BuiltIn(spec)
            if built_in
            else Listener(spec, environment_key(spec), annotations.root, progress)
        )
        for problem in fetch_audio(library, chosen, limit, progress):
            tell(f"Some audio is missing. {problem}")
    if not (items := plan_items(library, spec.protocol, chosen, limit)):
        raise CoachError(
            "There is no audio for these tasks. Put it where the release's audio_path fields "
            "point, or name a folder of it with --audio."
        )
    with folder.held():
        manifest = folder.joined(manifest_for(contestant, annotations, items))
        todo = folder.todo(items)
        costs = [contestant.estimate_usd(item) for item in todo]
        n_audio = sum(bool(library.audio(each)) for each in annotations.recordings.values())
        tell(f"There is audio for {n_audio} of {len(annotations.recordings)} recordings.")
        estimate = state_cost(spec, costs, len(items) - len(todo), max_cost)
        summary: dict[str, object] = {"folder": str(folder.path), "estimate_usd": estimate}
        if dry_run:
            if as_json:
                print_json(summary | {"calls": len(todo)})
            return
        if todo and spec.hosted:
            confirm_spending(yes or max_cost is not None)
        folder.save(manifest)
        with progress_bar() as progress:
            runner = Runner(contestant, folder.add, progress, max_cost)
            runner.run(todo, workers or usual_workers(spec))
    pending = len(todo) - runner.saved
    for problem in runner.problems:
        tell(problem)
    tell(f"Saved {runner.saved} replies, of which {runner.failed} failed and count as wrong.")
    tell(
        f"{pending} calls are pending: repeat this command to make them."
        if pending
        else f"Next: vocal-coach bench score {folder.path}"
    )
    if as_json:
        counts = {"saved": runner.saved, "failed": runner.failed, "pending": pending}
        print_json(summary | counts | {"spent_usd": None if estimate is None else runner.spent_usd})
    if pending:
        raise typer.Exit(1)
