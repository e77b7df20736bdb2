"""Vocal Coach's library. The names in `__all__` are public; every submodule is private."""

import os

from coach.errors import CoachError, NoSingingError, UnreadableTakeError
from coach.schema import (
    Correction,
    Diagnosis,
    Evidence,
    Excluded,
    Region,
    Review,
    Strength,
    TakeInfo,
)
from coach.taxonomy import Category

__all__ = [
    "Category",
    "CoachError",
    "Correction",
    "Diagnosis",
    "Evidence",
    "Excluded",
    "NoSingingError",
    "Region",
    "Review",
    "Strength",
    "TakeInfo",
    "UnreadableTakeError",
    "review",
]


def review(
    path: str | os.PathLike[str],
    *,
    model: str = "acoustic",
    start_s: float | None = None,
    end_s: float | None = None,
) -> Review:
    """Review the recording at `path`, or its span from `start_s` to `end_s`.

    Raises a `CoachError`, whose message names the cause, if the take cannot be coached.
    """
    # Imported here so that reading a saved review loads no decoder and no model.
    from coach.decoding import load_take
    from coach.listening.analysis import analyse
    from coach.models import get_coach

    chosen = get_coach(model)
    take = load_take(path).span(start_s, end_s)
    return chosen.review(take, analyse(take))
