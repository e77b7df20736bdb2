"""A request in, a review out: the one way to a review."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property

from coach.audio.take import Take
from coach.coaches import Coach
from coach.coaches.built_in import BuiltInCoach
from coach.issues.choice import find_faults
from coach.issues.finding import Finding
from coach.issues.preferences import Preferences
from coach.listening.analysis import Analysis
from coach.listening.frames import Progress
from coach.reference.performance import Performance, listen
from coach.reference.song import NO_SONG, Song
from coach.schema import Review


@dataclass(frozen=True)
class Request:
    take: Take | Callable[[], Take]  # a function lets the samples go once they have been heard
    coach: Coach = field(default_factory=BuiltInCoach)
    song: Song = NO_SONG
    analysis: Analysis | None = None  # of this very take, if an earlier request made one


@dataclass(frozen=True, eq=False)
class Result:
    review: Review
    performance: Performance

    @property
    def preferences(self) -> Preferences:
        return Preferences.of(self.review)

    @cached_property
    def findings(self) -> list[Finding]:
        """Our own, whoever wrote the review, in the order of the built-in coach's cards."""
        return find_faults(self.performance, self.preferences)


def run(
    request: Request,
    progress: Progress | None = None,
    turn: AbstractContextManager[object] | None = None,
    announce: Callable[[str], None] | None = None,
) -> Result:
    """`turn` is held while the samples are in memory, and not while a model answers.

    `announce` is told where the sound will go, before it is sent. Raises `CoachError`.
    """
    with turn or nullcontext():
        source = request.take
        take, reload = (source, None) if isinstance(source, Take) else (source(), source)
        heard = listen(take, request.song, request.analysis, reload, progress)
        if announce and (notice := request.coach.notice(heard)):
            announce(notice)
        finish = request.coach.prepare(take, heard)
        del take
    return Result(finish(), heard)
