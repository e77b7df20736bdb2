"""A take that stays at one volume."""

import numpy as np

from coach.issues.definition import (
    LEVEL_HAZARDS,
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
    Scale("range of note levels", "dB", 16, 4.4, 1, whole_take=True),
    Said(
        "The take stays at one volume: your louder and softer notes are about {value:.0f} dB "
        "apart. Listen from {time}. A recorder's automatic level can do this too.",
        "You sing everything at much the same volume, for instance {in}. A phone that evens out "
        "the volume can do this too.",
    ),
    Said(
        "Your louder and softer notes are only about {value:.0f} dB apart, for instance in the "
        "phrase from {time}.",
        "Your volume changes only a little, for instance {in}.",
    ),
    Stretch(
        Said(
            "Your louder and softer notes are about {value:.0f} dB apart. The next step is to plan "
            "that contrast, starting with your longest phrase, from {time}.",
            "You have some contrast of loud and soft. The next step is to shape it: choose one "
            "peak in your longest phrase, which begins {in}, and build towards it.",
        ),
        Drill(
            do="Pick one peak in the phrase from {time}: its key word, or its top note. Start "
            "softer, grow towards the peak, and ease off after it, without letting the last "
            "note die.",
            dose="Four times, overdoing it at first: about two minutes.",
            check="the phrase's waveform makes an arch with its top where you chose.",
            tones=("arch",),
        ),
    ),
    hazards=LEVEL_HAZARDS,
)
ISSUE = Issue(
    "Flat dynamics",
    "More contrast",
    [_DETECTOR],
    Drill(
        do="On {easy}, grow from soft to medium over four counts and back over four, first "
        "humming, then on “ah”. Then sing the phrase from {time} once softly and once "
        "fuller, and choose which suits its words.",
        dose="Four swells and two versions, about three minutes. Stay well short of your loudest.",
        check="the soft and full lines have clearly different heights in the waveform.",
        tones=("swell", "phrase"),
    ),
    styles={"musical-theatre": -0.3},
    subject="range of loud and soft",
    gist="it all stays at one volume",
)
