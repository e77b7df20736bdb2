"""A run on disk: its settings, and a log to which each reply is added as it arrives."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError, model_validator

from benchmark_bridge.predictions import Task
from benchmark_bridge.runs.needed_calls import Item
from benchmark_bridge.tables import Row, read_rows, read_text, to_lines
from coach.errors import CoachError
from coach.storage import data_folder, write_whole, writing

_MANIFEST = "run.json"  # a stored name, which released runs use
_REPLIES = "replies.jsonl"  # likewise
_BROKE_DOWN_IN_0_1 = re.compile(
    r"did not (?:answer|finish) within|failed while answering|service broke down|a garbled reply"
)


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
    broke_down: bool = False  # as in a timeout or an HTTP 500: no reply, so the item is still to do


class SavedReply(Outcome):
    task: Task
    id: str

    @model_validator(mode="after")
    def _from_version_0_1(self) -> Self:
        if "broke_down" not in self.model_fields_set:
            self.broke_down = bool(_BROKE_DOWN_IN_0_1.search(self.error or ""))
        return self


def changed_settings(old: Row, new: Row) -> list[str]:
    """A longer timeout changes no reply, and is the cure for a call that timed out."""
    return [key for key in old | new if old.get(key) != new.get(key) and key != "timeout_s"]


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
    with writing(path):
        lock.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(lock, timeout=0):
                yield
        except Timeout:
            raise CoachError(f"Another command is at work in {path}.") from None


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

    def _calls(self) -> list[SavedReply]:
        try:
            return [SavedReply.model_validate(row) for row in read_log(self.log)]
        except ValidationError:
            raise CoachError(f"{self.log} has a row that is not a saved reply.") from None

    def replies(self) -> dict[tuple[Task, str], SavedReply]:
        saved = [call for call in self._calls() if not call.broke_down]
        return {(reply.task, reply.id): reply for reply in reversed(saved)}  # the first counts

    def breakdowns(self) -> Counter[tuple[Task, str]]:
        return Counter((call.task, call.id) for call in self._calls() if call.broke_down)

    def todo(self, items: list[Item]) -> list[Item]:
        """Those that broke down come last, so that one which always does holds no others up."""
        done, breakdowns = self.replies(), self.breakdowns()
        left = [item for item in items if (item.task, item.id) not in done]
        return sorted(left, key=lambda item: breakdowns[item.task, item.id])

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
        changed = changed_settings(old.settings, wanted.settings)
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
