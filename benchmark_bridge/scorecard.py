"""How far one model can be trusted, as lines to show beside its review."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from benchmark_bridge.judges.offline import OfflineJudge, figures
from benchmark_bridge.leaderboard import METRICS, OTHER_PROMPTS, percent, published
from benchmark_bridge.own_results import ClaimsResult, ListenResult, kept
from benchmark_bridge.own_results import scored_as as scored_as
from coach.coaches.catalogue import DEFAULT_MODEL

OWN_FIGURES = files(__package__) / "own_figures.json"  # `benchmarks.ledger --write` makes it
# From MusicListenBench's paper, in percent. The figures of the other models were not to be had.
_LISTEN = {"qwen2.5-omni": (61.2, 61.2, 36.7, 41.0), "audio-flamingo-3": (52.7, 51.4, 49.6, 47.6)}
_LISTEN_LINES = (
    ("Plain questions", "Tells whether two short pieces of music differ."),
    ("Listens", "Follows a real change, and ignores a harmless one."),
    ("Misses", "Is wrong when the music changes. Lower is better."),
    ("False flips", "Is wrong when only the room, hiss, tone or key changes. Lower is better."),
)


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


def scorecard(model_id: str) -> list[Section]:
    """`model_id` is what `scored_as` gives. The user's own runs stand apart, and last."""
    sections = [
        _own() if model_id == DEFAULT_MODEL else None,
        _benchmark(model_id),
        _published_listening(model_id),
        _your_claims(model_id),
        _your_listening(model_id),
    ]
    return list(filter(None, sections))


def _own() -> Section:
    lines = [
        Line(row["title"], f"Target: {row['target']}.", row["value"], row["shown"], row["count"])
        for row in json.loads(OWN_FIGURES.read_text(encoding="utf-8"))
    ]
    note = (
        "Our own measurements, on singers left out of fitting; nobody else has checked them. "
        "† The measures were chosen with these ratings in view, so expect less on other singers."
    )
    return Section("In our own tests", [note], lines)


def _listening_lines(levels: Sequence[float], items: Mapping[str, int]) -> list[Line]:
    counts = (items["clean"], items["flip"] + items["stay"], items["flip"], items["stay"])
    return [
        Line(title, meaning, level, percent(level), f"{count:,} items", {"chance": 0.5})
        for (title, meaning), level, count in zip(_LISTEN_LINES, levels, counts, strict=True)
    ]


def listening_lines(result: ListenResult) -> list[Line]:
    levels = (result.clean, result.acc_fs, result.miss_rate, result.false_flip_rate)
    return _listening_lines(levels, result.items)


def _published_listening(model_id: str) -> Section | None:
    if model_id not in _LISTEN:
        return None
    note = (
        "Published by AMAAI Lab. MusicListenBench uses synthesised music with no singing, and "
        "scored this model by its letter probabilities."
    )
    items = dict.fromkeys(("clean", "flip", "stay"), 1000)
    lines = _listening_lines([level / 100 for level in _LISTEN[model_id]], items)
    return Section("On MusicListenBench", [note], lines)


def published_misses() -> str:
    """For beside a test of hearing one change: what models did in the nearest published one."""
    models = published().models
    each = (f"{models[name].model} missed {row[2]:.0f}%" for name, row in _LISTEN.items())
    return (
        f"In MusicListenBench's published test, on synthesised music, {' and '.join(each)} of the "
        "changes. A coin misses 50%."
    )


def _your_listening(model_id: str) -> Section | None:
    if not (result := kept(model_id, ListenResult)):
        return None
    note = (
        f"Run on this machine, from {result.date}, and unverified. The music is synthesised, with "
        "no singing. The model wrote its answers, whereas the published figures of open models "
        "come from letter probabilities."
    )
    return Section(
        "Your own run of MusicListenBench", [note, *result.notes], listening_lines(result)
    )


def _your_claims(model_id: str) -> Section | None:
    if not (result := kept(model_id, ClaimsResult)):
        return None
    line = Line(
        "Right area, by category",
        "Names a category of a trainer's claim. Its reviews of other recordings show what not "
        "listening earns.",
        result.own,
        percent(result.own),
        f"{result.recordings} recordings",
        {"not listening": result.other_reviews},
    )
    notes = ["Run on this machine, and unverified.", OfflineJudge().caveat]
    return Section("Your own run of VocalCoachBench", notes, [line])


def not_listening_note(name: str | None = None) -> str:
    """For one published model, by its name, or for all."""
    demo = {n: ClaimsResult(**row) for n, row in figures()["models"].items() if name in (n, None)}
    note = (
        "The authors give no hit rate with other recordings' reviews, which is what not listening "
        "earns."
    )
    pairs = "; ".join(
        f"{model} meets {percent(result.own)} of the trainers' claims, and "
        f"{percent(result.other_reviews)} with its reviews of the other recordings"
        for model, result in demo.items()
    )
    ours = f" On their demo's recordings, counting by category alone, {pairs}."
    return note + ours * bool(demo)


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
        return Section(title, [f"{why} The command “vocal-coach bench run” can score it."])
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
    notes = [not_listening_note(row.model), OTHER_PROMPTS, row.note, board.credit]
    return Section(title, list(filter(None, notes)), lines)
