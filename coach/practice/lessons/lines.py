"""A song's lines: which repeat each other, which can be judged, and how hard each is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from coach.arrays import Floats
from coach.reference.melody import MIN_NOTES, Melody, Target
from coach.reference.phrasing import phrases

FEWEST_NOTES = 3  # heuristic: fewer fit any tune
_SURE_SHARE = 0.5  # heuristic: of a line's notes
_POINTS = 60  # at which two lines are compared
# Heuristic: no singer repeats a chorus exactly, and no tracker hears it twice alike.
_ALIKE_SHARE, _ALIKE_SEMITONES, _ALIKE_LENGTH = 0.8, 0.6, 0.2

Notes = tuple[Target, ...]


@dataclass(frozen=True)
class SongLine:
    index: int
    notes: Notes
    tune: int  # the index of the first line that is sung like this one
    hardness: float
    number: int  # as the song's editor has it, which counts lines with no notes too

    @property
    def can_be_judged(self) -> bool:
        return has_sure_notes(self.notes)

    @property
    def name(self) -> str:
        return f"Line {self.number}"


def has_sure_notes(notes: Notes) -> bool:
    least = max(min(FEWEST_NOTES, len(notes)), MIN_NOTES, _SURE_SHARE * len(notes))
    return sum(note.sure for note in notes) >= least


def length_s(notes: Sequence[Target]) -> float:
    return notes[-1].end_s - notes[0].start_s


def moved(notes: Notes, semitones: int) -> Notes:
    return tuple(replace(note, midi=note.midi + semitones) for note in notes)


def words_of(notes: Notes) -> str:
    sung = "".join(note.syllable for note in notes) or "".join(note.prompt for note in notes)
    return " ".join(sung.split())


def song_lines(melody: Melody) -> list[SongLine]:
    every = [melody.notes[each.start : each.stop] for each in phrases(melody)]
    outlines, lengths_s = np.array([*map(_outline, every)]), np.array([*map(length_s, every)])
    middle, found, firsts = float(np.median(melody.midi)), [], list[int]()
    for index, notes in enumerate(every):
        shared = (np.abs(outlines[firsts] - outlines[index]) < _ALIKE_SEMITONES).mean(axis=1)
        alike = shared >= (_ALIKE_SHARE if melody.performed else 1)
        alike &= np.abs(lengths_s[firsts] / lengths_s[index] - 1) < _ALIKE_LENGTH
        tune = firsts[int(alike.argmax())] if alike.any() and has_sure_notes(notes) else index
        firsts += [index] * (tune == index and has_sure_notes(notes))
        number = 1 + (notes[0].line if melody.lifted else index)
        found.append(SongLine(index, notes, tune, _hardness(notes, middle), number))
    return found


def _outline(notes: Notes) -> Floats:
    """Up to the last note's start, which is sampled once: how long it is held makes no new tune."""
    starts_s = np.array([note.start_s for note in notes])
    points_s = starts_s[0] + np.ptp(starts_s) * (np.arange(_POINTS) + 0.37) / (_POINTS - 1)
    sounding = np.searchsorted(starts_s, points_s, "right") - 1
    return np.array([notes[index].midi for index in sounding])


def _hardness(notes: Notes, middle_midi: float) -> float:
    """Heuristic: many notes, leaps, and notes far from the middle of the song."""
    midi = np.array([note.midi for note in notes])
    leaps = np.maximum(np.abs(np.diff(midi)) - 2, 0).sum()
    return float(len(notes) / 6 + leaps / 4 + max(np.abs(midi - middle_midi).max() - 4, 0) / 3)
