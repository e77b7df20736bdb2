"""What a system that hears nothing would score on the very same items."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from benchmark_bridge import metrics
from benchmark_bridge.metrics import Tally

Baselines = dict[str, tuple[float | None, float | None]]  # majority, then chance

_DRAWS = 100  # heuristic: enough for a steady mean


def _both(
    majority: dict[str, Tally], draw: Callable[[random.Random], dict[str, Tally]]
) -> Baselines:
    rng = random.Random(0)
    draws = [draw(rng) for _ in range(_DRAWS)]
    return {
        name: (tally.value, fmean(each[name].value or 0.0 for each in draws))
        for name, tally in majority.items()
    }


def top3(references: Mapping[str, Sequence[Sequence[str]]]) -> Baselines:
    """Chance gives each recording some trainer's list, so labels come at their true frequencies."""
    lists = [each for own in references.values() for each in own]
    counts = Counter(label for each in lists for label in each)
    usual = [label for label, _ in counts.most_common(3)]
    return _both(
        metrics.top3(references, dict.fromkeys(references, usual)),
        lambda rng: metrics.top3(references, {unit: rng.choice(lists) for unit in references}),
    )


def segment(references: Mapping[str, Sequence[str]]) -> Baselines:
    labels = [label for own in references.values() for label in own]
    usual = Counter(labels).most_common(1)[0][0]
    return _both(
        metrics.segment(references, dict.fromkeys(references, usual)),
        lambda rng: metrics.segment(references, {unit: rng.choice(labels) for unit in references}),
    )


def ranking(name: str) -> Baselines:
    """A coin's expected values. Ranking has no majority answer."""
    return {name: (None, 0.5), f"{name}_kendall_tau": (None, 0.0)}
