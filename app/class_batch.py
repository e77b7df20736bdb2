"""An assignment's takes on their way into the journal. The work goes on if the page is closed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from app.marking import WORKERS, Scheme
from app.work import Work
from coach.audio.decoding import decode_take
from coach.audio.take import Take
from coach.practice.classroom.book import Book, Marked
from coach.practice.classroom.folder import check_count
from coach.practice.classroom.names import student_names
from coach.practice.classroom.table import Row

Load = Callable[[], Take]


class Job(NamedTuple):
    file: str
    work: Work[None]


@dataclass
class Batch:
    jobs: list[Job] = field(default_factory=list)  # since the bar was last full
    failures: list[Job] = field(default_factory=list)  # before that, until they are dismissed
    again: dict[str, tuple[object, Work[None]]] = field(default_factory=dict)  # by take

    @property
    def n_done(self) -> int:
        return sum(job.work.done for job in self.jobs)

    @property
    def busy(self) -> bool:
        return self.n_done < len(self.jobs)

    @property
    def failed(self) -> list[Job]:
        return self.failures + [job for job in self.jobs if job.work.error]

    def dismiss(self) -> None:
        self.failures, self.jobs = [], [job for job in self.jobs if not job.work.error]

    def cancel(self) -> None:
        for job in reversed(self.jobs):
            job.work.cancel()

    def add(
        self, book: Book, scheme: Scheme, setup_id: str, files: Sequence[tuple[str, Load]]
    ) -> None:
        check_count(len(files) + len(self.jobs) - self.n_done)
        paths = [file for file, _ in files]
        names = student_names(paths, book.assignment.name, book.journal.singers())
        self._make_room()
        self.failures = [job for job in self.failures if job.file not in paths]
        for name, (file, load) in zip(names, files, strict=True):
            keep = partial(book.keep, name, setup_id=setup_id)
            self._watch(Job(file, scheme.start(partial(partial, scheme.mark, load, file), keep)))

    def measure_again(self, book: Book, scheme: Scheme, setup_id: str) -> int:
        """Every take that is out of date, once for each change. Gives how many there are."""
        finished = {key for key, (_, work) in self.again.items() if work.done and not work.error}
        for row in (stale := book.stale(setup_id)):
            wanted = setup_id, row.edits.is_this_song
            tried, work = self.again.get(row.entry_id, (None, None))
            if tried == wanted and row.entry_id not in finished:
                continue
            if work:
                work.cancel()
                self.jobs = [job for job in self.jobs if job.work is not work]
            self._make_room()
            own = scheme.vouched() if row.edits.is_this_song else scheme
            revise = partial(book.revise, row, setup_id=setup_id)
            work = own.start(partial(_from_journal, book, own, row), revise)
            self.again[row.entry_id] = wanted, work
            self._watch(Job(row.file, work))
        return len(stale)

    def try_again(self) -> None:
        self.dismiss()
        self.again.clear()

    def _make_room(self) -> None:
        if not self.busy:
            self.failures, self.jobs = self.failed, []

    def _watch(self, job: Job) -> None:
        self.jobs.append(job)
        job.work.future.add_done_callback(lambda _: None if self.busy else WORKERS.rest())


def _from_journal(book: Book, scheme: Scheme, row: Row) -> Callable[[], Marked]:
    load = partial(decode_take, book.journal.sound(row.entry_id)[1], row.file)
    return partial(scheme.mark, load, row.file)
