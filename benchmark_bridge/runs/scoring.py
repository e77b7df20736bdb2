"""An entry's metrics, with intervals and baselines, and the difference between two entries."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, ValidationError

from benchmark_bridge import metrics, own_results
from benchmark_bridge.download import Progress
from benchmark_bridge.judges import Judge
from benchmark_bridge.judges.control import over_all
from benchmark_bridge.labels import CLASSES
from benchmark_bridge.leaderboard import METRICS
from benchmark_bridge.metrics import Tally
from benchmark_bridge.own_results import ClaimsResult
from benchmark_bridge.predictions import Task, read_answers
from benchmark_bridge.records import Recording
from benchmark_bridge.release import Release
from benchmark_bridge.runs import baselines, shortfalls
from benchmark_bridge.runs.baselines import Baselines
from benchmark_bridge.runs.entry import Entry
from benchmark_bridge.runs.folder import runs_folder
from benchmark_bridge.runs.verdicts import judge_all
from coach.coaches.catalogue import DEFAULT_MODEL
from coach.notation import counted
from coach.storage import write_whole

TITLES = {name: metric.title for name, metric in METRICS.items()} | {
    "score_rank_kendall_tau": "Kendall's tau, by score",
    "direct_kendall_tau": "Kendall's tau, side by side",
}
# The built-in coach was calibrated on other clips from these datasets, and its vocabulary was
# drawn from the trainers' reviews of these four recordings.
_FAMILIAR_SOURCES = ("GTSinger", "PopBuTFy", "MedleyDB")
_DEMO_IDS = (
    "B_MRSSing_20250408_Alto-7_SparksFly",
    "B_N20EMv2__N20EMv2_2.5.b-14",
    "B_URSing__URSing_NOOO",
)
UNFAMILIAR = (
    "Without GTSinger, PopBuTFy and MedleyDB, which the built-in coach was calibrated on, and "
    "without the four demo recordings, whose reviews shaped its vocabulary"
)


class Figure(BaseModel):
    """None is N/A. `units` are recordings, clips or triplets: what the interval resamples."""

    value: float | None = None
    interval: tuple[float, float] | None = None
    units: int = 0
    majority: float | None = None
    chance: float | None = None
    other_reviews: float | None = None  # what its reviews of other recordings get
    unvalidated: bool = False


class Score(BaseModel):
    format: Literal[1] = 1
    model: str
    comparable: bool  # every item of the pinned release was answered, by the official method
    metrics: dict[str, float | None]
    figures: dict[str, Figure]
    unfamiliar: dict[str, Figure] | None = None
    by_category: ClaimsResult | None = None  # whichever judge was chosen
    judge: str | None
    notes: list[str]


@dataclass
class Tallies:
    entry: Entry
    judge: Judge | None = None
    by_category: ClaimsResult | None = None
    of: dict[str, Tally] = field(default_factory=dict)
    baselines: Baselines = field(default_factory=dict)
    short: list[str] = field(default_factory=list)  # each task that had only part of the release
    dropped: Counter[str] = field(default_factory=Counter)
    gaps: list[str] = field(default_factory=list)  # in a folder's files

    def figures(self) -> dict[str, Figure]:
        figures = {name: Figure() for name in TITLES}
        for name, tally in self.of.items():
            if tally.rows:
                majority, chance = self.baselines.get(name, (None, None))
                figures[name] = Figure(
                    value=tally.value,
                    interval=_interval(tally),
                    units=len(tally.rows),
                    majority=majority,
                    chance=chance,
                    unvalidated=bool(self.judge and name in self.judge.unvalidated),
                )
        # The control is the offline judge's, so it stands in no other judge's row.
        if self.by_category and figures["dx_hit"].unvalidated:
            figures["dx_hit"].other_reviews = self.by_category.other_reviews
        return figures


def _interval(tally: Tally) -> tuple[float, float] | None:
    return metrics.interval(tally.resampled(sorted(tally.rows))) if len(tally.rows) > 1 else None


def is_familiar(recording: Recording) -> bool:
    return recording.source in _FAMILIAR_SOURCES or recording.id in _DEMO_IDS


def tally(
    entry: Entry,
    release: Release,
    get_judge: Callable[[], Judge],
    progress: Progress,
    *,
    unfamiliar_only: bool = False,
) -> Tallies:
    answers = read_answers(release, entry.rows)
    result = Tallies(entry, dropped=answers.dropped + entry.dropped)
    if not entry.manifest:
        result.gaps = shortfalls.in_the_files(entry.rows, answers, release)
    left_out = {r.id for r in release.recordings.values() if unfamiliar_only and is_familiar(r)}
    recordings = [each for each in release.recordings.values() if each.id not in left_out]

    def asked(task: Task) -> set[str]:
        return entry.asked.get(task, set())

    def note(title: str, count: int, total: int, units: str) -> None:
        if count < total:
            result.short.append(f"{title} {count} of {total} {units}")

    labelled = {r.audio_id: [labels for _, labels in r.top3] for r in recordings if r.top3}
    if lists := {name: own for name, own in labelled.items() if name in asked("top3")}:
        result.of |= metrics.top3(lists, answers.top3)
        result.baselines |= baselines.top3(lists)
    note("top three", len(lists), len(labelled), "recordings")

    events = [each for each in release.segments.values() if each.recording_id not in left_out]
    if accepted := {each.id: each.labels for each in events if each.id in asked("segment")}:
        result.of |= metrics.segment(accepted, answers.segments)
        result.baselines |= baselines.segment(accepted)
    note("segments", len(accepted), len(events), "clips")

    triplets = list(release.triplets.values())
    scored = [each for each in triplets if set(each.orders[0]) <= asked("score")]
    paired = [each for each in triplets if each.pairs.keys() <= asked("direct")]
    result.of |= metrics.ranking(
        "score_rank", scored, metrics.winners_by_score(scored, answers.scores)
    )
    result.of |= metrics.ranking("direct", paired, answers.winners)
    result.baselines |= baselines.ranking("score_rank") | baselines.ranking("direct")
    note("ranking by score", len(scored), len(triplets), "triplets")
    note("side by side", len(paired), len(triplets), "triplets")

    reviewed = [each for each in recordings if each.claims]
    if claimed := [each for each in reviewed if each.id in asked("claims")]:
        judge = result.judge = get_judge()
        judged = judge_all(judge, claimed, answers.claims, entry.folder, progress)
        result.of |= {n: t for n, t in metrics.claims(judged).items() if n not in judge.unjudged}
        result.by_category = over_all(claimed, answers.claims)
    note("claims", len(claimed), len(reviewed), "recordings")
    return result


def _control_note(result: ClaimsResult | None) -> str:
    if result is None:
        return "What not listening earns needs reviews of two recordings or more."
    return (
        f"By category it meets {result.own:.1%} of the trainers' claims, and with its reviews of "
        f"other recordings {result.other_reviews:.1%}, which is what not listening earns."
    )


def summarise(tallies: Tallies, release: Release, unfamiliar: Tallies | None = None) -> Score:
    entry, figures, notes = tallies.entry, tallies.figures(), []
    if not release.canonical:
        notes.append("These annotations fail the pinned hashes, so this is not a benchmark score.")
    if tallies.short:
        notes.append(
            f"A subset, not comparable with the published rows: {'; '.join(tallies.short)}. The "
            "baselines are for this same subset."
        )
    if unlike := shortfalls.in_the_method(entry):
        notes.append(f"Not comparable with the published rows: {'; '.join(unlike)}.")
    notes += tallies.gaps
    if entry.n_raw:
        notes.append(
            f"Labels were parsed from the raw text of {counted(entry.n_raw, 'row')}. The official "
            "scorer needs the toolkit's postprocess_predictions.py run on them first; `bench "
            "export` writes them parsed."
        )
    if tallies.dropped:
        common = ", ".join(repr(label[:40]) for label, _ in tallies.dropped.most_common(5))
        notes.append(
            f"Dropped {counted(tallies.dropped.total(), 'label')} that the benchmark does not "
            f"know, as the official scorer does: {common}. The classes are {', '.join(CLASSES)}."
        )
    if entry.pending:
        notes.append(
            f"{entry.pending} calls are still pending, and count as wrong until the run is resumed."
        )
    if tallies.judge:
        notes += [_control_note(tallies.by_category), tallies.judge.caveat]
    return Score(
        model=entry.name,
        comparable=release.canonical and not (tallies.short or entry.pending or unlike),
        metrics={name: figures[name].value for name in TITLES},
        figures=figures,
        unfamiliar=unfamiliar.figures() if unfamiliar else None,
        by_category=tallies.by_category,
        judge=tallies.judge.id if tallies.judge else None,
        notes=notes,
    )


def score(
    entry: Entry, release: Release, get_judge: Callable[[], Judge], progress: Progress
) -> tuple[Score, Tallies]:
    tallies, unfamiliar = tally(entry, release, get_judge, progress), None
    if entry.manifest and entry.manifest.model == DEFAULT_MODEL:
        unfamiliar = tally(entry, release, get_judge, progress, unfamiliar_only=True)
    return summarise(tallies, release, unfamiliar), tallies


def difference(first: Tallies, second: Tallies) -> dict[str, Figure]:
    """First less second, on the items that both were asked, resampled in pairs."""
    figures = {name: Figure() for name in TITLES}
    for name in TITLES.keys() & first.of.keys() & second.of.keys():
        if units := sorted(first.of[name].rows.keys() & second.of[name].rows.keys()):
            one, other = first.of[name].only(units), second.of[name].only(units)
            draws = one.resampled(units) - other.resampled(units)
            figures[name] = Figure(
                value=(one.value or 0.0) - (other.value or 0.0),
                interval=metrics.interval(draws) if len(units) > 1 else None,
                units=len(units),
                unvalidated=bool(first.judge and name in first.judge.unvalidated),
            )
    return figures


def keep(result: Score, entry: Entry) -> None:
    """Beside its run, where the Leaderboard page finds it, and for its model's scorecard."""
    if entry.manifest:
        write_whole(entry.folder / "score.json", result.model_dump_json(indent=1).encode())
        if entry.manifest.scored_as and result.by_category and not entry.pending:
            own_results.keep(entry.manifest.scored_as, result.by_category)


def kept_scores() -> dict[str, Score]:
    scores = {}
    for path in sorted(runs_folder().glob("*/score.json")):
        with suppress(OSError, ValidationError):  # `bench score` makes it again
            scores[path.parent.name] = Score.model_validate_json(path.read_bytes())
    return scores


def shown(name: str, value: float | None) -> str:
    if value is None:
        return "N/A"
    return f"{value:.2f}" if name.endswith("tau") else f"{value:.1%}"


def table(figures: dict[str, Figure]) -> list[dict[str, str]]:
    marks = {"dx_hit": " (by category only)"}  # a stored score may mark others too
    has_control = any(each.other_reviews is not None for each in figures.values())
    return [
        {
            "Metric": title + marks.get(name, " (unvalidated)") * figure.unvalidated,
            "Value": shown(name, figure.value),
            "95% interval": " to ".join(shown(name, end) for end in figure.interval or ()),
            "Items": str(figure.units),
            "Majority": shown(name, figure.majority),
            "Chance": shown(name, figure.chance),
        }
        | ({"Not listening": shown(name, figure.other_reviews)} if has_control else {})
        for name, title in TITLES.items()
        for figure in [figures.get(name, Figure())]
    ]
