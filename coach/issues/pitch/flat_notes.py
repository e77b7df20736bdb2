"""Held notes under the pitch that was meant."""

from operator import neg

from coach.issues.definition import (
    Detector,
    Drill,
    Issue,
    Measure,
    Said,
    Scale,
)
from coach.issues.pitch import OFF_NOTE_DOUBTS, OFF_NOTE_STEP, note_errors
from coach.reference.matching import IN_TUNE_CENTS
from coach.reference.performance import Performance


def _measure(analysis: Performance) -> Measure:
    """Cents under what was meant, for each held note. Listeners accept about
    25 (Vurma and Ross 2006)."""
    return note_errors(analysis, neg)


_DETECTOR = Detector(
    _measure,
    Scale("distance under the note", "cents", 0, IN_TUNE_CENTS, 60),
    Said(
        "{some:held notes|sits|sit} flat: {for_one}{where} is off by about {value:.0f} cents."
        "{nearly_next}{besides}{own_key}",
        "{On}, a note {is_much} too low.{nearly_next}{own_key}",
    ),
    OFF_NOTE_STEP,
    several="{some} held notes are too low{aside}.",
    by_note=True,
    clauses=OFF_NOTE_DOUBTS,
)
ISSUE = Issue(
    "Flat notes",
    "Centring notes from below",
    [_DETECTOR],
    Drill(
        do="Play {note} on a keyboard or app, and hum it until the two blend. Then sing the phrase "
        "at {time} at half speed on “doo”, thinking of landing on that note from above.",
        dose="Five times, about two minutes, then add the words.",
        check="the chart of a new take shows that note on its line.",
        tones=("step", "slow phrase"),
    ),
    spoils=True,
    narrows="off_centre_notes",
    moment="flat note",
    gist="some held notes are flat",
    mend="move",
)
