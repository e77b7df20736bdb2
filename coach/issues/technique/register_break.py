"""A crack in the voice."""

from itertools import pairwise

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
    Stretch,
)
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE

_FLIP = n_frames(0.048)  # heuristic: faster than any ornament
_MAX_CRACK = n_frames(0.32)  # heuristic: a longer stay is a note
_STEADY = n_frames(0.08)  # heuristic: of the note on each side
_MIN_FLIP_SEMITONES = 2.5  # heuristic: more than a vibrato swings
_MAX_FLIP_SEMITONES = 11.0  # heuristic: an octave is more likely the tracker's slip
_LEAP_SEMITONES = range(4, 13)  # from a major third to an octave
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
            if 0 < rise < _MAX_FLIP_SEMITONES:
                events.append(
                    Event(rise, up - 2 * _STEADY, down + 3 * _STEADY, float(np.median(sides)))
                )
    return Measure(events)


def _widest_leap(analysis: Analysis) -> Measure:
    """Where a voice is likeliest to change its tone. Nothing is judged."""
    leaps = [
        (rise, low, high)
        for phrase in analysis.phrases
        for low, high in pairwise(note for note in phrase.notes if note.settled)
        if high.held
        and high.first - low.stop <= EDGE
        and (rise := round(high.midi - low.midi)) in _LEAP_SEMITONES
    ]
    if not leaps:
        return Measure([])
    rise, low, high = max(leaps, key=lambda each: each[0])
    return Measure([Event(0, low.first, high.stop, high.midi, {"rise": rise})])


_DETECTOR = Detector(
    _measure,
    Scale("flip in pitch", "semitones", 0, 3, 12),
    Said(
        "The voice sounds as if it cracks: {where} flips up by about {value:.0f} semitones and "
        "straight back. Ignore this if you meant it.",
        "{On}, your voice seems to crack: it flips up and straight back. Ignore this if you "
        "meant it.",
    ),
    hazards=MASKING,
)
_LEAP = Detector(
    _widest_leap,
    _DETECTOR.scale,
    None,
    stretch=Stretch(
        Said(
            "At {time} you leap {rise} semitones up to {note}, and hold it. The next step is to "
            "sing that leap softly, with the upper note as easy as the lower.",
            "{In}, you leap up to a note and hold it. The next step is to sing that leap softly, "
            "with the upper note as easy as the lower.",
        ),
        Drill(
            do="On a lip trill or “oo”, slide slowly up the leap at {time} to {note}, without "
            "getting louder. Then sing it as a clean leap, with its words.",
            dose="Five slides and three phrases, about two minutes.",
            check="the upper note comes as easily as the lower one.",
            tones=("slide", "phrase"),
        ),
    ),
    variant="leap",
)
ISSUE = Issue(
    "Register break",
    "Blending registers",
    [_DETECTOR, _LEAP],
    Drill(
        do="On a lip trill, glide slowly and quietly from a low note up past {note} and back, "
        "letting the voice lighten as it rises. Never push louder through the break. Then "
        "sing the phrase at {time} softly on “oo”.",
        dose="Six glides and three phrases, about two minutes.",
        check="the pitch line passes {note} with no spike.",
        tones=("siren", "phrase"),
    ),
    styles={"pop": 0.7},
    moment="crack",
    gist="the voice cracks more than once",
)
