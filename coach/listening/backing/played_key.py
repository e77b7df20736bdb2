"""The key that a backing was played in, where only the singer heard it."""

from collections.abc import Sequence

import numpy as np

from coach.arrays import Floats
from coach.listening.backing.harmony import Harmony, hear_harmony
from coach.listening.backing.music import STEPS, STRIDE, Music
from coach.listening.backing.transposed import MAX_SEMITONES
from coach.listening.notes import Note

_CANDIDATES = 3  # heuristic: the chords alone confuse keys a fifth apart
_CHORD_WEIGHT = 0.5  # heuristic: against the key
_WHOLE = 0.3  # heuristic: semitones by which a singer who is with the music may lie off it
_MIN_FIT = -0.1  # heuristic: a singer who is lost fits no key this well
_MIN_GAIN = 0.2  # heuristic: over the file's own key


def semitones_moved(music: Music, notes: Sequence[Note], centre: Floats) -> int:
    """Players move music by whole semitones, so singing that lies between two is off it: 0."""
    if not (own := hear_harmony(music, notes, centre)):
        return 0
    under = sum(
        np.roll(
            music.notes[note.first // STRIDE : note.stop // STRIDE + 1].sum(axis=0)[::-1],
            round(note.midi * STEPS) + 1,
        )
        for note in notes
    )
    shifts = np.arange(-MAX_SEMITONES, MAX_SEMITONES)
    likely = shifts[np.argsort(-np.take(under, shifts * STEPS))[:_CANDIDATES]].tolist()
    if not own.away and likely[0] == 0:
        return 0
    best, needed = 0, max(_MIN_FIT, _fit(own) + _MIN_GAIN)
    for shift in sorted({*likely, round(own.shift_semitones)} - {0}):
        moved = hear_harmony(music.transposed(shift), notes, centre)
        if (
            moved
            and not moved.away
            and abs(moved.shift_semitones) <= _WHOLE
            and _fit(moved) > needed
        ):
            best, needed = shift, _fit(moved)
    return best


def _fit(harmony: Harmony) -> float:
    return harmony.key_fit + _CHORD_WEIGHT * harmony.chord_fit
