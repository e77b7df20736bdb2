"""A melody in another key, and the key that suits a voice."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from coach.notation import counted, note_name
from coach.reference.melody import Melody, Target

MAX_SEMITONES = 6  # with the octaves, this reaches every key
_STRAY_PERCENT = 2  # heuristic: of a recording's notes, at each end, may be the tracker's slips

_Singing = Callable[[Mapping[str, int]], list[Target]]


def transposed(melody: Melody, semitones: int) -> Melody:
    """With every line and form that a take may choose."""
    if not semitones:
        return melody
    lines = (
        replace(
            line,
            notes=_moved(line.notes, semitones),
            sing=partial(_sing_moved, line.sing, semitones) if line.sing else None,
        )
        for line in melody.lines
    )
    return replace(melody, notes=tuple(_moved(melody.notes, semitones)), lines=tuple(lines))


def _moved(notes: Iterable[Target], semitones: int) -> list[Target]:
    return [replace(note, midi=note.midi + semitones) for note in notes]


def _sing_moved(sing: _Singing, semitones: int, ways: Mapping[str, int]) -> list[Target]:
    return _moved(sing(ways), semitones)


def key_change(semitones: int) -> str:
    """For example "two semitones down"."""
    way = "up" if semitones > 0 else "down"
    return f"{counted(abs(semitones), 'semitone')} {way}" if semitones else "the original key"


class Suggestion(NamedTuple):
    semitones: int  # for the music
    octaves: int  # for the singer, from the melody as it is then played
    low_midi: int  # of the melody, sung so
    high_midi: int
    fits: bool

    @property
    def text(self) -> str:
        way = "higher" if self.octaves > 0 else "lower"
        sung = f", sung {counted(abs(self.octaves), 'octave')} {way}" * bool(self.octaves)
        return (
            f"For your range: {key_change(self.semitones)}{sung}. The melody then runs from "
            f"{note_name(self.low_midi)} to {note_name(self.high_midi)}"
        ) + ("." if self.fits else ", which is still wider than your range, so go gently.")


def suggest_key(melody: Melody, low_midi: int, high_midi: int) -> Suggestion:
    """The least change that fits the range, off its very ends if there is room. A tune too wide
    for it is centred on it."""
    stray = _STRAY_PERCENT * melody.performed
    midi = [note.midi for note in melody.notes if note.sure] or melody.midi
    lowest, highest = (round(each) for each in np.percentile(midi, [stray, 100 - stray]))

    def cost(move: tuple[int, int]) -> tuple[int, ...]:
        shift = move[0] + 12 * move[1]
        beyond = max(low_midi - lowest - shift, highest + shift - high_midi, -1)
        return beyond, abs(move[0]), abs(move[1]), shift

    keys = range(-MAX_SEMITONES, MAX_SEMITONES + 1)
    best = min(((key, octaves) for key in keys for octaves in range(-8, 9)), key=cost)
    beyond, *_, shift = cost(best)
    return Suggestion(*best, lowest + shift, highest + shift, beyond <= 0)
