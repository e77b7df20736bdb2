"""A system's entry: official prediction rows, from one of our runs or from a folder of them."""

from dataclasses import dataclass
from pathlib import Path

from benchmark_bridge import parsers
from benchmark_bridge.claimset import from_prose
from benchmark_bridge.predictions import FILE_OF, ID_KEYS, Task, known_ids
from benchmark_bridge.release import Release
from benchmark_bridge.runs.folder import Manifest, RunFolder, SavedReply, default_folder
from benchmark_bridge.tables import Row, read_rows
from coach.errors import CoachError


@dataclass(frozen=True)
class Entry:
    name: str
    folder: Path
    rows: dict[Task, list[Row]]
    asked: dict[Task, set[str]]  # what stays in each denominator
    pending: int = 0
    manifest: Manifest | None = None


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
        found = {t: read_rows(folder / f) for t, f in FILE_OF.items() if (folder / f).is_file()}
        everything = {task: set(known_ids(release, task).values()) for task in found}
        return Entry(folder.resolve().name, folder, found, everything)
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
    return Entry(manifest.model, folder, rows, asked_of, pending, manifest)


def _row(task: Task, reply: SavedReply, protocol: str, release: Release) -> Row:
    row: Row = {ID_KEYS[task][0]: reply.id}
    text = reply.response_text
    if task == "direct":
        pairs = release.triplets[reply.id.rpartition("_pair_")[0]].pairs
        row["audio_a_id"], row["audio_b_id"] = pairs[reply.id]
    if reply.error:
        return row | {"error": reply.error}
    if task == "top3":
        return row | {"top3_issues": parsers.parse_top3(text)}
    if task == "score":
        return row | {"quality_score_0_5": parsers.parse_score(text, protocol)}
    if task == "segment":
        return row | {"category": parsers.parse_segment(text)}
    if task == "direct":
        return row | {"winner": parsers.parse_winner(text)}
    return row | {"response_text": from_prose(text).to_reply() if protocol == "simple" else text}
