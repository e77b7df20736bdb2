"""Held notes under the pitch that was meant."""

from coach.issues.definition import Detector, Drill, Issue, Measure, Scale
from coach.issues.pitch import OFF_NOTE_DOUBTS, off_centre
from coach.reference.matching import IN_TUNE_CENTS
from coach.reference.performance import Performance


def _measure(analysis: Performance) -> Measure:
    """Cents under the singer's own scale, or the melody, for each held note. Listeners accept about
    25 (Vurma and Ross 2006)."""
    return off_centre(analysis, -1)


_DETECTOR = Detector(
    _measure,
    Scale("distance under the note", "cents", 0, IN_TUNE_CENTS, 60, 0.9),
    fault="{some:held notes|sits|sit} flat: {where}, about {value:.0f} cents "
    "flat.{unclear_key}{nearly_next}",
    fine="No held note is clearly flat. The furthest that way is {where}, by about "
    "{value:.0f} cents.",
    rare="Held notes are rarely flat. The furthest that way is {where}, by about {value:.0f} "
    "cents.",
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
    mend="move",
)
