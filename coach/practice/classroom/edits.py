"""What a teacher makes of a review. It is kept apart from the review and refers to cards by their
issue, so it outlasts measuring again."""

from collections.abc import Collection, Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict

from coach.errors import CoachError
from coach.notation import clock, parse_clock
from coach.schema import Region, Review, Severity
from coach.taxonomy import Category
from coach.wording.cards import heading

_MOMENT_S = 4.0  # heuristic: what plays when only a start is given
_OWN = "own-"


class Card(BaseModel):
    """A diagnosis with its exercise. `key` is its issue, unless the teacher added it."""

    model_config = ConfigDict(frozen=True)

    key: str
    heading: str
    text: str
    exercise: str = ""
    category: Category | None = None
    severity: Severity | None = None
    regions: list[Region] = []
    hers: bool = False

    @property
    def is_added(self) -> bool:
        return self.key.startswith(_OWN)


def coach_cards(review: Review) -> list[Card]:
    exercises = {each.diagnosis_id: each.text for each in review.corrections}
    return [
        Card(
            key=each.issue or each.id,
            heading=heading(each),
            text=each.plain or each.text,
            exercise=exercises.get(each.id, ""),
            category=each.category,
            severity=each.severity,
            regions=each.regions,
        )
        for each in review.diagnoses
    ]


class Edits(BaseModel):
    model_config = ConfigDict(frozen=True)

    # Whole cards, so that one stays even when the coach no longer names its issue.
    written: dict[str, Card] = {}
    order: list[str] = []
    rejected: list[str] = []
    note: str = ""
    is_this_song: bool = False
    put_aside: list[Card] = []  # her words, where she went back to the coach's

    def every_card(self, review: Review) -> list[Card]:
        """In her order, with the rejected ones. Any that are new since she ordered them go last."""
        cards = {card.key: card for card in coach_cards(review)} | self.written
        return [cards[key] for key in dict.fromkeys([*self.order, *cards]) if key in cards]

    def cards(self, review: Review) -> list[Card]:
        """As the student sees them."""
        return [card for card in self.every_card(review) if card.key not in self.rejected]

    def _with(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def writing(self, card: Card) -> Self:
        return self._with(written=self.written | {card.key: card.model_copy(update={"hers": True})})

    def new_key(self) -> str:
        keys = (f"{_OWN}{n}" for n in range(len(self.written) + len(self.order) + 1))
        return next(key for key in keys if key not in self.written and key not in self.order)

    def unwriting(self, key: str) -> Self:
        """Back to the coach's words. Hers are put aside."""
        if key not in self.written:
            return self
        written = {k: card for k, card in self.written.items() if k != key}
        return self._with(written=written, put_aside=[*self.put_aside, self.written[key]])

    def bringing_back(self, card: Card) -> Self:
        """One that was put aside. Any words that she has written since take its place there."""
        if card not in self.put_aside:
            return self
        swapped = self.unwriting(card.key).writing(card)
        return swapped._with(put_aside=[each for each in swapped.put_aside if each != card])

    def noting(self, text: str, seen: Collection[str]) -> Self:
        """`seen` holds each note that the box may have started from. Any other was written in
        another window meanwhile, and stays above this one."""
        text = text.strip()
        if self.note in text or self.note in map(str.strip, seen):
            return self._with(note=text)
        return self._with(note=f"{self.note}\n\n{text}".strip())

    def rejecting(self, key: str, rejected: bool = True) -> Self:
        return self._with(rejected=[k for k in self.rejected if k != key] + [key] * rejected)

    def moving(self, review: Review, key: str, steps: int) -> Self:
        """Down among the cards that are shown, or up for a negative number."""
        keys = [card.key for card in self.cards(review)]
        if key in keys:
            place = keys.index(key)
            keys.insert(max(place + steps, 0), keys.pop(place))
        return self._with(order=keys)


def typed_moment(times: Sequence[str], duration_s: float) -> list[Region]:
    """The place of a card that she adds, from its start and end as typed."""
    if not any(times):
        return []
    try:
        start_s = parse_clock(times[0] or "0")
        end_s = parse_clock(times[1]) if times[1] else start_s + _MOMENT_S
    except ValueError as error:
        raise CoachError(str(error)) from None
    if start_s >= duration_s:
        raise CoachError(f"The take ends at {clock(duration_s)}. Choose an earlier moment.")
    if end_s <= start_s:
        raise CoachError("The moment must end after it starts.")
    return [Region(start_s=start_s, end_s=min(end_s, duration_s))]
