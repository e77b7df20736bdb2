"""Leaps that land off the note."""

from itertools import pairwise

from coach.arrays import HOP_S
from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Scale
from coach.issues.pitch import judged_notes, key_trust, meant_midi
from coach.reference.performance import Performance

_LEAP_SEMITONES = 3  # a minor third; less is a step
_LEAP_GAP_S = 0.3  # heuristic: after a longer pause the note is found afresh


def _measure(analysis: Performance) -> Measure:
    """Cents by which each leap is too wide or narrow. Experts accept 20 to 25 (Vurma and Ross
    2006)."""
    events, judged = [], {each.note for each in judged_notes(analysis)}
    for before, after in pairwise(analysis.tuning.notes if analysis.tuning else ()):
        leap = after.target - before.target
        joined = (after.note.first - before.note.stop) * HOP_S < _LEAP_GAP_S
        if joined and abs(leap) >= _LEAP_SEMITONES and after.note in judged:
            error_cents = 100 * (after.note.midi - before.note.midi - leap)
            # Coming back to the key from an off note is no miss.
            if abs(after.error_cents) >= abs(before.error_cents):
                size_cents = abs(error_cents)
            else:
                size_cents = min(abs(error_cents), abs(after.error_cents))
            facts = {"way": "wide" if error_cents * leap > 0 else "narrow"}
            midi = meant_midi(analysis, after)
            events.append(Event(size_cents, before.note.first, after.note.stop, midi, facts))
    return Measure(events, trust=key_trust(analysis))


_DETECTOR = Detector(
    _measure,
    Scale("error of the leap", "cents", 0, 36, 80, 0.75, repeats=2),
    fault="{some:leaps|lands|land} off the note. The worst is the leap to {where}, about "
    "{value:.0f} cents too {way}.",
    fine="Missing leaps is not a habit of yours. The least exact is the leap to {where}, "
    "about {value:.0f} cents too {way}.",
    habit=(0.8, 1.5),
)
ISSUE = Issue(
    "Missed leaps",
    "Landing leaps",
    [_DETECTOR],
    Drill(
        do="Take the two notes of the leap at {time}. Slide slowly between them on a lip trill "
        "or hum, then sing them as two separate, light notes, hearing {note} in your head "
        "before you move.",
        dose="Five slides and five clean leaps, about two minutes.",
        check="you land on {note} three times running with no need to correct it.",
        tones=("slide", "step"),
    ),
    mend="move",
    gist="leaps often land off the note",
)
