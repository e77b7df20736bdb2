"""Takes of one song, in order. The order in which they were given plays no part."""

from collections.abc import Sequence
from itertools import zip_longest

from pydantic import BaseModel

from coach.coaches.catalogue import DEFAULT_MODEL
from coach.pipeline import Result
from coach.reference.grading import follows_tune
from coach.reference.matching import match
from coach.reference.melody import MAX_NOTES, MIN_NOTES, Melody
from coach.reference.performance import line_of
from coach.schema import TakeInfo
from coach.wording.rankings import explain_place

MIN_TAKES = 2


class Placed(BaseModel):
    """Equal takes share a `rank`. A language model's `score` is its share of comparisons won."""

    take: TakeInfo
    model: str
    rank: int
    score: float | None
    reasons: list[str]
    warnings: list[str] = []

    @property
    def standing(self) -> str:
        if self.score is None:
            return "no score"
        return (
            f"score {self.score:.1f} / 5"
            if self.model == DEFAULT_MODEL
            else f"won {self.score:.0%}"
        )


def ranks_of(scores: Sequence[float | None], tiers: Sequence[int] = ()) -> list[int]:
    """A take in a higher tier comes first, whatever its score."""
    known = [
        (tier, -1.0 if score is None else score)
        for tier, score in zip_longest(tiers, scores, fillvalue=0)
    ]
    return [1 + sum(other > own for other in known) for own in known]


def _tier(result: Result) -> int:
    """Another song goes last, and just above it a take with many of its notes wrong."""
    grade = result.performance.grade
    return grade.same_song + follows_tune(grade) if grade else 0


def _same_song(one: Result, other: Result) -> bool:
    short, long = sorted(
        (line_of(each.performance) for each in (one, other)), key=lambda line: len(line.notes)
    )
    return (
        not MIN_NOTES <= len(long.notes) <= MAX_NOTES
        or match(short, Melody("", long.targets())).same_song
    )


def rank_by_measure(results: Sequence[Result]) -> list[Placed]:
    """In the order given, each with its rank."""
    ranks = ranks_of([each.review.score for each in results], [*map(_tier, results)])
    order = sorted(range(len(results)), key=lambda n: (ranks[n], results[n].review.take.name))
    best, placed = results[order[0]] if order else None, {}
    for index, below in zip_longest(order, order[1:]):
        own, review = results[index], results[index].review
        next_best = None if below is None else (results[below].review, results[below].performance)
        in_doubt = best and own is not best and not review.melody  # a melody has said already
        other_song = best.review if best and in_doubt and not _same_song(own, best) else None
        reasons, warnings = explain_place((review, own.performance), next_best, other_song)
        placed[index] = Placed(
            take=review.take,
            model=review.model,
            rank=ranks[index],
            score=review.score,
            reasons=reasons,
            warnings=warnings,
        )
    return [placed[index] for index in range(len(results))]
