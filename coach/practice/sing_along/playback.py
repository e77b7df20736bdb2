"""What is played for a singer to sing to."""

from dataclasses import dataclass

from coach.audio.take import Samples, Take


@dataclass(frozen=True)
class Cue:
    """A note to sing, on the clock of the sound."""

    start_s: float
    end_s: float
    midi: float
    word: str = ""
    sure: bool = True  # as `Target.sure`


@dataclass(frozen=True)
class CueLine:
    """A line of a released song, on the clock of the sound. It may have no words, or no notes."""

    start_s: float
    end_s: float
    words: str


@dataclass(frozen=True)
class SingAlong:
    """A sound to play from its start, count-in included, in the chosen key and tempo."""

    sound: Take | None
    notes: tuple[Cue, ...] = ()
    loop_s: tuple[float, float] | None = None
    lines: tuple[CueLine, ...] = ()
    without_singer: Samples | None = None  # `sound` less a released song's own singer, if she sings
