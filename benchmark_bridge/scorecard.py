"""How far one model can be trusted, as lines to show beside its review."""

from dataclasses import dataclass, field

from benchmark_bridge.leaderboard import METRICS, OTHER_PROMPTS, percent, published
from coach.models.catalogue import DEFAULT_MODEL, ModelSpec


@dataclass(frozen=True)
class Line:
    title: str
    meaning: str
    value: float | None  # from 0 to 1
    shown: str
    beside: str  # its place, or its count
    baselines: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    title: str
    notes: list[str]
    lines: list[Line] = field(default_factory=list)


def scored_as(spec: ModelSpec) -> str:
    """The id whose figures are this model's own, or nothing."""
    return spec.id if spec.leaderboard or spec.backend == "acoustic" else ""


def scorecard(model_id: str) -> list[Section]:
    return [_benchmark(model_id)]


def _ordinal(number: int) -> str:
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(number, 'th') }"


def _benchmark(model_id: str) -> Section:
    board, title = published(), "On VocalCoachBench"
    if model_id not in board.models:
        why = (
            "The built-in coach has no published row, and borrows none."
            if model_id == DEFAULT_MODEL
            else "This model has no published row, and borrows none: a custom or quantised copy "
            "can behave unlike its namesake."
        )
        return Section(title, [f"{why} `vocal-coach bench run` can score it."])
    row, lines = board.models[model_id], []
    for name, metric in METRICS.items():
        value, place = row.metrics[name], board.place(model_id, name)
        baselines = {"no audio": board.majority.metrics[name], "chance": metric.chance}
        lines.append(
            Line(
                metric.title,
                metric.meaning,
                value,
                percent(value),
                f"{_ordinal(place[0])} of {place[1]}" if place else "not evaluated",
                {label: level for label, level in baselines.items() if level is not None},
            )
        )
    return Section(title, list(filter(None, [OTHER_PROMPTS, row.note, board.credit])), lines)
