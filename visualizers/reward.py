"""The booth's ending: what was good, the singer's voice put right, and one thing to try.

Others are watching, so it holds no severity, score or list of faults. The report has those.
"""

from coach.audio.take import Take
from coach.issues import ISSUES
from coach.notation import note_name
from coach.pipeline import Result
from coach.practice.lessons.pitch_correction import is_mendable, mend_line
from coach.wording.warnings import HEALTH_CAUTIONS
from visualizers.view import Tracks, View, describe


def fix(take: Take, result: Result) -> Take | None:
    """One line with its pitch put right: that of the worst such fault, if there is one."""
    faults = (each for each in result.findings if each.is_fault and is_mendable(each))
    at_s = next(((r.start_s + r.end_s) / 2 for each in faults for r in each.regions), 0.0)
    lines = sorted(result.review.phrases, key=lambda p: max(p.start_s - at_s, at_s - p.end_s))
    mended = (mend_line(take, result.performance, result.findings, line) for line in lines)
    return next(filter(None, mended), None)


def _strength(result: Result) -> View:
    if best := next(iter(result.review.strengths), None):
        span = best.regions[0].model_dump() if best.regions else None
        return {"heading": "Your strength", "text": best.plain or best.text, "span": span}
    heard = result.performance
    sung = [note_name(heard.in_own_tuning(m)) for m in sorted(note.midi for note in heard.notes)]
    text = f"You sang for {heard.sung_s:.0f} seconds" + (
        f", from {sung[0]} up to {sung[-1]}" if sung else ""
    )
    return {"heading": "What you did", "text": f"{text}.", "span": None}


def build_reward(tracks: Tracks, result: Result, fixed: Take | None) -> View:
    described = describe(result.review)
    first = next((card for card in described["cards"] if card["exercise"]), None)
    return {
        "kind": "reward",
        "tracks": tracks.model_dump(mode="json"),
        **{key: described[key] for key in ("take", "excluded", "warnings")},
        "strength": _strength(result),
        "fixed": fixed and {"start_s": fixed.start_s, "end_s": fixed.end_s},
        "next": first
        and {key: first[key] for key in ("category", "exercise")}
        | {"heading": ISSUES[first["issue"]].polish_heading},
        "cautions": HEALTH_CAUTIONS,
    }
