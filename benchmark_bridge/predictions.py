"""The official prediction files: which rows they may hold, and what each row answers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from benchmark_bridge.claimset import ClaimSet, from_reply, normalise
from benchmark_bridge.labels import clean_labels, unknown_labels
from benchmark_bridge.parsers import scorers_winner, side, the_json, usable_score
from benchmark_bridge.release import Release
from benchmark_bridge.tables import Row
from coach.errors import CoachError

Task = Literal["top3", "score", "segment", "direct", "claims"]
TASKS: tuple[Task, ...] = get_args(Task)
FILE_OF: dict[Task, str] = {
    "top3": "top3_predictions.jsonl",
    "score": "score_predictions.jsonl",
    "segment": "segment_predictions.jsonl",
    "direct": "direct_pairwise_predictions.jsonl",
    "claims": "claims_predictions.jsonl",
}
# The first of each is the one that we write.
ID_KEYS: dict[Task, tuple[str, ...]] = {
    "top3": ("audio_id", "sample_id", "recording_id"),
    "score": ("audio_id", "sample_id", "recording_id"),
    "segment": ("sample_id", "id"),
    "direct": ("pair_id",),
    "claims": ("recording_id", "sample_id", "audio_id"),
}
ANSWER_KEYS: dict[Task, tuple[str, ...]] = {
    "top3": ("top3_issues", "prediction"),
    "score": ("quality_score_0_5", "score", "quality_score"),
    "segment": ("category", "segment_category", "prediction"),
    "direct": ("winner",),
}


class RejectedError(CoachError):
    """The official scorer would refuse the whole file."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass
class Answers:
    """By audio id, event, pair or recording. A failed or missing row has no entry."""

    top3: dict[str, list[str]] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    segments: dict[str, str] = field(default_factory=dict)
    winners: dict[str, str] = field(default_factory=dict)  # the audio id that won
    claims: dict[str, ClaimSet] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)  # labels that name no class

    def n_whole(self, task: Task) -> int:
        """Rows that hold a full answer."""
        return {
            "top3": sum(len(labels) == 3 for labels in self.top3.values()),
            "score": len(self.scores),
            "segment": len(self.segments),
            "direct": len(self.winners),
            "claims": sum(bool(said.diagnoses) for said in self.claims.values()),
        }[task]


def has_failed(row: Row) -> bool:
    status = str(row.get("status")).lower()
    return bool(row.get("error")) or status in ("error", "failed", "failure")


def known_ids(release: Release, task: Task) -> dict[str, str]:
    """Each name that a row may go by, and the id that it stands for."""
    if task == "segment":
        return {name: name for name in release.segments}
    if task == "direct":
        return {name: name for triplet in release.triplets.values() for name in triplet.pairs}
    return {
        name: recording.id if task == "claims" else recording.audio_id
        for recording in release.recordings.values()
        for name in (recording.audio_id, recording.id)
    }


def id_of(row: Row, task: Task, known: dict[str, str]) -> str:
    names = [str(row[key]) for key in ID_KEYS[task] if row.get(key) not in (None, "")]
    ids = {known.get(name, name) for name in names}
    if not names:
        raise RejectedError("missing_id", f"A row has no {ID_KEYS[task][0]}.")
    if len(ids) > 1:
        raise RejectedError("conflicting_id", f"One row has ids that disagree: {', '.join(names)}.")
    if names[0] not in known:
        raise RejectedError("unknown_id", f"The id {names[0]!r} is not in this release.")
    return ids.pop()


def _first(row: Row, *keys: str) -> object:
    return next((row[key] for key in keys if key in row), None)


def raw_text(row: Row) -> str:
    text = _first(row, "response_text", "response", "text", "raw_output")
    return text if isinstance(text, str) else ""


def claims_of(row: Row) -> ClaimSet:
    """Prose has claims only if they stand beside it as `parsed`, the toolkit's `stored_parsed`."""
    if has_failed(row):
        return ClaimSet()
    said = from_reply(raw_text(row))
    split = row.get("parsed")
    return normalise(split) if isinstance(split, dict) and not said.diagnoses else said


def _score_of(row: Row) -> float | None:
    """The scorer reads the raw text only where no score field stands, not even a null one."""
    keys, text = ANSWER_KEYS["score"], raw_text(row)
    fields = row if row.keys() & keys else the_json(text) or {keys[0]: text}
    return usable_score(next((fields[key] for key in keys if fields.get(key) is not None), None))


def _winner_of(row: Row) -> str | None:
    return side(row["winner"]) if "winner" in row else scorers_winner(raw_text(row))


def read_answers(release: Release, rows_of: dict[Task, list[Row]]) -> Answers:
    answers = Answers()
    for task, rows in rows_of.items():
        try:
            _add(answers, release, task, rows)
        except RejectedError as error:
            raise RejectedError(error.code, f"{FILE_OF[task]} is rejected. {error}") from None
    return answers


def _add(answers: Answers, release: Release, task: Task, rows: Iterable[Row]) -> None:
    known, seen = known_ids(release, task), set()
    pairs = {name: ab for each in release.triplets.values() for name, ab in each.pairs.items()}
    for row in rows:
        if (name := id_of(row, task, known)) in seen:
            raise RejectedError(
                "duplicate_id", f"{name!r} has two rows; only a first reply counts."
            )
        seen.add(name)
        shown = _presented(row, pairs[name]) if task == "direct" else ()
        if has_failed(row):
            continue
        if task == "top3":
            given = _first(row, *ANSWER_KEYS[task])
            answers.top3[name] = clean_labels(given)[:3]
            answers.dropped.update(unknown_labels(given))
        elif task == "score":
            if (score := _score_of(row)) is not None:
                answers.scores[name] = score
        elif task == "segment":
            given = [_first(row, *ANSWER_KEYS[task])]
            answers.dropped.update(unknown_labels(given))
            for label in clean_labels(given):
                answers.segments[name] = label
        elif task == "claims":
            answers.claims[name] = claims_of(row)
        elif winner := _winner_of(row):
            answers.winners[name] = shown[winner == "B"]


def _presented(row: Row, pair: tuple[str, str]) -> tuple[str, ...]:
    given = (row.get("audio_a_id"), row.get("audio_b_id"))
    if given == (None, None):
        return pair
    if given not in (pair, pair[::-1]):
        raise RejectedError(
            "conflicting_id", f"{row['pair_id']!r} must give both of its own audio ids, or neither."
        )
    return tuple(map(str, given))
