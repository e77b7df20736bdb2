"""Held notes under the pitch that was meant."""

from dataclasses import replace

from coach.issues.definition import Detector, Drill, Issue, Measure, Scale
from coach.issues.pitch import OFF_NOTE_DOUBTS, note_errors
from coach.reference.matching import IN_TUNE_CENTS
from coach.reference.performance import Performance


def _measure(analysis: Performance) -> Measure:
    """Cents under the singer's own scale, or the melody, for each held note. Listeners accept about
    25 (Vurma and Ross 2006)."""
    return Measure([replace(each, value=-each.value) for each in note_errors(analysis)])


_DETECTOR = Detector(
    _measure,
    Scale("distance under the note", "cents", 0, IN_TUNE_CENTS, 60, 0.9),
    fault="{some:held notes|sits|sit} flat: {where}, about {value:.0f} cents flat.{nearly_next}",
    fine="No held note is clearly flat. The furthest that way is {where}, by about "
    "{value:.0f} cents.",
    habit=(0.7, 1.4),
    clauses=OFF_NOTE_DOUBTS,
)
ISSUE = Issue(
    "Flat notes",
    "Centring notes from below",
    [_DETECTOR],
    Drill(
        do="Play the note before {note} and then {note} on a keyboard or app. Hum the two, "
        "then sing the phrase at {time} at half speed on “doo”, thinking of landing on "
        "{note} from above.",
        dose="Five times, about two minutes, then add the words.",
        check="a new take shows that note level with its line.",
        tones=("step", "slow phrase"),
    ),
    spoils=True,
    narrows="off_centre_notes",
    gist="your notes lean flat",
    mend="move",
)
