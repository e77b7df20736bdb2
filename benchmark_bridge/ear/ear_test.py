"""Has one coach review every version. It gets the sound alone, and never the truth."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from benchmark_bridge.ear.results import EarResult, score
from benchmark_bridge.ear.trials import Trials, Version
from coach import pipeline
from coach.coaches import Coach
from coach.coaches.catalogue import ModelSpec
from coach.coaches.windows import dollars, plan_windows
from coach.errors import CoachError, FailedCallError, ModelError, UnreachedError
from coach.listening.analysis import Analysis
from coach.notation import counted
from coach.schema import Review

_HOSTED_WORKERS = 4
_FAILURES_IN_A_ROW = 2  # heuristic: one may be chance, and each may take minutes to time out


def notice(spec: ModelSpec, trials: Trials, analysis: Analysis, n_heard: int = 0) -> str:
    """Said before any call is made."""
    count = len(trials.versions) - n_heard
    if not spec.abilities.prompted:
        return f"{spec.name}: {counted(count, 'review')} on this machine, and no paid calls."
    plan = plan_windows(spec, analysis)
    where = (
        f"{spec.provider} ({spec.host}). {spec.privacy}"
        if spec.leaves_machine
        else "a model on this machine."
    )
    cost = (
        f" Estimated cost: {dollars(plan.cost_usd and plan.cost_usd * count)}."
        if spec.hosted
        else ""
    )
    calls = counted(count, "paid call" if spec.hosted else "call")
    return (
        f"{spec.name}: {calls}, each sending about {plan.heard_s:.0f} seconds of audio to "
        f"{where.strip()}{cost}"
    )


@dataclass
class EarTest:
    trials: Trials
    spec: ModelSpec
    stop: threading.Event = field(default_factory=threading.Event)
    heard: dict[Version, Review | str] = field(default_factory=dict)
    interruption: str | None = None  # why the last run left some versions unheard
    _failed: set[Version] = field(default_factory=set)

    @property
    def left(self) -> int:
        return len(self.trials.versions) - len(self.heard)

    def run(self, coach: Coach, progress: Callable[[str, float | None], None]) -> EarResult:
        """Run again after an interruption, it asks only for what is missing."""
        versions, self.interruption = self.trials.versions, None
        in_a_row = 0

        def hear(version: Version) -> None:
            nonlocal in_a_row
            if self.stop.is_set() or in_a_row >= _FAILURES_IN_A_ROW or version in self.heard:
                return
            take = replace(version.make(), name="take")
            try:
                self.heard[version] = pipeline.run(pipeline.Request(take, coach)).review
                in_a_row = 0
            except FailedCallError as error:
                self.interruption = str(error)
                self._failed.add(version)
                in_a_row += _FAILURES_IN_A_ROW if isinstance(error, UnreachedError) else 1
            except CoachError as error:
                self.heard[version], in_a_row = str(error), 0
            progress(
                f"Reviewed {len(self.heard)} of {len(versions)} versions",
                len(self.heard) / len(versions),
            )

        # A model that cannot review the take itself is not paid for dozens of versions of it.
        hear(versions[0])
        if not isinstance(first := self.heard.get(versions[0]), Review):
            self.heard.clear()
            raise ModelError(first or self.interruption or "The test was cancelled.")
        with ThreadPoolExecutor(1 if self.spec.runs_here else _HOSTED_WORKERS) as pool:
            try:
                # Those that failed go last, so that one which always fails holds up no other.
                list(pool.map(hear, sorted(versions, key=self._failed.__contains__)))
            except KeyboardInterrupt:
                self.stop.set()
        result = score(self.trials, self.heard, self.spec.id)
        if self.left:
            result.warnings.insert(0, self.shortfall)
        return result

    @property
    def shortfall(self) -> str:
        return (
            f"The test stopped early, with {len(self.heard)} of {len(self.trials.versions)} "
            f"versions reviewed. The rest count for nothing. {self.interruption or ''}"
        ).strip()
