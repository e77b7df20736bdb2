"""The coaches that can review a take."""

import os
import threading
from typing import Protocol

from coach.audio.take import Take
from coach.coaches.built_in import BuiltInCoach
from coach.coaches.catalogue import ModelSpec, find_model
from coach.coaches.language import LanguageCoach
from coach.errors import CoachError
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.analysis import Analysis
from coach.schema import Review


class Coach(Protocol):
    def review(self, take: Take, analysis: Analysis) -> Review:
        """Review a take that has passed the recording check."""
        ...


def environment_key(spec: ModelSpec) -> str | None:
    return os.environ.get(spec.key_env, "").strip() or None


def coach_for(spec: ModelSpec, key: str | None, cancel: threading.Event) -> Coach:
    return BuiltInCoach() if spec.backend == "acoustic" else LanguageCoach(spec, key, cancel=cancel)


def get_coach(
    model: str,
    base_url: str | None = None,
    windows: int = 1,
    with_measurements: bool = False,
    preferences: Preferences = DEFAULTS,
) -> Coach:
    spec = find_model(model, base_url)
    if spec.backend == "acoustic":
        return BuiltInCoach(preferences)
    if preferences != DEFAULTS:
        raise CoachError("A style, a strictness and what is on purpose are for the built-in coach.")
    return LanguageCoach(spec, environment_key(spec), windows, with_measurements)
