"""Breaths that can be heard."""

from coach.issues.definition import LEVEL_HAZARDS, Detector, Drill, Event, Issue, Measure, Scale
from coach.listening.analysis import Analysis


def _measure(analysis: Analysis) -> Measure:
    """dB of each breath against the phrase after it. Heuristic."""
    events = [
        Event(breath.level_db, breath.first, breath.stop, breath.phrase.notes[0].midi)
        for breath in analysis.breaths
        if breath.level_db < 0
    ]
    return Measure(events)


_DETECTOR = Detector(
    _measure,
    Scale("breath against singing", "dB", -45, -18, -10, 0.7, repeats=2),
    fault="{some:audible breaths|is|are} loud: the one at {time} is only about {amount:.0f} "
    "dB under the singing after it.",
    fine="Loud breaths are not a habit of yours. The most audible, at {time}, is about "
    "{amount:.0f} dB under the singing.",
    hazards=LEVEL_HAZARDS,
)
ISSUE = Issue(
    "Noisy breaths",
    "Quieter breaths",
    [_DETECTOR],
    Drill(
        do="At {time}, end the line before a little early. Let the air in through a loose “ah” "
        "shape, as at the start of a yawn, and come in on {note}.",
        dose="Six slow, silent breaths, then the entry five times. Stop if you feel dizzy.",
        check="you cannot hear the breath when you play it back at normal volume.",
        tones=("count", "note"),
    ),
    styles={"pop": 0.5},
)
