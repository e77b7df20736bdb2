"""A take that stays at one volume."""

import numpy as np

from coach.issues.definition import LEVEL_HAZARDS, Detector, Drill, Event, Issue, Measure, Scale
from coach.listening.analysis import Analysis

_MIN_DYNAMICS_S = 5.0  # heuristic: one short line needs no contrast
_MIN_NOTES = 3  # heuristic: nor does a held note


def level_range_db(analysis: Analysis) -> float | None:
    """From the softer tenth of the notes to the louder tenth."""
    notes = analysis.notes
    if analysis.sung_s < _MIN_DYNAMICS_S or len(notes) < _MIN_NOTES:
        return None
    levels_db = [np.median(analysis.frames.level_db[note.core]) for note in notes]
    return float(np.ptp(np.percentile(levels_db, [10, 90])))


def _measure(analysis: Analysis) -> Measure | None:
    """dB between the softer and the louder notes. Heuristic: some singers contrast by timbre."""
    range_db = level_range_db(analysis)
    if range_db is None:
        return None

    phrase = max(analysis.phrases, key=lambda each: each.duration_s)
    event = Event(
        range_db, phrase.first, phrase.stop, float(np.median([n.midi for n in phrase.notes]))
    )
    return Measure([event], throughout=True)


_DETECTOR = Detector(
    _measure,
    Scale("range of note levels", "dB", 16, 4.4, 1, 0.7, whole_take=True),
    fault="The take stays at one volume: your louder and softer notes are about {value:.1f} "
    "dB apart. Listen from {time}. A recorder's automatic level can do this too.",
    fine="There is contrast: your louder and softer notes are about {value:.1f} dB apart. "
    "The phrase from {time} has room to try more.",
    hazards=LEVEL_HAZARDS,
)
ISSUE = Issue(
    "Flat dynamics",
    "More contrast",
    [_DETECTOR],
    Drill(
        do="On {easy}, grow from soft to medium over four counts and back over four, first "
        "humming, then on “ah”. Then sing the phrase from {time} once softly and once "
        "fuller, and choose which lines get which.",
        dose="Four swells and two versions, about three minutes. Stay well short of your loudest.",
        check="the soft and full lines have clearly different heights in the waveform.",
        tones=("swell", "phrase"),
    ),
    styles={"musical-theatre": -0.3},
    gist="it all stays at one volume",
    praise="you use loud and soft",
)
