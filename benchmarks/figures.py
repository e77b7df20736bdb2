"""Shares and their intervals, where one singer's takes are not independent of each other."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from coach.arrays import Floats

_Z = 1.96  # the normal quantile for a 95% interval
_RESAMPLES = 2000  # heuristic: enough for steady interval ends
Outcomes = Sequence[tuple[str, float]]  # the group, such as a singer, and the result


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float
    count: str
    is_share: bool = True

    def text(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else f"{value:.2f}"

    def __str__(self) -> str:
        return (
            f"{self.text(self.value)} | {self.count} | {self.text(self.low)} to "
            f"{self.text(self.high)}"
        )


def resampled(
    groups: Sequence[str], statistic: Callable[[np.ndarray], float]
) -> tuple[float, float]:
    """The middle 95% of a statistic of row numbers, drawing whole groups."""
    members = defaultdict(list)
    for row, group in enumerate(groups):
        members[group].append(row)
    rows, rng = list(members.values()), np.random.default_rng(0)
    draws = [
        statistic(np.concatenate([rows[n] for n in rng.integers(len(rows), size=len(rows))]))
        for _ in range(_RESAMPLES)
    ]
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return float(low), float(high)


def mean_of(outcomes: Outcomes, unit: str, *, is_share: bool = True) -> Figure:
    values = np.array([value for _, value in outcomes], float)
    bounds = resampled([group for group, _ in outcomes], lambda rows: values[rows].mean())
    return Figure(float(values.mean()), *bounds, f"{len(values)} {unit}", is_share)


def share_of(outcomes: Outcomes) -> Figure:
    """The wider of Wilson's interval and the resampled one, which has no width at 0% or 100%."""
    figure, total = mean_of(outcomes, ""), len(outcomes)
    centre = (figure.value + _Z**2 / (2 * total)) / (1 + _Z**2 / total)
    reach = _Z * math.sqrt(figure.value * (1 - figure.value) / total + _Z**2 / (4 * total**2))
    reach /= 1 + _Z**2 / total
    low, high = max(min(figure.low, centre - reach), 0), min(max(figure.high, centre + reach), 1)
    return Figure(figure.value, low, high, f"{round(figure.value * total)}/{total}")


def auc(values: Floats, positive: np.ndarray) -> float:
    if positive.all() or not positive.any():
        return math.nan
    return float((np.sign(values[positive][:, None] - values[~positive]).mean() + 1) / 2)
