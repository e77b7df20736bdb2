"""A song's takes as a few lines, on each of which higher is better."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import (
    AREA,
    GOOD_NOTES,
    GOOD_NOTES_OF_TUNE,
    SCORE,
    SUNG_NOTES,
    SUNG_S,
    comparable,
)
from coach.taxonomy import Category

# The two halves of one song differ by no more than this two times in three: `benchmarks.variation`.
ORDINARY = {
    SCORE: 0.5,
    GOOD_NOTES: 15.0,
    GOOD_NOTES_OF_TUNE: 7.0,
    f"{AREA}{Category.PITCH}": 0.5,
    f"{AREA}{Category.RHYTHM}": 0.4,
    f"{AREA}{Category.BREATH}": 0.5,
    f"{AREA}{Category.PHONATION}": 0.2,
    f"{AREA}{Category.TECHNIQUE}": 0.3,
}
_WHOLE_SHARE = 0.5  # heuristic: of the song's first take; less is a phrase that was sung again
_WORDS = {"better": "Better than", "same": "About the same as", "lower": "Lower than"}

Trend = Literal["better", "same", "lower"]


@dataclass(frozen=True)
class Line:
    key: str
    values: tuple[float | None, ...]  # one a take; None where it could not be measured

    @property
    def is_share(self) -> bool:
        return self.key in (GOOD_NOTES, GOOD_NOTES_OF_TUNE)

    @property
    def title(self) -> str:
        if self.key.startswith(AREA):
            return Category(self.key.removeprefix(AREA)).area
        return "Notes in tune" if self.is_share else "Score"

    @property
    def top(self) -> float:
        return 100.0 if self.is_share else 5.0

    @property
    def known(self) -> list[float]:
        return [each for each in self.values if each is not None]

    @property
    def ordinary(self) -> tuple[float, float]:
        """Round the first take: where another by the same singer on that day might have fallen."""
        return self.known[0] - ORDINARY[self.key], self.known[0] + ORDINARY[self.key]

    @property
    def trend(self) -> Trend | None:
        if len(self.known) < 2 or self.values[-1] is None:
            return None
        change = round(self.known[-1] - self.known[0], 2)
        return "same" if abs(change) <= ORDINARY[self.key] else "better" if change > 0 else "lower"

    def amount(self, value: float) -> str:
        return f"{value:.0f}%" if self.is_share else f"{value:.1f}"

    @property
    def text(self) -> str:
        now = self.amount(self.known[-1]) + " out of 5" * (not self.is_share)
        if self.values[-1] is None:
            return "The latest take gave too little to judge this."
        if not self.trend:
            return f"{now}."
        return f"{now}. {_WORDS[self.trend]} when you began ({self.amount(self.known[0])})."


def whole_takes(entries: Sequence[Entry]) -> list[Entry]:
    """Without lone phrases: leaving out the hard part of a song mends nothing."""
    firsts: dict[tuple[str, str], Entry] = {}

    def is_whole(take: Entry) -> bool:
        own, first = take.measures, firsts.setdefault((take.singer, take.song), take).measures
        key = SUNG_NOTES if own.get(SUNG_NOTES) and first.get(SUNG_NOTES) else SUNG_S
        return own[key] >= _WHOLE_SHARE * first[key]

    return [each for each in entries if each.measures.get(SUNG_S) and is_whole(each)]


def lines(takes: Sequence[Entry]) -> list[Line]:
    """The score, the notes in tune and then the areas, for one song's whole takes."""
    measures = [comparable(each.measures) for each in takes]
    by_tune = any(GOOD_NOTES_OF_TUNE in each for each in measures)
    keys = (key for key in ORDINARY if key != (GOOD_NOTES if by_tune else GOOD_NOTES_OF_TUNE))
    found = (Line(key, tuple(each.get(key) for each in measures)) for key in keys)
    return [line for line in found if line.known]


def judged_alike(takes: Sequence[Entry]) -> bool:
    """A melody, a style or a strictness moves the marks as much as practice does."""

    def terms(take: Entry) -> object:
        review = take.review
        return (
            GOOD_NOTES_OF_TUNE in take.measures,
            review.style,
            review.strictness,
            *review.on_purpose,
        )

    return len({terms(each) for each in takes}) <= 1
