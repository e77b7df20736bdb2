"""A breath in the middle of a word."""

from itertools import pairwise

import numpy as np

from coach.arrays import HOP_S, n_frames
from coach.issues.breath import WAY_IN
from coach.issues.definition import MASKING, Detector, Drill, Event, Issue, Measure, Scale
from coach.listening.analysis import Analysis

_SIDE = n_frames(0.13)  # heuristic: enough of a vowel to know it by
_SPLIT_MS = (250.0, 900.0)  # heuristic: longer than a consonant, shorter than a rest
_SAME_NOTE_SEMITONES = 0.6  # heuristic
_VOWEL_BANDS = 14  # up to about 3.5 kHz, which holds the formants
_SAME_VOWEL_DB = 2.6  # heuristic: the mean difference in those bands


def _measure(analysis: Analysis) -> Measure:
    """Milliseconds of each pause with the same note and vowel on both sides. Heuristic."""
    frames, events = analysis.frames, []
    for before, after in pairwise(analysis.notes):
        gap_ms, long_enough = (
            1000 * HOP_S * (after.first - before.stop),
            min(before.core_s, after.core_s) >= _SIDE * HOP_S,
        )
        if not (
            long_enough
            and _SPLIT_MS[0] <= gap_ms <= _SPLIT_MS[1]
            and analysis.has_words(before.first, after.stop)
        ):
            continue
        sides = (
            slice(before.stop - WAY_IN - _SIDE, before.stop - WAY_IN),
            slice(after.first + WAY_IN, after.first + WAY_IN + _SIDE),
        )
        one_db, other_db = (frames.band_db[side, :_VOWEL_BANDS].mean(axis=0) for side in sides)
        same_note = abs(before.midi - after.midi) < _SAME_NOTE_SEMITONES
        if same_note and np.abs(one_db - other_db).mean() < _SAME_VOWEL_DB:
            events.append(Event(gap_ms, sides[0].start, sides[1].stop, before.midi))
    return Measure(events, sure=False)


_DETECTOR = Detector(
    _measure,
    Scale("pause inside a syllable", "ms", 0, 250, 550, 0.6),
    fault="A pause seems to split a word: {where} stops for {seconds:.1f} seconds and goes on "
    "with the same vowel. A repeated word sounds the same.",
    fine="Your line is mostly unbroken. At most, {where} stops for {seconds:.1f} seconds and "
    "goes on with the same vowel.",
    hazards=MASKING,
    habit=(0.5, 1.5),
)
ISSUE = Issue(
    "Broken phrases",
    "Placing breaths",
    [_DETECTOR],
    Drill(
        do="Speak the line at {time} and mark where its sense allows a breath. Lip-trill it, "
        "breathing only at your marks, then sing it with {note} in one piece. Add an "
        "earlier breath if you run short.",
        dose="Three times each way, about two minutes.",
        check="the waveform has no gap inside the word.",
        tones=("note", "phrase"),
    ),
    gist="pauses split some words",
)
