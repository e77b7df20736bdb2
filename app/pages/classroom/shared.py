"""What the sections of the Class page share."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from app.jobs.class_batch import Batch
from app.jobs.class_reviews import Scheme
from app.jobs.kept_takes import size_bytes
from app.jobs.songs import Added
from app.jobs.work import Work
from app.state.page import Once
from app.state.server_run import server_run
from app.widgets import common, file_reading
from coach import CoachError
from coach.practice.classroom.book import Book, fingerprint
from coach.practice.journal.inbox import Inbox
from coach.practice.journal.setup import Setup

JUMPED = Once[bool]("to a section of the class")
SECTIONS = TABLE, LISTEN, REVIEWS, STUDENTS, SET_UP = (
    "Table",
    "Listen",
    "Reviews",
    "Students",
    "Set-up",
)


class Lesson(NamedTuple):
    """An assignment that is ready for takes."""

    book: Book
    scheme: Scheme
    setup_id: str
    batch: Batch


def read_scheme(setup: Setup) -> Work[Scheme]:
    return file_reading.in_worker(partial(Scheme.of, setup), size_bytes(setup))


@dataclass
class ClassState:
    assignment: str = ""
    is_new: bool = False
    section: str = TABLE
    passage: str = ""
    class_take: str = ""
    reading: tuple[str, Work[Scheme]] | None = None  # of the set-up on screen
    # A released song, until its assignment is saved. A new assignment's id is empty.
    adding: dict[str, Work[Added]] = field(default_factory=dict)
    turns: tuple[object, Work[Any]] | None = None  # of the phrase on screen

    def lesson(self, book: Book) -> Lesson | None:
        """Waits while the melody is read. None, with the cause shown, if it cannot be."""
        refused = partial(common.failure, "This assignment cannot be used as it is.")
        try:
            setup_id = fingerprint(setup := book.setup)
        except CoachError as error:
            refused(str(error))
            return None
        if not self.reading or self.reading[0] != setup_id or self.reading[1].cancelled:
            self.reading = setup_id, read_scheme(setup)
        scheme = common.wait_for(self.reading[1], refused)
        batch = server_run().class_batches.of(Inbox.of(book.assignment.id))
        return Lesson(book, scheme, setup_id, batch) if scheme else None
