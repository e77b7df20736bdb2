"""Tells a habit from a moment."""

import math
from collections.abc import Sequence

from coach.issues import fitted
from coach.issues.definition import MINOR, Detector
from coach.issues.fitted import Norm

_SHORT_TAKE_S = 16.0  # heuristic: three or four lines, in which any slip is noticed
_SIZE_PER_DOUBLING = 0.3  # heuristic: in a longer take a slip must be larger to be remembered
_MANNER_SIZE = 0.8  # heuristic: a second place this large shows a manner, and not a slip,
_MANNER_ALLOWANCE = 0.28  # heuristic: which is allowed this much, where good singers have it
_MAX_SCATTER = 0.35  # heuristic: of sizes round their mean, however large that is
_SURPRISE = 1.0  # heuristic: the log odds against this singer's other places giving one so large
# Heuristic, for a measure that too few singers gave a chance to.
_UNKNOWN = Norm(mean=0.4, spread=0.4, chances=3, own=0.5, limit=0.8, noise=0.3)


def measure_id(issue: str, detector: Detector) -> str:
    return f"{issue}.{detector.variant}".rstrip(".")


def norm_of(issue: str, detector: Detector) -> Norm:
    return fitted.fitted().norms.get(measure_id(issue, detector), _UNKNOWN)


def moment_limit(sizes: Sequence[float], norm: Norm, sung_s: float, *, often_style: bool) -> float:
    """The size from which one place stands out from the take's ordinary ones.

    A song has a hundred places, and the worst of a hundred is always bad: the largest of n
    exponential values is about their mean times log n.
    """
    ordinary = norm.likely_habit([size for size in sizes if size < MINOR])
    doublings = math.log2(max(sung_s / _SHORT_TAKE_S, 1))
    manner = often_style and sum(size >= _MANNER_SIZE for size in sizes) > 1
    floor = MINOR + doublings * _SIZE_PER_DOUBLING + manner * _MANNER_ALLOWANCE
    return max(ordinary + min(ordinary, _MAX_SCATTER) * (math.log(len(sizes)) + _SURPRISE), floor)
