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
from coach.coaches.plan import dollars, plan_windows
from coach.errors import CoachError, ModelError, UnreachedError
from coach.listening.analysis import Analysis
from coach.schema import Review

_HOSTED_WORKERS = 4


def notice(spec: ModelSpec, trials: Trials, analysis: Analysis) -> str:
    """Said before any call is made."""
    count = len(trials.versions)
    if not spec.abilities.prompted:
        return f"{spec.name}: {count} reviews on this machine, and no paid calls."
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
    paid = "paid calls" if spec.hosted else "calls"
    return (
        f"{spec.name}: {count} {paid}, each sending about {plan.heard_s:.0f} seconds of audio to "
        f"{where.strip()}{cost}"
    )


@dataclass
class EarTest:
    trials: Trials
    spec: ModelSpec
    stop: threading.Event = field(default_factory=threading.Event)
    heard: dict[Version, Review | str] = field(default_factory=dict)
    interruption: str | None = None

    def run(self, coach: Coach, progress: Callable[[str, float | None], None]) -> EarResult:
        """Run again after an interruption, it asks only for what is missing."""
        versions, self.interruption = self.trials.versions, None

        def hear(version: Version) -> None:
            if self.stop.is_set() or self.interruption or version in self.heard:
                return
            take = replace(version.make(), name="take")
            try:
                self.heard[version] = pipeline.run(pipeline.Request(take, coach)).review
            except UnreachedError as error:
                self.interruption = str(error)
            except CoachError as error:
                self.heard[version] = str(error)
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
                list(pool.map(hear, versions))
            except KeyboardInterrupt:
                self.stop.set()
        result = score(self.trials, self.heard, self.spec.id)
        if len(self.heard) < len(versions):
            result.warnings.insert(0, f"The test stopped early. {self.interruption or ''}".strip())
        return result
