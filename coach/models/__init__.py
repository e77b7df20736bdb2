"""The coaches that can review a take."""

from typing import Protocol

from coach.errors import CoachError
from coach.listening.analysis import Analysis
from coach.models.acoustic import AcousticCoach
from coach.schema import Review
from coach.take import Take

DEFAULT_MODEL = AcousticCoach.id


class Coach(Protocol):
    id: str

    def review(self, take: Take, analysis: Analysis) -> Review:
        """Review a take that has passed the recording check."""
        ...


def get_coach(model: str) -> Coach:
    if model != AcousticCoach.id:
        raise CoachError(f"There is no model {model!r}. The available model is {DEFAULT_MODEL!r}.")
    return AcousticCoach()
