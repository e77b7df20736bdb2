"""Is each note where the singer's own scale puts it, and does it stay there?"""

import numpy as np

from coach.issues.definition import (
    Event,
    Measure,
)
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE, Note
from coach.listening.tuning import NEARLY_NEXT_CENTS, TunedNote
from coach.reference.performance import Performance

JUDGED_CORE_S = 0.2  # heuristic: a shorter note is heard as passing
LONG_CORE_S = 0.45  # heuristic: long enough to waver, or to sink
_UNCLEAR_TRUST = 0.7  # heuristic: when the key itself is uncertain

OFF_NOTE_DOUBTS = {
    "unclear_key": " Your key was hard to pin down, so check it against the tune.",
    "nearly_next": " That is nearly the next note, so ignore this if the tune "
    "leaves the key there.",
}


def judged_notes(analysis: Performance) -> list[TunedNote]:
    notes = analysis.tuning.notes if analysis.tuning else ()
    # The cards must cover every held note that the melody's own list can call flat or sharp.
    targets = analysis.match.targets if analysis.match else []
    listed = {each.note for each in targets if not each.quick}
    return [each for each in notes if each.note.core_s >= JUDGED_CORE_S or each.note in listed]


def long_notes(analysis: Analysis) -> list[Note]:
    return [note for note in analysis.notes if note.core_s >= LONG_CORE_S]


def key_trust(analysis: Analysis) -> float:
    return 1.0 if analysis.tuning and analysis.tuning.clear else _UNCLEAR_TRUST


def meant_midi(analysis: Analysis, tuned: TunedNote) -> float:
    return tuned.target + (analysis.tuning.offset_cents / 100 if analysis.tuning else 0)


def off_centre(analysis: Performance, sign: int) -> Measure:
    events, trust = [], key_trust(analysis)
    last_notes = {phrase.notes[-1].first for phrase in analysis.phrases}
    for tuned in judged_notes(analysis):
        note, error_cents = tuned.note, sign * tuned.error_cents
        if note.first in last_notes and note.duration_s >= LONG_CORE_S:
            # A last note that starts true and then sinks is a sagging ending, not a flat note.
            early = analysis.centre[note.first + EDGE : (note.first + note.stop) // 2]
            early_cents = sign * (100 * (np.nanmedian(early) - note.midi) + tuned.error_cents)
            error_cents = min(error_cents, float(early_cents))
        nearly_next = trust == 1 and error_cents >= NEARLY_NEXT_CENTS and not analysis.match
        facts = {"unclear_key": trust < 1, "nearly_next": nearly_next}
        events.append(Event(error_cents, note.first, note.stop, meant_midi(analysis, tuned), facts))
    return Measure(events, trust=trust)
