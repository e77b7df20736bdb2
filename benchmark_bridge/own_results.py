"""The latest result of the user's own runs, for each model and benchmark, for its scorecard."""

import hashlib
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from coach.coaches.catalogue import ModelSpec
from coach.storage import data_folder, write_whole


class ListenResult(BaseModel):
    """On MusicListenBench, as ratios."""

    format: Literal[1] = 1
    clean: float
    miss_rate: float
    false_flip_rate: float
    acc_fs: float
    items: dict[str, int]  # of each kind
    date: str
    notes: list[str]


class ClaimsResult(BaseModel):
    """The share of trainers' claims that the offline judge counts as hit."""

    format: Literal[1] = 1
    own: float
    other_reviews: float  # the same with its reviews of other recordings
    recordings: int


_Result = TypeVar("_Result", ListenResult, ClaimsResult)
_FOLDERS = {ListenResult: "listen", ClaimsResult: "claims"}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def scored_as(spec: ModelSpec) -> str:
    """The id whose figures are this model's own. What may be other weights gets another."""
    if spec.leaderboard or spec.abilities.measures:
        return spec.id
    return f"own-{_digest(f'{spec.model} at {spec.base_url}')}"


def _file(model: str, kind: type[_Result]) -> Path:
    return data_folder() / "results" / _FOLDERS[kind] / f"{_digest(model)}.json"


def keep(model: str, result: _Result) -> None:
    write_whole(_file(model, type(result)), result.model_dump_json(indent=1).encode())


def kept(model: str, kind: type[_Result]) -> _Result | None:
    try:
        return kind.model_validate_json(_file(model, kind).read_bytes())
    except (OSError, ValidationError):  # scoring the run makes it again
        return None
