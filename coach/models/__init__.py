"""The coaches that can review a take."""

import os
import threading
from typing import Protocol

from coach.errors import CoachError
from coach.faults.taste import PLAIN, Taste
from coach.listening.analysis import Analysis
from coach.models.acoustic import AcousticCoach
from coach.models.catalogue import ModelSpec, find_model
from coach.models.language import LanguageCoach
from coach.schema import Review
from coach.take import Take


class Coach(Protocol):
    def review(self, take: Take, analysis: Analysis) -> Review:
        """Review a take that has passed the recording check."""
        ...


def environment_key(spec: ModelSpec) -> str | None:
    return os.environ.get(spec.key_env, "").strip() or None


def coach_for(spec: ModelSpec, key: str | None, cancel: threading.Event) -> Coach:
    return (
        AcousticCoach() if spec.backend == "acoustic" else LanguageCoach(spec, key, cancel=cancel)
    )


def get_coach(
    model: str,
    base_url: str | None = None,
    windows: int = 1,
    with_measurements: bool = False,
    taste: Taste = PLAIN,
) -> Coach:
    spec = find_model(model, base_url)
    if spec.backend == "acoustic":
        return AcousticCoach(taste)
    if taste != PLAIN:
        raise CoachError("A style, a strictness and what is on purpose are for the built-in coach.")
    return LanguageCoach(spec, environment_key(spec), windows, with_measurements)
