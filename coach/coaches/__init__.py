"""What every coach can be asked, and the factory that makes one."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from coach.audio.take import Take
from coach.coaches.built_in import BuiltInCoach
from coach.coaches.catalogue import Abilities, ModelSpec, find_model
from coach.errors import CoachError
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.analysis import Analysis
from coach.reference.performance import Performance
from coach.schema import Review


class Coach(Protocol):
    """Used through `coach.pipeline.run`."""

    @property
    def abilities(self) -> Abilities: ...

    def notice(self, analysis: Analysis) -> str | None:
        """What a review of this take would send or cost, if anything."""

    def prepare(self, take: Take, heard: Performance) -> Callable[[], Review]:
        """Does all that needs the samples, and sends nothing. What it returns does the rest."""


@dataclass(frozen=True)
class Options:
    windows: int = 1
    with_measurements: bool = False
    preferences: Preferences = DEFAULTS
    keep_talk: bool = False  # or else a language model gets silence in its place


def make_coach(
    spec: ModelSpec,
    key: str | None = None,
    options: Options | None = None,
    cancel: threading.Event | None = None,
) -> Coach:
    options = options or Options()
    if spec.abilities.measures:
        return BuiltInCoach(options.preferences)
    if options.preferences != DEFAULTS:
        raise CoachError("A style, a strictness and what is on purpose are for the built-in coach.")
    from coach.coaches.language import LanguageCoach

    stop = cancel or threading.Event()
    return LanguageCoach(
        spec, key, options.windows, options.with_measurements, stop, options.keep_talk
    )


def environment_key(spec: ModelSpec) -> str | None:
    return os.environ.get(spec.key_env, "").strip() or None


def get_coach(model: str, base_url: str | None = None, options: Options | None = None) -> Coach:
    """By name, with its key from the environment."""
    spec = find_model(model, base_url)
    return make_coach(spec, environment_key(spec), options)
