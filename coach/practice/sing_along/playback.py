"""What is played for a singer to sing to."""

from dataclasses import dataclass

from coach.audio.take import Take


@dataclass(frozen=True)
class Cue:
    """A note to sing, on the clock of the sound."""

    start_s: float
    end_s: float
    midi: float
    word: str = ""


@dataclass(frozen=True)
class SingAlong:
    """A sound to play from its start, count-in included, in the chosen key and tempo."""

    sound: Take | None
    notes: tuple[Cue, ...] = ()
    loop_s: tuple[float, float] | None = None
