"""The notes that a performance aimed at."""

import numpy as np

from coach.arrays import HOP_S
from coach.listening.tuning import find_tuning
from coach.reference.matching import EXERCISE_S
from coach.reference.melody import Line, Target, fold

_MIN_NOTE_S = 0.09  # heuristic: a shorter note in a recording is a passing sound
_SLIP_SEMITONES = 0.4  # heuristic: a leap this near an octave may be the tracker's
_SLIP_GAP_S = 0.05  # heuristic: notes this close are touching
_RINGING_S = 1.2  # heuristic: a piano's last note rings at least this long
_RINGING_NOTES = 3  # heuristic: the most stray notes found in its ringing
_NEARLY_NEXT_CENTS = 70.0  # heuristic: this far off, the note may be an accidental instead


def aimed_notes(line: Line) -> list[Target]:
    """On the performance's own scale, with octave slips joined."""
    tuning = find_tuning(line.notes)
    offset = tuning.offset_cents / 100 if tuning else 0.0
    # A reference that comes near a note outside its key means that note.
    meant = {
        t.note.first: t.target + int(t.error_cents / _NEARLY_NEXT_CENTS) + offset
        for t in (tuning.notes if tuning and tuning.clear else ())
    }
    notes: list[Target] = []
    for note, heard in zip(line.notes, line.targets(), strict=True):
        aim = meant.get(note.first, heard.midi)
        target = Target(heard.start_s, heard.end_s, aim, heard.midi - aim)
        step = target.midi - notes[-1].midi if notes else 0.0
        brief = (
            notes and min(note.duration_s, notes[-1].end_s - notes[-1].start_s) < 2 * _MIN_NOTE_S
        )
        touching = notes and target.start_s - notes[-1].end_s < _SLIP_GAP_S
        if touching and brief and abs(step) > 6 and np.abs(fold(step)) < _SLIP_SEMITONES:
            longer = max(notes[-1], target, key=lambda each: each.end_s - each.start_s)
            notes[-1] = Target(notes[-1].start_s, target.end_s, longer.midi, longer.bent)
        elif note.stop - note.first >= _MIN_NOTE_S / HOP_S:
            notes.append(target)
    return _without_ringing(notes)


def _without_ringing(notes: list[Target]) -> list[Target]:
    """A tracker finds stray notes in a piano's dying last note, which is an exercise's longest."""
    lengths_s = [note.end_s - note.start_s for note in notes]
    if not notes or notes[-1].end_s - notes[0].start_s > EXERCISE_S or max(lengths_s) < _RINGING_S:
        return notes
    last = int(np.argmax(lengths_s))
    after_s = lengths_s[last + 1 :]
    stray = len(after_s) <= _RINGING_NOTES < last and max(after_s, default=0) < lengths_s[last] / 2
    return notes[: last + 1] if stray else notes
