"""A take on its way from a student's link, in pieces that may be sent again. Each piece goes to
the disk, so a dropped connection or a restart costs only that one."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from coach.practice.classroom.folder import MAX_FILES
from coach.practice.classroom.gathering import is_document
from coach.practice.classroom.links import CLOSED, Holder, RefusedError
from coach.practice.journal.inbox import PART, Inbox

MAX_TAKE_MB = 200  # heuristic: three minutes of a phone's video, or half an hour of WAV
MAX_TAKES = 10  # heuristic: for each link
MAX_WAITING_MB = 10_000  # heuristic: for each assignment, with what is still arriving
_KEPT_FREE_MB = 500  # heuristic: of the disk, so that the journal can still be written
_MAX_UNFINISHED = 2  # heuristic: for each link
_UNFINISHED_S = 24 * 60 * 60  # heuristic: by then it has been given up
_MAX_NAME_CHARS = 80  # heuristic
_FULL = "Your teacher's computer has no room for this. Keep it, and tell your teacher."


def _digest(*words: object) -> str:
    return hashlib.sha256(repr(words).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Upload:
    """It has no lock of its own."""

    holder: Holder
    inbox: Inbox
    key: str  # that the student's browser chose
    name: str
    size_bytes: int

    @property
    def id(self) -> str:
        return _digest(self.holder.sender, self.key, self.size_bytes)

    @property
    def file(self) -> str:
        """No two are alike, even if two students hand in the same file."""
        whose, own = (
            "".join(c if c.isprintable() and c not in "/\\" else " " for c in each).strip()
            for each in (self.holder.name, self.name[-_MAX_NAME_CHARS:])
        )
        return f"{whose}/{self.id[:6]}/{own or 'take'}"

    @property
    def part(self) -> Path:
        return self.inbox.folder / f"{_digest(self.holder.sender)}-{self.id}{PART}"

    @property
    def held_bytes(self) -> int:
        return _size_bytes(self.part)

    def is_in(self) -> bool:
        return self.id in self._arrivals()

    def check(self) -> None:
        """Refuses what no piece could change, before the first is sent."""
        if not self.holder.who:
            raise RefusedError("Type your name first.")
        if not self.holder.is_open:
            raise RefusedError(CLOSED)
        if is_document(self.name) or not self.size_bytes:
            raise RefusedError("That file is not a recording. Choose a sound or a video.", 415)
        if self.size_bytes > MAX_TAKE_MB * 2**20:
            raise RefusedError(
                f"That file is over the limit of {MAX_TAKE_MB} MB. Record here instead.", 413
            )

    def check_count(self) -> None:
        senders = list(self._arrivals().values())
        if senders.count(self.holder.sender) >= MAX_TAKES:
            raise RefusedError(f"You have handed in {MAX_TAKES} takes, which is the limit.")
        if len(senders) >= MAX_FILES:
            raise RefusedError("This assignment has all the takes it can hold. Tell your teacher.")

    def add(self, at: int, piece: bytes) -> None:
        """A piece that is repeated or out of turn changes nothing."""
        self.inbox.make()
        if not (held_bytes := self.held_bytes):
            self.check_count()
            self._drop_unfinished()
        due_bytes = self.size_bytes - held_bytes
        waiting_bytes = sum(map(_size_bytes, self.inbox.folder.glob("*")))
        free_bytes = shutil.disk_usage(self.inbox.folder).free - _KEPT_FREE_MB * 2**20
        if due_bytes > min(free_bytes, MAX_WAITING_MB * 2**20 - waiting_bytes):
            raise RefusedError(_FULL, 507)
        if len(piece) > self.size_bytes - at:
            raise RefusedError("More was sent than was announced.", 413)
        if piece and at == held_bytes:
            with open(self.part, "ab", opener=partial(os.open, mode=0o600)) as file:
                file.write(piece)
                file.flush()
                os.fsync(file.fileno())

    def _arrivals(self) -> dict[str, str]:
        """Each one's sender. The inbox is read first, since a take leaves it last."""
        waiting = {each.id: each.sender for each in self.inbox.files()}
        return waiting | {
            e.sheet.arrival or e.take: e.sheet.sender for e in self.holder.book.filed()
        }

    def _drop_unfinished(self) -> None:
        """The student's browser still has them."""
        with suppress(FileNotFoundError):
            parts = {each: each.stat().st_mtime for each in self.inbox.folder.glob(f"*{PART}")}
            own = [e for e in parts if e.name.startswith(_digest(self.holder.sender))]
            spare = sorted(own, key=parts.__getitem__, reverse=True)[_MAX_UNFINISHED - 1 :]
            for each in parts:
                if each in spare or time.time() - parts[each] > _UNFINISHED_S:
                    each.unlink()


def _size_bytes(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
