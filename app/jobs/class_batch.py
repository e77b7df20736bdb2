"""An assignment's takes on their way from its inbox into the journal. Every page shares this work,
and it goes on when they are closed."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from app.jobs.class_reviews import WORKERS, Scheme
from app.jobs.work import Work
from app.jobs.workers import STOPPED
from coach import CoachError
from coach.audio.decoding import decode_take
from coach.practice.classroom.book import Book, Marked
from coach.practice.classroom.folder import check_count, load_file
from coach.practice.classroom.gathering import Named, check_room
from coach.practice.classroom.matching import placed
from coach.practice.classroom.platforms import Origin, origins
from coach.practice.classroom.table import Row
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.inbox import Inbox, Waiting, waiting_id

NOT_YET = "It has not been reviewed yet."
STOPPED_BY_HER = "You stopped its review."
_NOT_STORED = "It was not stored whole, so add it again."


class Again(NamedTuple):
    """A take of the journal that is being measured again."""

    wanted: object
    work: Work[None]


@dataclass
class Batch:
    inbox: Inbox
    jobs: list[Work[None]] = field(default_factory=list)  # since the bar was last full
    n_changes: int = 0  # so that a page can tell when to draw itself again
    lock: threading.RLock = field(default_factory=threading.RLock)  # the inbox's
    _new: dict[str, Work[None]] = field(default_factory=dict)  # by file of the inbox
    _again: dict[str, Again] = field(default_factory=dict)  # by take

    @property
    def n_done(self) -> int:
        return sum(work.done for work in self.jobs)

    @property
    def busy(self) -> bool:
        return self.n_done < len(self.jobs)

    def files(self) -> list[Waiting]:
        """The inbox's, with any error that a full disk kept out of it."""
        errors = {key: work.error for key, work in self._new.copy().items() if work.error}
        return [
            each.model_copy(update={"error": _worded(errors.get(each.id, each.error))})
            for each in self.inbox.files()
        ]

    def failed(self) -> list[Waiting]:
        return [each for each in self.files() if each.error]

    def rows(self) -> list[Row]:
        """One for each file that has no review."""
        return [Row(each.student, each.file, error=each.error or NOT_YET) for each in self.files()]

    def why_unmeasured(self, row: Row) -> str:
        """Why a take cannot be measured again. Empty if it still may be."""
        again = self._again.get(row.entry_id)
        return (again.work.error or "") if again and again.work.error != STOPPED else ""

    def add(self, book: Book, files: Sequence[Named]) -> None:
        """They are on the disk when this returns, and `advance` reviews them."""
        with self.lock:
            here = {each.id for each in self.files() if not each.error}
            done = {each.sheet.arrival for each in book.filed()}
            title, listed = book.assignment.name, [e.listed for e in book.listed().students]
            found = origins([file for file, _ in files], title, book.journal.singers(), listed)
            # A file in her own folder may have changed since it was reviewed.
            new = {
                key: (origin, source)
                for origin, (file, source) in zip(found, files, strict=True)
                if (key := waiting_id(file, source)) not in here
                and (key not in done or isinstance(source, Path))
            }
            check_count(len(new) + len(here))
            check_room(
                [(origin.file, source) for origin, source in new.values()], self.inbox.folder
            )
            names = self.names_for(book, [origin for origin, _ in new.values()], but=[*new])
            self._new = {key: work for key, work in self._new.items() if key not in new}
            self.inbox.add(
                [
                    (Waiting(id=key, file=origin.file, student=name, sender=origin.sender), source)
                    for name, (key, (origin, source)) in zip(names, new.items(), strict=True)
                ]
            )

    def names_for(self, book: Book, new: Sequence[Origin], but: Sequence[str] = ()) -> list[str]:
        """`but` has the ids of waiting files that these replace."""
        waiting = [(each.sender, each.student) for each in self.files() if each.id not in but]
        held = [(each.sheet.sender, each.student) for each in book.filed()]
        return placed(new, book.listed().students, held + waiting, [DEFAULT_SINGER])

    def review_waiting(self, book: Book, scheme: Scheme, setup_id: str) -> None:
        """Starts on each file that waits, also since before a restart."""
        with self.lock:
            for each in self.inbox.files():
                if not each.error and each.id not in self._new:
                    self._review(book, scheme, setup_id, each)

    def advance(self, book: Book, scheme: Scheme, setup_id: str) -> list[Row]:
        """Starts on what waits, and on each take that is out of date, once for each change. Gives
        those takes."""
        with self.lock:
            self.review_waiting(book, scheme, setup_id)
            finished = {k for k, (_, work) in self._again.items() if work.done and not work.error}
            for row in (stale := book.stale(setup_id)):
                wanted, last = (setup_id, row.edits.is_this_song), self._again.get(row.entry_id)
                if last and last.wanted == wanted and row.entry_id not in finished:
                    continue
                if last:
                    last.work.cancel()
                    self.jobs = [work for work in self.jobs if work is not last.work]
                own = scheme.vouched() if row.edits.is_this_song else scheme
                revise = partial(book.revise, row, setup_id=setup_id)
                work = self._start(own, partial(_from_journal, book, own, row), revise)
                self._again[row.entry_id] = Again(wanted, work)
            return stale

    def cancel(self) -> None:
        for work in reversed(self.jobs):
            work.cancel()

    def retry(self, files: Sequence[Waiting]) -> None:
        with self.lock:
            for each in self._still_failed(files):
                self.inbox.change(each, error="")
                self._new.pop(each.id, None)

    def remove(self, files: Sequence[Waiting]) -> None:
        with self.lock:
            for each in self._still_failed(files):
                self.inbox.remove(each)
                self._new.pop(each.id, None)

    def measure_again(self) -> None:
        with self.lock:
            self._again = {key: each for key, each in self._again.items() if not each.work.done}

    def take_out(self) -> dict[str, bytes]:
        """Ends the work, and deletes the inbox. What is returned is the only copy."""
        with self.lock:
            held, self._new, self._again = self.inbox.take_out(), {}, {}
            self.cancel()
            return held

    def put_back(self, held: dict[str, bytes]) -> None:
        with self.lock:
            self.inbox.put_back(held)

    def _still_failed(self, files: Sequence[Waiting]) -> list[Waiting]:
        """A second click, or another page, may have dealt with them."""
        ids = {each.id for each in files}
        return [each for each in self.failed() if each.id in ids]

    def _review(self, book: Book, scheme: Scheme, setup_id: str, waiting: Waiting) -> None:
        def job() -> Callable[[], Marked]:
            if not ((path := self.inbox.path_of(waiting)).exists() or waiting.path):
                raise CoachError(_NOT_STORED)
            own = scheme.following(waiting.in_step_with)
            return partial(own.mark, partial(load_file, path), waiting.file)

        def keep(marked: Marked) -> None:
            with self.lock:
                # It may have been given another name meanwhile.
                book.keep(self.inbox.latest(waiting) or waiting, marked, setup_id)
                self.inbox.remove(waiting)
                self._new.pop(waiting.id, None)

        def note_failure(_: object) -> None:
            with self.lock, suppress(CoachError):
                if self._new.get(waiting.id) is work:
                    self.inbox.change(waiting, error=work.error or STOPPED)

        work = self._new[waiting.id] = self._start(scheme, job, keep)
        work.future.add_done_callback(note_failure)

    def _start(
        self, scheme: Scheme, job: Callable[[], Callable[[], Marked]], use: Callable[[Marked], None]
    ) -> Work[None]:
        earlier = self.jobs if self.busy else []
        self.jobs = [*earlier, work := scheme.start(job, use)]
        work.future.add_done_callback(self._ended)
        return work

    def _ended(self, _: object) -> None:
        self.n_changes += 1
        if not self.busy:
            WORKERS.rest()


class Batches:
    def __init__(self) -> None:
        self._by_inbox: dict[Inbox, Batch] = {}

    def of(self, inbox: Inbox) -> Batch:
        return self._by_inbox.setdefault(inbox, Batch(inbox))


def _worded(error: str) -> str:
    return STOPPED_BY_HER if error == STOPPED else error


def _from_journal(book: Book, scheme: Scheme, row: Row) -> Callable[[], Marked]:
    load = partial(decode_take, book.journal.sound(row.entry_id)[1], row.file)
    return partial(scheme.following(row.sheet.in_step_with).mark, load, row.file)
