"""A run on disk: its settings, and a log to which each reply is added as it arrives."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from benchmark_bridge.predictions import Task
from benchmark_bridge.runs.plan import Item
from benchmark_bridge.tables import Row, read_rows, read_text, to_lines
from coach.errors import CoachError
from coach.storage import data_folder, write_whole

_MANIFEST = "run.json"  # a stored name, which released runs use
_REPLIES = "replies.jsonl"  # likewise


class Manifest(BaseModel):
    format: Literal[1] = 1
    model: str
    protocol: Literal["main", "simple"]
    access: str
    release: str  # where it was last read from
    settings: Row  # all that could change a reply
    items: dict[Task, list[str]]  # the calls planned
    audio_sha256: dict[str, str]
    scored_as: str | None = None  # whose scorecard it belongs on


class Outcome(BaseModel):
    response_text: str = ""
    error: str | None = None
    cost_usd: float | None = None


class SavedReply(Outcome):
    task: Task
    id: str


def runs_folder() -> Path:
    return data_folder() / "runs"


def default_folder(model_id: str) -> Path:
    return runs_folder() / re.sub(r"[^\w.-]+", "-", model_id).strip(".-")[-80:]


def read_log(path: Path) -> list[Row]:
    """Without a last line that a kill cut short."""
    data = path.read_bytes() if path.exists() else b""
    if data.endswith(b"\n"):
        return read_rows(path)
    try:
        return [json.loads(line) for line in data.split(b"\n")[:-1] if line.strip()]
    except ValueError:
        return read_rows(path)  # names the damaged line


def append(path: Path, row: Row) -> None:
    with path.open("a+b") as log:
        log.seek(max(log.seek(0, os.SEEK_END) - 1, 0))
        if log.read(1) not in (b"", b"\n"):
            log.seek(0)
            log.truncate(log.read().rfind(b"\n") + 1)
        log.write(to_lines([row]))
        log.flush()
        os.fsync(log.fileno())


@contextmanager
def held(path: Path, lock: Path) -> Iterator[None]:
    """Two runs in one place would each pay for the same calls."""
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock, timeout=0):
            yield
    except Timeout:
        raise CoachError(f"Another command is at work in {path}.") from None
    except OSError as error:
        raise CoachError(f"{path} could not be written: {error.strerror}.") from None


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.log = path / _REPLIES

    @property
    def exists(self) -> bool:
        return (self.path / _MANIFEST).is_file()

    def held(self) -> AbstractContextManager[None]:
        return held(self.path, self.path / ".lock")

    def manifest(self) -> Manifest:
        if not self.exists:
            raise CoachError(f"There is no run in {self.path}. Make one with `bench run`.")
        try:
            return Manifest.model_validate_json(read_text(self.path / _MANIFEST))
        except ValidationError:
            raise CoachError(
                f"{self.path / _MANIFEST} is damaged, or is from a newer Vocal Coach."
            ) from None

    def replies(self) -> dict[tuple[Task, str], SavedReply]:
        try:
            saved = [SavedReply.model_validate(row) for row in read_log(self.log)]
        except ValidationError:
            raise CoachError(f"{self.log} has a row that is not a saved reply.") from None
        return {(reply.task, reply.id): reply for reply in reversed(saved)}  # the first counts

    def joined(self, wanted: Manifest) -> Manifest:
        """A run may gain items, but nothing that could change a saved reply."""
        if not self.exists or not (replies := self.replies()):
            if not self.exists and self.log.exists():
                raise CoachError(
                    f"{self.path} has replies but no {_MANIFEST}. Choose another --out."
                )
            if self.exists:
                self.manifest()  # refuses another program's file of that name
            return wanted
        old = self.manifest()
        changed = [
            k
            for k in old.settings | wanted.settings
            if old.settings.get(k) != wanted.settings.get(k)
        ]
        changed += [
            f"the audio of {name}"
            for name, digest in old.audio_sha256.items()
            if wanted.audio_sha256.get(name, digest) != digest
        ][:3]
        if changed:
            raise CoachError(
                f"{self.path} holds {len(replies)} replies made under other settings "
                f"({', '.join(changed)}). Restore them, or start a new run with another --out."
            )
        items = {
            task: list(dict.fromkeys(old.items.get(task, []) + wanted.items.get(task, [])))
            for task in old.items | wanted.items
        }
        digests = old.audio_sha256 | wanted.audio_sha256
        return wanted.model_copy(update={"items": items, "audio_sha256": digests})

    def save(self, manifest: Manifest) -> None:
        write_whole(self.path / _MANIFEST, manifest.model_dump_json(indent=1).encode())

    def add(self, item: Item, outcome: Outcome) -> None:
        append(self.log, {"task": item.task, "id": item.id} | outcome.model_dump())
