"""The booth's ending: what was good, the singer's voice put right, and one thing to try.

Others are watching, so it holds no severity, score or list of faults. The report has those.
"""

from typing import NamedTuple

from coach.audio.take import Take
from coach.issues import ISSUES
from coach.notation import note_name
from coach.pipeline import Result
from coach.practice.mending import mend
from coach.wording.warnings import HEALTH_CAUTIONS
from visualizers.view import Tracks, View, describe


class Fixed(NamedTuple):
    take: Take  # one phrase, on the clock of the whole
    text: str


def fix(take: Take, result: Result) -> Fixed | None:
    """The first finding that can be mended. Faults come before polish."""
    for finding in sorted(result.findings, key=lambda each: not each.is_fault):
        if not finding.absent and (both := mend(take, result.performance, finding)):
            what = (
                f"This is you, with the pitch put right ({ISSUES[finding.issue].heading.lower()})."
            )
            little = "You were already close, so the change is small: only the pitch is touched."
            return Fixed(both[1], what if finding.is_fault else little)
    return None


def _strength(result: Result) -> View:
    if best := next(iter(result.review.strengths), None):
        span = best.regions[0].model_dump() if best.regions else None
        return {"heading": "Your strength", "text": best.text, "span": span}
    heard = result.performance
    sung = [note_name(heard.in_own_tuning(m)) for m in sorted(note.midi for note in heard.notes)]
    text = f"You sang for {heard.sung_s:.0f} seconds" + (
        f", from {sung[0]} up to {sung[-1]}" if sung else ""
    )
    return {"heading": "What you did", "text": f"{text}.", "span": None}


def build_reward(tracks: Tracks, result: Result, fixed: Fixed | None) -> View:
    described = describe(result.review)
    span = fixed and {"start_s": fixed.take.start_s, "end_s": fixed.take.end_s}
    first = next((card for card in described["cards"] if card["exercise"]), None)
    return {
        "kind": "reward",
        "tracks": tracks.model_dump(mode="json"),
        **{key: described[key] for key in ("take", "excluded", "warnings")},
        "strength": _strength(result),
        "fixed": fixed and {"text": fixed.text, "span": span},
        "next": first
        and {key: first[key] for key in ("category", "exercise")}
        | {"heading": ISSUES[first["issue"]].polish_heading},
        "cautions": HEALTH_CAUTIONS,
    }
