"""A melody to sing to, and a sung line to set against it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coach.arrays import HOP_S, Floats, Mask
from coach.errors import CoachError
from coach.listening import pitch
from coach.listening.notes import Note, find_notes
from coach.listening.vibrato import find_vibrato

MAX_NOTES = 10_000  # heuristic: bounds the time that aligning takes
MIN_NOTES = 2  # one note has no interval or rhythm
_HOLE_S = 0.15  # heuristic
_WORD_GAP_S = 1.0  # heuristic: no word is held over a longer rest
_MAX_WORD_CHARS = 24  # heuristic


@dataclass(frozen=True)
class Target:
    start_s: float
    end_s: float
    midi: float
    bent: float = 0.0  # semitones by which a recorded reference itself sang from `midi`
    syllable: str = ""  # followed by a space or a line break where a word ends
    prompt: str = ""  # as `syllable`, with hyphens, and only to show: no measure reads it
    sure: bool = True  # if not, it helps to follow the singer, and is never judged
    line: int = 0  # of a released song


@dataclass(frozen=True)
class Way:
    """Another fair way to sing what is written, such as leaving out a repeat."""

    about: str  # ways about the same thing exclude each other
    how: int
    remark: str


@dataclass(frozen=True, eq=False)
class Part:
    """One line of a score, one note at a time."""

    name: str
    notes: list[Target]
    lyrics: str = ""
    worded: float = 0.0  # how well its own words fall on its notes, from 0 to 1
    polyphony: float = 1.0  # notes in its voice for each that the line keeps
    rare: bool = False  # it seldom leaves another line
    ways: tuple[Way, ...] = ()
    sing: Callable[[Mapping[str, int]], list[Target]] | None = None  # given `how` by `about`


@dataclass(frozen=True, eq=False)
class Line:
    """A pitch line with its vibrato taken out, one value a frame, and its notes."""

    origin_s: float
    centre: Floats
    notes: list[Note]

    @classmethod
    def from_f0(
        cls, origin_s: float, f0_hz: Floats, voiced: np.ndarray, level_db: Floats
    ) -> "Line":
        centre = find_vibrato(pitch.contour(f0_hz, voiced))[0]
        return cls(origin_s, centre, find_notes(centre, level_db))

    def time_s(self, frame: float) -> float:
        return self.origin_s + frame * HOP_S

    def between(self, start_s: float, end_s: float) -> Floats:
        first, stop = (max(round((at_s - self.origin_s) / HOP_S), 0) for at_s in (start_s, end_s))
        return self.centre[first:stop]

    def targets(self) -> tuple[Target, ...]:
        return tuple(Target(self.time_s(n.first), self.time_s(n.stop), n.midi) for n in self.notes)


@dataclass(frozen=True, eq=False)
class Melody:
    name: str
    notes: tuple[Target, ...]
    parts: tuple[str, ...] = ()  # of a score that has several
    part: str | None = None
    lyrics: str = ""
    warnings: tuple[str, ...] = ()
    performed: bool = False  # so its notes' ends and pitches are only as exact as the performance
    lines: tuple[Part, ...] = ()  # that a take may choose among; these notes are the first one's
    vouched: bool = False  # a teacher says that the take is of this song, however far off
    lifted: bool = False  # out of a mix, so it may lack notes that the song has

    def __post_init__(self) -> None:
        if len(self.notes) < MIN_NOTES:
            raise CoachError(
                f"The file {self.name} holds no melody: it has under {MIN_NOTES} notes."
            )
        if len(self.notes) > MAX_NOTES:
            raise CoachError(
                f"The melody {self.name} has more than the limit of {MAX_NOTES:,} notes."
            )

    @cached_property
    def starts_s(self) -> Floats:
        return np.array([note.start_s for note in self.notes])

    @cached_property
    def ends_s(self) -> Floats:
        return np.array([note.end_s for note in self.notes])

    @cached_property
    def midi(self) -> Floats:
        return np.array([note.midi for note in self.notes])

    @cached_property
    def sure(self) -> Mask:
        return np.array([note.sure for note in self.notes])

    @cached_property
    def holes(self) -> Mask:
        """Which notes a gap follows. In a performance it may hide a note that the tracker lost."""
        gaps_s = np.append(self.starts_s[1:] - self.ends_s[:-1], 0)
        return (gaps_s > _HOLE_S) & self.performed

    @cached_property
    def words(self) -> list[str]:
        """For each note, the whole word that is sung or held on it. Empty if there is none."""
        words: list[list[str]] = [[]]  # a syllable for each note
        ended = False
        for before, note in zip((None, *self.notes), self.notes, strict=False):
            paused = before is not None and note.start_s - before.end_s > _WORD_GAP_S
            if paused or (ended and note.syllable):
                words.append([])
            words[-1].append(note.syllable)
            ended = note.syllable[-1].isspace() if note.syllable else ended
        return [
            # A script with no spaces has its syllables named one by one.
            " ".join((whole if len(whole) <= _MAX_WORD_CHARS else syllable).split()).strip(",.;:!?")
            for word in words
            for whole in ["".join(word)]
            for syllable in word
        ]

    @property
    def duration_s(self) -> float:
        return self.notes[-1].end_s - self.notes[0].start_s


def fold(semitones: Floats | float) -> Floats:
    """Into the nearest octave."""
    return np.asarray((np.asarray(semitones) + 6) % 12 - 6)
