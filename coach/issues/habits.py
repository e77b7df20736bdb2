"""Tells a habit from a moment, and places a habit among other singers'."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from pydantic import BaseModel, TypeAdapter

from coach.issues.definition import MINOR, Detector

NORMS_FILE = "norms.json"
_MAX_SIZE = 2.5  # heuristic: so that one place cannot make a habit
_SHORT_TAKE_S = 11.0  # heuristic: two or three lines, in which any slip is noticed
_SIZE_PER_DOUBLING = 0.3  # heuristic: in a longer take a slip must be larger to be remembered
_STYLE_PER_DOUBLING = 0.6  # heuristic: and larger still, where good singers do it for effect
_SURPRISE = 2.0  # heuristic: the log odds against this singer's other places giving one so large


class Norm(BaseModel):
    """A detector's habits among trained and amateur singers. `fitting/norms.py` rebuilds them."""

    mean: float
    spread: float
    deciles: list[float]
    chances: float  # so many places say as much about a singer as the mean of all singers does
    own: float  # the share of the differences between takes that is the singer's, not the song's

    def likely_habit(self, sizes: Sequence[float]) -> float:
        """The fewer the places, the nearer to the mean of all singers."""
        total = len(sizes) * habit_of(sizes) if sizes else 0.0
        return (total + self.chances * self.mean) / (len(sizes) + self.chances)

    def standing(self, habit: float) -> float:
        """The share of takes that do better, to the nearest tenth."""
        return float(np.searchsorted(self.deciles, habit)) / 10

    def prominence(self, habit: float) -> float:
        """How far this singer, and not only this song, is likely to stand out, in spreads."""
        return self.own * (habit - self.mean) / self.spread


@cache
def _norms() -> dict[str, Norm]:
    text = (files(__package__) / "weights" / NORMS_FILE).read_bytes()
    return TypeAdapter(dict[str, Norm]).validate_json(text)


def measure_id(issue: str, detector: Detector) -> str:
    return f"{issue}.{detector.variant}".rstrip(".")


def norm_of(issue: str, detector: Detector) -> Norm:
    """A measure that few of those singers gave a chance to is placed by its limit alone."""
    limit, chances = (MINOR, 0) if detector.scale.whole_take else (detector.habit[0], 3)
    assumed = Norm(mean=limit / 2, spread=limit / 2, deciles=[], chances=chances, own=0.5)
    return _norms().get(measure_id(issue, detector), assumed)


def habit_of(sizes: Sequence[float]) -> float:
    """How often and how much, in one number."""
    return sum(min(max(size, 0), _MAX_SIZE) for size in sizes) / len(sizes)


def moment_limit(sizes: Sequence[float], norm: Norm, sung_s: float, *, often_style: bool) -> float:
    """The size from which one place stands out from the take's ordinary ones.

    A song has a hundred places, and the worst of a hundred is always bad: the largest of n
    exponential values is about their mean times log n.
    """
    ordinary = norm.likely_habit([size for size in sizes if size < MINOR])
    doublings = math.log2(max(sung_s / _SHORT_TAKE_S, 1))
    floor = MINOR + doublings * (_STYLE_PER_DOUBLING if often_style else _SIZE_PER_DOUBLING)
    return max(ordinary * (math.log(len(sizes)) + _SURPRISE), floor)
