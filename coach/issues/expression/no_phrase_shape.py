"""Phrases with no peak."""

import numpy as np

from coach.arrays import n_frames, smooth
from coach.issues.definition import LEVEL_HAZARDS, Detector, Drill, Event, Issue, Measure, Scale
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE

_SHAPED_PHRASE_S = 2.0  # heuristic: a shorter phrase has no room for a shape
_SWELL = n_frames(0.4)  # heuristic: quicker changes of level are syllables


def _measure(analysis: Analysis) -> Measure:
    """dB by which each long phrase rises and falls. Heuristic."""
    events = []
    for phrase in analysis.phrases:
        index = np.concatenate([np.arange(n.core.start, n.core.stop) for n in phrase.notes])
        index = index[(index >= phrase.first + EDGE) & (index < phrase.stop - EDGE)]
        if phrase.duration_s >= _SHAPED_PHRASE_S and len(index) > 2 * _SWELL:
            swell_db = float(np.ptp(smooth(analysis.frames.level_db[index], _SWELL)))
            events.append(
                Event(swell_db, phrase.first, phrase.stop, max(n.midi for n in phrase.notes))
            )
    return Measure(events)


_DETECTOR = Detector(
    _measure,
    Scale("swell within the phrase", "dB", 10, 2, 0.3, 0.6, repeats=2),
    fault="{some:long phrases|goes|go} by with no peak: the one from {time} rises and falls "
    "by only about {value:.1f} dB.",
    fine="The phrase from {time} has the least shape: it rises and falls by about "
    "{value:.1f} dB. A clearer peak would give it more direction.",
    hazards=LEVEL_HAZARDS,
    habit=(0.55, 1.2),
)
ISSUE = Issue(
    "Shapeless phrases",
    "Shaping phrases",
    [_DETECTOR],
    Drill(
        do="Pick one peak in the phrase from {time}: its key word, or its top note, {note}. "
        "Start softer, grow towards the peak, and ease away after it.",
        dose="Four times, overdoing it at first: about two minutes.",
        check="the phrase's waveform makes an arch with its top where you chose.",
        tones=("arch",),
    ),
    gist="many phrases have no peak",
    praise="your phrases have shape",
)
