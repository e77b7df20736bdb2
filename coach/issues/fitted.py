"""All that was fitted to singers and their ratings. `fitting/ratings.py` rebuilds it."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

FILE = "fitted.json"
_MAX_SIZE = 2.5  # heuristic: so that one place cannot make a habit

Following = Literal["nothing", "music", "melody"]


class Norm(BaseModel):
    """One detector's habits among trained and amateur singers."""

    mean: float
    spread: float
    chances: float  # so many places say as much about a singer as the mean of all singers does
    own: float  # the share of the differences between takes that is the singer's, not the song's
    limit: float  # a habit is a fault from here, which few well-rated singers reach
    noise: float  # how far a finding's size moves when the same singing is recorded differently

    def likely_habit(self, sizes: Sequence[float]) -> float:
        """The fewer the places, the nearer to the mean of all singers."""
        total = len(sizes) * habit_of(sizes) if sizes else 0.0
        return (total + self.chances * self.mean) / (len(sizes) + self.chances)

    def prominence(self, habit: float) -> float:
        """How far this singer, and not only this song, is likely to stand out, in spreads."""
        return self.own * (habit - self.mean) / self.spread


class Spread(BaseModel):
    mean: float
    spread: float


class Weights(BaseModel):
    """How listeners' ratings follow the cues, for singers who followed one kind of thing."""

    cues: dict[str, float]
    areas: dict[str, float]  # the spread of each area's weighted sum


class Fitted(BaseModel):
    norms: dict[str, Norm]
    cues: dict[str, Spread]
    weights: dict[Following, Weights]
    probe: dict[str, float] = {}  # what the measures gave on a few takes, when this was fitted


@cache
def fitted() -> Fitted:
    return Fitted.model_validate_json((files(__package__) / "weights" / FILE).read_bytes())


def habit_of(sizes: Sequence[float]) -> float:
    """How often and how much, in one number."""
    return sum(min(max(size, 0), _MAX_SIZE) for size in sizes) / len(sizes)
