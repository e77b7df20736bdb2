"""All that was found in a released song but its sound. It is small, and the singer can mend it.

As a file it is a melody like any other, which is how the journal keeps it.
"""

from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from coach.errors import CoachError
from coach.listening.mixes.key_and_beat import KeyAndBeat
from coach.reference.melody import MAX_NOTES, Melody, Target

MAX_SONG_S = 15 * 60  # heuristic: longer than nearly any song
_MARK = "vocal-coach song"
_MAX_WORDS_CHARS = 1000  # heuristic
_LEAD_IN_S = 1.5  # heuristic: by which a lyric's time may be late


class _Span(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    start_s: float = Field(ge=0)
    end_s: float = Field(le=MAX_SONG_S + 1)

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end_s <= self.start_s:
            raise ValueError("it ends before it starts")
        return self

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2

    def holds(self, other: "_Span") -> bool:
        return self.start_s <= other.middle_s < self.end_s


class ChartNote(_Span):
    midi: float = Field(ge=0, le=127)
    bent: float = Field(default=0, ge=-12, le=12)  # as `Target.bent`
    sure: bool = True


class ChartLine(_Span):
    words: str = Field(default="", max_length=_MAX_WORDS_CHARS)

    @classmethod
    def between(cls, start_s: float, end_s: float, words: str = "") -> Self:
        return cls(start_s=round(start_s, 3), end_s=round(end_s, 3), words=words[:_MAX_WORDS_CHARS])


class Skipped(_Span):
    """The notes in it stay in the chart, and are left out of the melody."""

    why: Literal["rap", "not_mine"]


class SongChart(BaseModel):
    """Its notes and its lines are each in order, and do not overlap."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    kind: Literal["vocal-coach song"] = "vocal-coach song"
    format: Literal[1] = 1
    name: str
    duration_s: float = Field(gt=0, le=MAX_SONG_S + 1)
    notes: tuple[ChartNote, ...] = Field(max_length=MAX_NOTES)
    lines: tuple[ChartLine, ...] = Field(max_length=MAX_NOTES)
    skipped: tuple[Skipped, ...] = Field(default=(), max_length=1000)
    music: KeyAndBeat | None = None  # None if it was not asked for

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        for spans in (self.notes, self.lines):
            if any(b.start_s < a.end_s for a, b in pairwise(spans)):
                raise ValueError("its notes or lines overlap")
        return self

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()

    def melody(self, warnings: tuple[str, ...] = ()) -> Melody:
        """A note belongs to the last line that began before its middle."""
        notes = [n for n in self.notes if not any(each.holds(n) for each in self.skipped)]
        if self.lines:  # what comes long before the words is the band's
            notes = [note for note in notes if note.end_s > self.lines[0].start_s - _LEAD_IN_S]
        starts_s = [line.start_s for line in self.lines[1:]]
        rows = np.searchsorted(starts_s, [note.middle_s for note in notes], "right")
        targets = []
        for row in np.unique(rows).tolist():
            own = [notes[at] for at in np.flatnonzero(rows == row)]
            prompts = _spread(self.lines[row].words if self.lines else "", len(own))
            targets += [
                Target(n.start_s, n.end_s, n.midi, n.bent, prompt=prompt, sure=n.sure, line=row)
                for n, prompt in zip(own, prompts, strict=True)
            ]
        return Melody(self.name, tuple(targets), warnings=warnings, performed=True, lifted=True)


def _spread(words: str, n_notes: int) -> list[str]:
    """Evenly over the notes, since no word's own time is known. The last ends the line."""
    prompts = [""] * n_notes
    pieces = [f"{word} " for word in words.split()]
    pieces = list(words) if len(pieces) == 1 and not words.isascii() else pieces  # no spaces
    for at, piece in enumerate(pieces):
        prompts[at * n_notes // len(pieces)] += piece
    if pieces:
        last = (len(pieces) - 1) * n_notes // len(pieces)
        prompts[last] = prompts[last].rstrip() + "\n"
    return prompts


def is_song_chart(data: bytes) -> bool:
    return data.lstrip().startswith(b"{") and _MARK.encode() in data[:200]


def read_song_chart(data: bytes, name: str) -> SongChart:
    try:
        return SongChart.model_validate_json(data)
    except ValidationError:
        raise CoachError(
            f"{name} is damaged, or is from a later version of Vocal Coach. Add the song again."
        ) from None
