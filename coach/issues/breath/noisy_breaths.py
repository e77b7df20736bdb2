"""Breaths that can be heard."""

import numpy as np

from coach.arrays import mean_db, n_frames
from coach.issues.definition import (
    LEVEL_HAZARDS,
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
)
from coach.listening.analysis import Analysis
from coach.listening.breaths import AUDIBLE_DB

_LOUDEST_DB = -6.0  # heuristic: a louder sound is more likely a "sh" or an "h"
_ROOM_TO_BREATHE = n_frames(0.25)  # heuristic


def breath_levels(analysis: Analysis) -> Measure:
    """dB of the breath before each phrase, against the singing. A breath that cannot be heard
    counts at the limit of hearing, so the mean tells both how often and how loud. Heuristic."""
    levels_db = [mean_db(analysis.frames.level_db[p.first : p.stop]) for p in analysis.phrases]
    usual_db = float(np.median(levels_db))
    heard, events = {breath.phrase.first: breath for breath in analysis.breaths}, []
    for phrase, level_db in zip(analysis.phrases, levels_db, strict=True):
        first, midi = max(phrase.first - _ROOM_TO_BREATHE, 0), phrase.notes[0].midi
        if breath := heard.get(phrase.first):
            # A soft scrap of singing does not make the breath before it any louder.
            value = max(breath.level_db + min(level_db - usual_db, 0), AUDIBLE_DB)
            events += [Event(value, breath.first, breath.stop, midi)] * (value < _LOUDEST_DB)
        elif not analysis.foreign[first : phrase.first].any():
            events.append(Event(AUDIBLE_DB, first, phrase.first, midi))
    return Measure(events)


_DETECTOR = Detector(
    breath_levels,
    Scale("breath against singing", "dB", AUDIBLE_DB, -21, -11),
    Said(
        "{some:breaths|is|are} noisy: the one at {time} is only about "
        "{amount:.0f} dB under the singing. A close microphone makes that louder.",
        "{In}, you can be heard breathing in. A close microphone makes that louder.",
    ),
    Said(
        "Your most audible breath, at {time}, is about {amount:.0f} dB under the singing.",
        "{In}, you can be heard breathing in.",
    ),
    several="{some} breaths are noisy.",
    hazards=LEVEL_HAZARDS,
)
ISSUE = Issue(
    "Noisy breaths",
    "Quieter breaths",
    [_DETECTOR],
    Drill(
        do="Start the breath at {time} a little earlier. Let the air in through a loose “ah” "
        "shape, as at the start of a yawn, and then come in.",
        dose="Six slow, silent breaths, then the entry five times. Stop if you feel dizzy.",
        check="you cannot hear the breath when you play it back at normal volume.",
        tones=("count", "phrase"),
    ),
    styles={"pop": 0.5},
    moment="noisy breath",
    subject="breaths",
    gist="some breaths are noisy",
    praise="you breathe quietly",
)
