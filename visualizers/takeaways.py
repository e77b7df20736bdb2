"""The one sentence that each step of the talk stands for, worked out from what the step shows."""

from collections.abc import Sequence

from benchmark_bridge.labels import Match
from benchmark_bridge.lineup import is_planted
from benchmark_bridge.records import Recording
from coach.notation import counted, number
from visualizers.board import shared_problems
from visualizers.view import View

HEARD, MISSED, NO_ANSWER, CANNOT_TELL = "Heard it.", "Missed it.", "No answer.", "Cannot tell."
_NEARLY = 0.75  # heuristic: of a count, so that the rest is no sign of listening
_DID = {
    HEARD: "heard the change",
    MISSED: "missed the change",
    NO_ANSWER: "gave no answer",
    CANNOT_TELL: "could not tell the two apart",
}
_FOUND: dict[str, str] = {
    Match.STRICT_HIT: "names the planted fault itself",
    Match.COARSE_HIT: "gets only the fault's area",
    Match.MISS: "misses the planted fault",
}


def of_take(recording: Recording, duration_s: float) -> str:
    if is_planted(recording):
        return (
            f"A computer-made voice sings for {duration_s:.0f} seconds with one fault put in on "
            "purpose, so the right answer is known."
        )
    trainers = len({claim.annotator for claim in recording.claims})
    return (
        f"In these {duration_s:.0f} seconds, {counted(trainers, 'professional trainer')} found "
        f"{counted(len(recording.issues), 'thing')} to fix: which would you name?"
    )


def of_trainers(recording: Recording) -> str:
    if is_planted(recording):
        (fault,) = recording.issues
        return (
            f"Whoever really listens should say “{fault.text.rstrip('.').lower()}”, and not just "
            f"that there is a problem with {fault.categories[0].area.lower()}."
        )
    if (shared := shared_problems(recording)) is None:
        return "One trainer's view is all that there is to judge a model by here."
    if shared == 3:
        return "Here the trainers agree: they choose the same top three problems."
    lead = "The trainers mostly agree" if shared >= 2 else "Even professionals disagree"
    some = "none" if shared == 0 else number(int(shared)) if shared % 1 == 0 else f"{shared:.1f}"
    return f"{lead}: they have {some} of their top three problems in common."


def of_board(board: View) -> str:
    """Its first row is the built-in coach, and its last the no-audio baseline."""
    ours, *models, deaf = board["rows"]
    if board["planted"]:
        found, guessed = (row["ours"]["cells"][0]["label"] for row in (ours, deaf))
        luck = "misses it" if guessed == Match.MISS else "gets only its area, by luck"
        return f"The built-in coach {_FOUND[found]}; one fixed answer that hears nothing {luck}."
    best = max(models or [ours], key=lambda row: row["ours"]["hits"])
    hits, who = best["ours"]["hits"], best["name"] if models else "the built-in coach"
    own = f"By area, {who} matches {hits} of the trainers' {len(board['issues'])} points"
    if not best["control"]:
        return f"{own}; one fixed answer that hears nothing matches {deaf['ours']['hits']}."
    other = best["control"]["hits"]
    joint = "but" if other >= _NEARLY * hits else "and"
    count = "as many" if other == hits else other
    return f"{own}, {joint} a review meant for another singer would match {count}."


def of_question(length_s: float) -> str:
    return (
        f"A fair test of listening: two copies of the same {length_s:.0f} seconds, which differ in "
        "one note."
    )


def of_answer(rows: Sequence[View]) -> str:
    """Its first row is the built-in coach, and any others are the language models asked."""
    ours, *models = rows
    asked = [f"{row['name']} {_DID[row['outcome']]}" for row in models]
    rest = "; ".join(asked) or "no language model has been asked yet"
    return f"The built-in coach {_DID[ours['outcome']]}; {rest}."


def of_turn(length_s: float) -> str:
    return (
        f"Now test it on a voice you know: from {length_s:.0f} seconds, the built-in coach finds "
        "a strength and one thing to try."
    )
