"""A crack in the voice."""

import numpy as np

from coach.arrays import n_frames, runs
from coach.issues.definition import (
    MASKING,
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
)
from coach.listening.analysis import Analysis

_FLIP = n_frames(0.048)  # heuristic: faster than any ornament
_MAX_CRACK = n_frames(0.32)  # heuristic: a longer stay is a note
_STEADY = n_frames(0.08)  # heuristic: of the note on each side
_MIN_FLIP_SEMITONES = 2.5  # heuristic: more than a vibrato swings
_SAME_NOTE_SEMITONES = 1.6  # heuristic: allows for a vibrato


def _measure(analysis: Analysis) -> Measure:
    """Semitones by which the pitch flips up and straight back. Heuristic."""
    events, line = [], analysis.midi
    jumps = np.r_[line[_FLIP:] - line[:-_FLIP], np.zeros(_FLIP)]
    for up, _ in runs(jumps > _MIN_FLIP_SEMITONES):
        down = next(
            (up + a for a, _ in runs(jumps[up : up + _MAX_CRACK] < -_MIN_FLIP_SEMITONES)), None
        )
        if down is None or up < _STEADY:
            continue
        before, top, after = (
            line[up - _STEADY : up],
            line[up + _FLIP : down + 1],
            line[down + _FLIP + 1 :][:_STEADY],
        )
        sides = np.r_[before, after]
        if len(top) >= _FLIP and len(after) == _STEADY and np.ptp(sides) < _SAME_NOTE_SEMITONES:
            rise = float(np.median(top) - np.median(sides))
            # An exact octave is more likely the tracker's slip than the singer's.
            if rise > 0 and abs(rise - 12) > 1:
                events.append(
                    Event(rise, up - 2 * _STEADY, down + 3 * _STEADY, float(np.median(sides)))
                )
    return Measure(events)


_DETECTOR = Detector(
    _measure,
    Scale("flip in pitch", "semitones", 0, 3, 12),
    Said(
        "The voice sounds as if it cracks: {where} flips up by about {value:.0f} semitones and "
        "straight back. A yodel sounds the same.",
        "{On}, your voice seems to crack: it flips up and straight back. A yodel sounds the same.",
    ),
    hazards=MASKING,
)
ISSUE = Issue(
    "Register break",
    "Blending registers",
    [_DETECTOR],
    Drill(
        do="On a lip trill, glide slowly and quietly from {easy} up past {note} and back, "
        "letting the voice lighten as it rises. Never push louder through the break. Then "
        "sing the phrase at {time} softly on “oo”.",
        dose="Six glides and three phrases, about two minutes.",
        check="the pitch line passes {note} with no spike.",
        tones=("siren", "phrase"),
    ),
    styles={"pop": 0.7},
    gist="the voice cracks more than once",
)
