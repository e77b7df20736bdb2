"""Writes an entry as the files that the official toolkit takes, and checks them as it would."""

import json
from hashlib import sha256
from pathlib import Path

from benchmark_bridge.leaderboard import METRICS
from benchmark_bridge.predictions import FILE_OF, TASKS, known_ids, read_answers
from benchmark_bridge.release import DATASET_VERSION, METADATA, Release
from benchmark_bridge.runs import shortfalls
from benchmark_bridge.runs.entry import Entry
from benchmark_bridge.runs.folder import RunFolder
from benchmark_bridge.runs.scoring import Score
from benchmark_bridge.tables import read_rows, to_lines
from coach.errors import CoachError
from coach.storage import write_whole
from coach.textfiles import to_csv

CSV_FILE = "leaderboard_row.csv"  # the unverified row
_RECEIPT = "provenance.json"  # with a checksum of each file that is ours to replace


def export(entry: Entry, result: Score, release: Release, out: Path) -> list[str]:
    """Returns what keeps the files from being a complete submission."""
    try:
        files = _files(entry, result, release, out)
        _refuse_to_lose(out, files)
        for name, content in files.items():
            if content is None:
                (out / name).unlink(missing_ok=True)
            else:
                write_whole(out / name, content)
        write_whole(out / _RECEIPT, _receipt(entry, files))
    except (OSError, ValueError) as error:
        raise CoachError(f"{out} could not be written: {error}") from None
    unlike = [f"Not comparable: {what}." for what in shortfalls.in_the_method(entry)]
    return problems(out, release, entry.pending) + unlike


def _files(entry: Entry, result: Score, release: Release, out: Path) -> dict[str, bytes | None]:
    """By name. None for a task that was not run, whose earlier file must go."""
    files: dict[str, bytes | None] = {CSV_FILE: _csv_row(entry, result, release)}
    if entry.manifest or out.resolve() != entry.folder.resolve():
        files |= {
            n: to_lines(entry.rows[t]) if t in entry.rows else None for t, n in FILE_OF.items()
        }
    if entry.manifest:
        replies = RunFolder(entry.folder).replies().values()
        files["raw_replies.jsonl"] = to_lines(each.model_dump() for each in replies)
    return files


def _refuse_to_lose(out: Path, files: dict[str, bytes | None]) -> None:
    written, foreign = {}, []
    if (out / _RECEIPT).exists():
        try:
            receipt = json.loads((out / _RECEIPT).read_bytes())
            written, _ = dict(receipt.get("sha256", {})), receipt["departures"]
        except (AttributeError, KeyError, TypeError, ValueError):
            foreign.append(_RECEIPT)
    for name, content in files.items():
        old = (out / name).read_bytes() if (out / name).exists() else b""
        if old and old != content and sha256(old).hexdigest() != written.get(name):
            foreign.append(name)
    if foreign:
        raise CoachError(
            f"{out} holds files that we did not write, or that have been changed since: "
            f"{', '.join(foreign)}. Choose another --out, or delete them."
        )


def _receipt(entry: Entry, files: dict[str, bytes | None]) -> bytes:
    settings = entry.manifest.settings if entry.manifest else {}
    receipt = {
        "policy": "strict_all_attempts",
        "settings": {key: value for key, value in settings.items() if key != "base_url"},
        "calls_without_a_reply": RunFolder(entry.folder).breakdowns().total(),
        "departures": shortfalls.in_the_method(entry),
        "sha256": {name: sha256(each).hexdigest() for name, each in files.items() if each},
    }
    return json.dumps(receipt, indent=1).encode()


def _csv_row(entry: Entry, result: Score, release: Release) -> bytes:
    # A row is made to stand beside published ones, where an unvalidated figure may not.
    figures = {name: result.figures[name] for name in METRICS}
    by_category = result.by_category
    row = {
        "model": entry.name,
        "protocol": entry.manifest.protocol if entry.manifest else "N/A",
        "access": entry.manifest.access if entry.manifest else "N/A",
        "status": "unverified",
        "comparable": str(result.comparable).lower(),
        "dataset_version": DATASET_VERSION if release.canonical else "custom",
        **{n: "N/A" if f.value is None or f.unvalidated else f.value for n, f in figures.items()},
        "by_category": by_category.own if by_category else "N/A",
        "by_category_not_listening": by_category.other_reviews if by_category else "N/A",
        "judge": (result.judge or "N/A").partition(" at ")[0],
        "notes": " ".join(result.notes),
    }
    return to_csv([list(row), list(row.values())])


def problems(folder: Path, release: Release, pending: int) -> list[str]:
    """Reads the files back. Raises `RejectedError` for one that the scorer would refuse."""
    rows = {t: read_rows(folder / FILE_OF[t]) for t in TASKS if (folder / FILE_OF[t]).is_file()}
    found = []
    if not release.canonical:
        found.append(
            "The annotations fail the pinned hashes, so the toolkit's --require-canonical refuses "
            "them."
        )
    if pending:
        found.append(f"{pending} calls are pending. Repeat the `bench run` command to make them.")
    if not all((release.root / name).is_file() for name in METADATA):
        found.append(f"The toolkit needs {' and '.join(METADATA)}, which {release.root} lacks.")
    found += [
        f"There is no {name}: that task was not run, or had no audio."
        for task, name in FILE_OF.items()
        if task not in rows and known_ids(release, task)
    ]
    if any("parsed" in row for row in rows.get("claims", [])):
        found.append(
            f"{FILE_OF['claims']} holds prose, with its claims under `parsed`. Give the toolkit's "
            "prepare-claims the parser stored_parsed, and say who split the prose."
        )
    return found + shortfalls.in_the_files(rows, read_answers(release, rows), release)
