"""A finding's confidence: the chance that its verdict holds in another recording of that singing.

A logistic model, which `fitting/confidence.py` rebuilds.
"""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from coach.issues.definition import MINOR

WEIGHTS_FILE = "confidence.npz"


def cues(size: float, worst_size: float, past_limit: int, trust: float) -> tuple[float, ...]:
    """Is it a fault? If so, how big and how often; if not, how far inside the limit."""
    if size >= MINOR:
        return (
            1.0,
            math.sqrt(min(worst_size - MINOR, 2)),
            math.log(max(past_limit, 1)),
            0.0,
            1 - trust,
        )
    return 0.0, 0.0, 0.0, math.sqrt(min(MINOR - size, 1)), 1 - trust


@cache
def _model() -> tuple[list[float], dict[str, list[float]]]:
    with (files(__package__) / "weights" / WEIGHTS_FILE).open("rb") as file:
        stored = np.load(file)
        return stored["shared"].tolist(), dict(
            zip(stored["issues"].tolist(), stored["own"].tolist(), strict=True)
        )


def chance(issue: str, clues: Sequence[float]) -> float:
    """An issue that the fit never met gets the shared weights alone."""
    shared, own = _model()
    log_odds = sum(w * clue for w, clue in zip(shared, [*clues, 1.0], strict=True))
    log_odds += own.get(issue, [0.0, 0.0])[int(clues[0])]
    return min(round(1 / (1 + math.exp(-log_odds)), 2), 0.99)
