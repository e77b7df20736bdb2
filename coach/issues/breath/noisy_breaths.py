"""Breaths that can be heard."""

from coach.arrays import n_frames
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

_ROOM_TO_BREATHE = n_frames(0.25)  # heuristic


def breath_levels(analysis: Analysis) -> Measure:
    """dB of the breath before each phrase, against that phrase. A breath that cannot be heard
    counts at the limit of hearing, so the mean tells both how often and how loud. Heuristic."""
    heard, events = {breath.phrase.first: breath for breath in analysis.breaths}, []
    for phrase in analysis.phrases:
        first, midi = max(phrase.first - _ROOM_TO_BREATHE, 0), phrase.notes[0].midi
        if breath := heard.get(phrase.first):
            events.append(Event(breath.level_db, breath.first, breath.stop, midi))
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
        "shape, as at the start of a yawn, and come in on {note}.",
        dose="Six slow, silent breaths, then the entry five times. Stop if you feel dizzy.",
        check="you cannot hear the breath when you play it back at normal volume.",
        tones=("count", "note"),
    ),
    styles={"pop": 0.5},
    moment="noisy breath",
    subject="breaths",
    gist="your breaths are noisy",
    praise="you breathe quietly",
)
