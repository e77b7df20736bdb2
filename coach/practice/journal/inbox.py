"""The files of an assignment that have no review yet. They wait in the data folder, so a restart
loses none, and one that fails stays with its cause until the teacher removes it."""

import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from coach.errors import CoachError
from coach.storage import data_folder, write_whole

PART = ".part"  # ends the name of a hand-in that is still arriving
_APART_S = 0.001  # between files that come together, so that they keep their order


class Packed(NamedTuple):
    """A file in a zip. `read` raises a `CoachError` if it cannot be unpacked."""

    checksum: str
    size_bytes: int
    read: Callable[[], bytes]


Source = bytes | Path | Packed  # dropped on the page, in a folder that was named, or in a zip


class Waiting(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str = Field(pattern="^[0-9a-f]{16}$")
    file: str
    student: str
    sender: str = ""  # the same for one person's files, where that is known
    arrived_s: FiniteFloat = 0.0  # as `time.time`
    in_step_with: str = ""  # the id of the music, if a student's page played it
    path: str = ""  # percent-encoded, since it need not be text; empty if the inbox has the bytes
    error: str = ""


def waiting_id(file: str, source: Source) -> str:
    """The same for a file that is handed in twice."""
    digest = hashlib.sha256(file.encode(errors="replace") + b"\0")
    if isinstance(source, Packed):
        digest.update(source.checksum.encode())
    else:
        digest.update(source if isinstance(source, bytes) else os.fsencode(source.absolute()))
    return digest.hexdigest()[:16]


def _root(home: Path | None = None) -> Path:
    return (home or data_folder()) / "class-inbox"


@dataclass(frozen=True)
class Inbox:
    """It has no lock of its own."""

    folder: Path

    @classmethod
    def of(cls, assignment: str, home: Path | None = None) -> "Inbox":
        # An imported assignment's id may be any text.
        name = hashlib.sha256(assignment.encode(errors="replace")).hexdigest()[:16]
        return cls(_root(home) / name)

    @classmethod
    def every(cls) -> set["Inbox"]:
        return set(map(cls, _root().glob("*/")))

    def files(self) -> list[Waiting]:
        found = []
        for record in self.folder.glob("[0-9a-f]" * 16 + ".json"):
            try:
                each = Waiting.model_validate_json(record.read_bytes())
            except FileNotFoundError:  # its review is just done
                continue
            except (OSError, ValueError):  # the sound beside it can still be reviewed
                each = Waiting(id=record.stem, file="a file whose name is lost", student="Unknown")
            found.append(each.model_copy(update={"id": record.stem}))
        return sorted(found, key=lambda each: (each.arrived_s, each.id))

    def add(self, files: Sequence[tuple[Waiting, Source]]) -> None:
        """All are listed before any sound is written, so that after a crash or on a full disk
        none is missing unseen."""
        now_s = time.time()
        for place, (waiting, source) in enumerate(files, -len(files)):
            path = quote(os.fsencode(source.absolute())) if isinstance(source, Path) else ""
            self.put(
                waiting.model_copy(update={"arrived_s": now_s + place * _APART_S, "path": path})
            )
        for waiting, source in files:
            if isinstance(source, Packed):
                try:
                    source = source.read()
                except CoachError as error:
                    self.change(waiting, error=str(error))
            if isinstance(source, bytes):
                with self._explained():
                    write_whole(self.folder / waiting.id, source, private=True)

    def put(self, waiting: Waiting, sound: bytes | Path | None = None) -> None:
        """A sound that is a file is moved in. Both are on the disk when this returns."""
        with self._explained():
            self.make()
            if isinstance(sound, Path):
                sound.replace(self.folder / waiting.id)
            elif sound:
                write_whole(self.folder / waiting.id, sound, private=True)
            write_whole(self._record(waiting), waiting.model_dump_json().encode(), private=True)
            if sound and os.name == "posix":  # or else a power cut could undo the new names
                for folder in (self.folder, self.folder.parent):
                    handle = os.open(folder, os.O_RDONLY)
                    try:
                        os.fsync(handle)
                    finally:
                        os.close(handle)

    def make(self) -> None:
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(0o700, parents=True, exist_ok=True)

    def path_of(self, waiting: Waiting) -> Path:
        if waiting.path:
            return Path(os.fsdecode(unquote_to_bytes(waiting.path)))
        return self.folder / waiting.id

    def latest(self, waiting: Waiting) -> Waiting | None:
        """As it is stored now."""
        with suppress(OSError, ValueError):
            return Waiting.model_validate_json(self._record(waiting).read_bytes())
        return waiting if self._record(waiting).exists() else None

    def change(self, waiting: Waiting, **changes: str) -> None:
        """Unless it has gone. With an `error` it has failed, and with none it waits again."""
        if stored := self.latest(waiting):
            self.put(stored.model_copy(update=changes))

    def remove(self, waiting: Waiting) -> None:
        """A file in the teacher's own folder is never touched."""
        with self._explained():
            (self.folder / waiting.id).unlink(missing_ok=True)
            self._record(waiting).unlink(missing_ok=True)
            if not any(each.suffix in (".json", PART) for each in self.folder.glob("*")):
                self._clear()

    def take_out(self) -> dict[str, bytes]:
        """Deletes it. What is returned is the only copy."""
        with self._explained():
            whole = (each for each in self.folder.glob("*") if each.suffix != PART)
            held = {each.name: each.read_bytes() for each in whole}
            self._clear()
        return held

    def put_back(self, held: dict[str, bytes]) -> None:
        with self._explained():
            self.make()
            for name in sorted(held, key=len):  # a sound before its record
                write_whole(self.folder / name, held[name], private=True)

    def _record(self, waiting: Waiting) -> Path:
        return self.folder / f"{waiting.id}.json"

    def _clear(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CoachError(
                f"The class's files could not be stored in {self.folder.parent}: {error.strerror}."
            ) from None
