"""A melody's notes, listed by the same preferences as the cards."""

import math

from coach.issues import ISSUES
from coach.issues.definition import MASKING
from coach.issues.preferences import Preferences
from coach.reference.grading import note_list
from coach.reference.matching import Limits
from coach.reference.performance import Performance
from coach.schema import Grade, NoteStatus

_EXCUSES: dict[str, tuple[NoteStatus, ...]] = {
    "flat_notes": ("flat",),
    "sharp_notes": ("sharp",),
    "off_centre_notes": ("flat", "sharp"),
    "wrong_notes": ("wrong", "missed", "extra"),
    "uneven_pulse": ("early", "late"),
    "abrupt_endings": ("cut_short",),
}


def preferred_grade(heard: Performance, preferences: Preferences) -> Grade | None:
    """The score and the pass are an examiner's, and stay as they are."""
    if not (heard.grade and heard.match):
        return heard.grade

    def limit(issue: str, unit: str) -> float:
        scale = next(each.scale for each in ISSUES[issue].detectors if each.scale.unit == unit)
        return preferences.moved(issue, scale).minor

    masked = not MASKING.isdisjoint(heard.hazards)  # that hides the end of a note
    limits = Limits(
        flat_cents=limit("flat_notes", "cents"),
        sharp_cents=limit("sharp_notes", "cents"),
        late_ms=limit("uneven_pulse", "ms"),
        short_percent=math.inf if masked else limit("abrupt_endings", "%"),
    )
    excused = [each for issue in preferences.on_purpose for each in _EXCUSES.get(issue, ())]
    return heard.grade.model_copy(update={"notes": note_list(heard.match, limits, excused)})
