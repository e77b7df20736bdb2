"""A single trial, short enough for a room to hear."""

from benchmark_bridge.ear.plants import STRENGTHS, Excerpt
from benchmark_bridge.ear.trials import Trials, make_trials
from coach.errors import CoachError
from coach.schema import Review

# Faults of one note, which a room can hold in mind, and which leave the timing alone.
FAULTS = {
    "flat_notes": "one note was moved down, so that it is flat",
    "scooping": "one note slides up from below",
    "sagging_phrase_ends": "the last note of a line sinks",
    "sharp_notes": "one note was moved up, so that it is sharp",
    "unsteady_pitch": "one note wobbles",
}
_MARGIN_S = 2.0  # heuristic: enough of the melody to hear the note in its key


def one_fault(excerpt: Excerpt, review: Review, number: int) -> tuple[Trials, tuple[float, float]]:
    """With the span to play. It is chosen before any coach has heard it, among those that the
    take's `review` lacks."""
    there = {each.issue for each in review.diagnoses if each.severity != "polish"}
    flips = {each.issue: each for each in make_trials(excerpt, STRENGTHS[-1:], number).flips}
    if not (issues := [issue for issue in FAULTS if issue in flips and issue not in there]):
        raise CoachError("This recording has no held note to change. Choose another in step 1.")
    flip, take = flips[issues[number % len(issues)]], excerpt.take
    start_s = max(flip.truth.start_s - _MARGIN_S, take.start_s)
    end_s = min(flip.truth.end_s + _MARGIN_S, take.end_s)
    return Trials(take, flip.control, [flip]), (start_s, end_s)
