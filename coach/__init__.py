"""Vocal Coach's library. The names in `__all__` are public; every submodule is private."""

import os
from collections.abc import Iterable

from coach.errors import CoachError, ModelError, NoSingingError, UnreadableTakeError
from coach.schema import (
    Check,
    Correction,
    Diagnosis,
    Evidence,
    Excluded,
    Region,
    Review,
    Strength,
    TakeInfo,
    Usage,
)
from coach.taxonomy import Category

__all__ = [
    "Category",
    "Check",
    "CoachError",
    "Correction",
    "Diagnosis",
    "Evidence",
    "Excluded",
    "ModelError",
    "NoSingingError",
    "Region",
    "Review",
    "Strength",
    "TakeInfo",
    "UnreadableTakeError",
    "Usage",
    "review",
]


def review(
    path: str | os.PathLike[str],
    *,
    model: str = "acoustic",
    start_s: float | None = None,
    end_s: float | None = None,
    base_url: str | None = None,
    windows: int = 1,
    with_measurements: bool = False,
    style: str = "none",
    strictness: str = "normal",
    on_purpose: Iterable[str] = (),
) -> Review:
    """Review the recording at `path`, or its span from `start_s` to `end_s`.

    Naming a hosted model sends it the audio, with the key from the environment. The options
    after `end_s` are those of the command line.

    Raises a `CoachError`, whose message names the cause, if the take cannot be coached.
    """
    # Imported here so that reading a saved review loads no decoder and no model.
    from coach.decoding import load_take
    from coach.faults.taste import Taste
    from coach.listening.analysis import analyse
    from coach.models import get_coach

    chosen = get_coach(
        model, base_url, windows, with_measurements, Taste.named(style, strictness, on_purpose)
    )
    take = load_take(path).span(start_s, end_s)
    return chosen.review(take, analyse(take))
