"""The files of an assignment that have no review yet. They wait in the data folder, so a restart
loses none, and one that fails stays with its cause until the teacher removes it."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from pydantic import BaseModel, ConfigDict

from coach.audio.take import Take
from coach.errors import CoachError
from coach.practice.classroom.folder import load_file
from coach.storage import data_folder, write_whole

Source = bytes | Path  # what was dropped on the page, or a file in a folder that was named
_NOT_STORED = "It was not stored whole, so add it again."


class Waiting(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    file: str
    student: str
    number: int = 0  # in the order of arrival
    path: str = ""  # percent-encoded, since it need not be text; empty if the inbox has the bytes
    error: str = ""


def waiting_id(file: str, source: Source) -> str:
    """The same for a file that is handed in twice."""
    digest = hashlib.sha256(file.encode(errors="replace") + b"\0")
    digest.update(source if isinstance(source, bytes) else os.fsencode(source.absolute()))
    return digest.hexdigest()[:16]


def _root() -> Path:
    return data_folder() / "class-inbox"


@dataclass(frozen=True)
class Inbox:
    """It has no lock of its own."""

    folder: Path

    @classmethod
    def of(cls, assignment: str) -> "Inbox":
        # An imported assignment's id may be any text.
        return cls(_root() / hashlib.sha256(assignment.encode(errors="replace")).hexdigest()[:16])

    @classmethod
    def every(cls) -> set["Inbox"]:
        return set(map(cls, _root().glob("*/")))

    def files(self) -> list[Waiting]:
        found = []
        for record in self.folder.glob("*.json"):
            try:
                each = Waiting.model_validate_json(record.read_bytes())
            except (OSError, ValueError):  # the sound beside it can still be reviewed
                each = Waiting(id="", file="a file whose name is lost", student="Unknown")
            found.append(each.model_copy(update={"id": record.stem}))
        return sorted(found, key=lambda each: (each.number, each.id))

    def add(self, files: Sequence[tuple[str, str, Source]]) -> None:
        """Each file's name, student and source. All are listed before any sound is written, so
        that after a crash or on a full disk none is missing unseen."""
        first = 1 + max((each.number for each in self.files()), default=0)
        sounds = {}
        with self._explained():
            for folder in (self.folder.parent, self.folder):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            for number, (file, student, source) in enumerate(files, first):
                key, path = waiting_id(file, source), ""
                if isinstance(source, bytes):
                    sounds[key] = source
                else:
                    path = quote(os.fsencode(source.absolute()))
                self._put(Waiting(id=key, file=file, student=student, number=number, path=path))
            for key, sound in sounds.items():
                write_whole(self.folder / key, sound, private=True)

    def loader(self, waiting: Waiting) -> Callable[[], Take]:
        """It can be pickled."""
        if waiting.path:
            return partial(load_file, Path(os.fsdecode(unquote_to_bytes(waiting.path))))
        if not (self.folder / waiting.id).exists():
            raise CoachError(_NOT_STORED)
        return partial(load_file, self.folder / waiting.id)

    def mark(self, waiting: Waiting, error: str) -> None:
        """As failed, or with no error as waiting again."""
        with self._explained():
            if self._record(waiting).exists():
                self._put(waiting.model_copy(update={"error": error}))

    def remove(self, waiting: Waiting) -> None:
        """A file in the teacher's own folder is never touched."""
        with self._explained():
            (self.folder / waiting.id).unlink(missing_ok=True)
            self._record(waiting).unlink(missing_ok=True)
            if not any(self.folder.glob("*.json")):
                self._clear()

    def take_out(self) -> dict[str, bytes]:
        """Deletes it. What is returned is the only copy."""
        with self._explained():
            held = {each.name: each.read_bytes() for each in self.folder.glob("*")}
            self._clear()
        return held

    def put_back(self, held: dict[str, bytes]) -> None:
        with self._explained():
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            for name in sorted(held, key=len):  # a sound before its record
                write_whole(self.folder / name, held[name], private=True)

    def _record(self, waiting: Waiting) -> Path:
        return self.folder / f"{waiting.id}.json"

    def _put(self, waiting: Waiting) -> None:
        write_whole(self._record(waiting), waiting.model_dump_json().encode(), private=True)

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
