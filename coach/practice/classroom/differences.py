"""What a student's page would say otherwise, if its review were replaced."""

from collections.abc import Iterator

from coach.practice.classroom.edits import Edits
from coach.schema import Review


def differences(edits: Edits, old: Review, new: Review) -> Iterator[str]:
    """Each completes "It would". Moments that only shift a little are not counted."""
    before, after = ({card.key: card for card in edits.cards(each)} for each in (old, new))
    yield from (f"gain the card “{after[key].heading}”" for key in after if key not in before)
    yield from (f"lose the card “{before[key].heading}”" for key in before if key not in after)
    shared = [key for key in before if key in after]
    for was, now in ((before[key], after[key]) for key in shared):
        if (was.heading, was.text, was.exercise) != (now.heading, now.text, now.exercise):
            yield f"reword “{was.heading}”"
    if shared != [key for key in after if key in before]:
        yield "reorder its cards"
    if _score(old) != _score(new):
        yield f"score {_score(new)} and not {_score(old)}"
    if _summary(old) != _summary(new):
        yield "change its summary"
    if _notes(old) != _notes(new):
        yield "mark different notes"


def _score(review: Review) -> str:
    return "nothing" if review.score is None else f"{review.score:.1f}"


def _summary(review: Review) -> object:
    areas = {key: (each.rating, each.text) for key, each in review.areas.items()}
    strengths = [each.plain or each.text for each in review.strengths]
    return review.verdict, areas, strengths, review.style, review.strictness


def _notes(review: Review) -> object:
    return review.melody and [each.status for each in review.melody.notes]
