"""A system's entry: official prediction rows, from one of our runs or from a folder of them."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from benchmark_bridge import parsers
from benchmark_bridge.claimset import from_prose
from benchmark_bridge.predictions import (
    ANSWER_KEYS,
    FILE_OF,
    ID_KEYS,
    Task,
    has_failed,
    known_ids,
    raw_text,
)
from benchmark_bridge.release import Release
from benchmark_bridge.runs.folder import Manifest, RunFolder, SavedReply, default_folder
from benchmark_bridge.tables import Row, read_rows
from coach.errors import CoachError

_SPLIT_BY = "Vocal Coach's own rules, not the authors' extraction model"


@dataclass(frozen=True)
class Entry:
    name: str
    folder: Path
    rows: dict[Task, list[Row]]
    asked: dict[Task, set[str]]  # what stays in each denominator
    pending: int = 0
    manifest: Manifest | None = None
    dropped: Counter[str] = field(default_factory=Counter)  # labels in raw replies
    n_raw: int = 0  # rows of a folder that the official scorer could not read as they stand


def find_entry(name: str) -> Path:
    """A folder, or a model whose run is in the usual place."""
    folder = Path(name) if Path(name).is_dir() else default_folder(name)
    if not RunFolder(folder).exists and not any((folder / f).is_file() for f in FILE_OF.values()):
        raise CoachError(
            f"{name} is neither a run nor a folder of prediction files such as {FILE_OF['top3']}."
        )
    return folder


def read_entry(folder: Path, release: Release) -> Entry:
    run = RunFolder(folder)
    if not run.exists:
        return _read_files(folder, release)
    manifest, replies = run.manifest(), run.replies()
    if manifest.settings.get("annotations") != release.sha256:
        raise CoachError(f"{folder} was run on other annotations. Name them with --release.")
    # Under Main one reply answers two tasks.
    source: dict[Task, Task] = {task: task for task in manifest.items}
    if manifest.protocol == "main" and "top3" in source:
        source["score"] = "top3"
    rows = {
        task: [
            _row(task, replies[asked, name], manifest.protocol, release)
            for name in manifest.items[asked]
            if (asked, name) in replies
        ]
        for task, asked in source.items()
    }
    pending = sum((t, name) not in replies for t, names in manifest.items.items() for name in names)
    asked_of = {task: set(manifest.items[asked]) for task, asked in source.items()}
    labelled = (r for r in replies.values() if r.task in ("top3", "segment") and not r.error)
    dropped = Counter(each for r in labelled for each in parsers.unread_labels(r.response_text))
    return Entry(manifest.model, folder, rows, asked_of, pending, manifest, dropped)


def _read_files(folder: Path, release: Release) -> Entry:
    """Labels are parsed out of raw replies, as the toolkit's postprocessing step would."""
    found = {t: read_rows(folder / f) for t, f in FILE_OF.items() if (folder / f).is_file()}
    raw = [
        (task, row)
        for task, rows in found.items()
        for row in rows
        if task in ("top3", "segment") and raw_text(row) and not has_failed(row)
        if not row.keys() & ANSWER_KEYS[task]
    ]
    for task, row in raw:
        row |= _labels(task, raw_text(row))
    dropped = Counter(each for _, row in raw for each in parsers.unread_labels(raw_text(row)))
    everything = {task: set(known_ids(release, task).values()) for task in found}
    return Entry(folder.resolve().name, folder, found, everything, dropped=dropped, n_raw=len(raw))


def _labels(task: Task, text: str) -> Row:
    parse = parsers.parse_top3 if task == "top3" else parsers.parse_segment
    return {ANSWER_KEYS[task][0]: parse(text)}


def _row(task: Task, reply: SavedReply, protocol: str, release: Release) -> Row:
    row: Row = {ID_KEYS[task][0]: reply.id}
    text = reply.response_text
    if task == "direct":
        pairs = release.triplets[reply.id.rpartition("_pair_")[0]].pairs
        row["audio_a_id"], row["audio_b_id"] = pairs[reply.id]
    if reply.error:
        return row | {"error": reply.error}
    if task in ("top3", "segment"):
        return row | _labels(task, text)
    if task == "score":
        return row | {"quality_score_0_5": parsers.parse_score(text, protocol)}
    if task == "direct":
        return row | {"winner": parsers.parse_winner(text)}
    if protocol == "simple":
        row |= {"parsed": json.loads(from_prose(text).to_reply()), "parsed_by": _SPLIT_BY}
    return row | {"response_text": text}
