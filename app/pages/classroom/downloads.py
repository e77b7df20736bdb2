"""What a teacher downloads. Each download is of one moment and, but for the pages that she has
finished, of one set-up."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from app.jobs.class_batch import Batch
from app.jobs.work import DECODING_TURN
from app.state.server_run import server_run
from coach import CoachError
from coach.audio.decoding import decode_take
from coach.practice.classroom.book import Book, fingerprint
from coach.practice.classroom.matching import on_the_list
from coach.practice.classroom.names import unnumbered
from coach.practice.classroom.platforms import feedback_names, origins
from coach.practice.classroom.roll import called
from coach.practice.classroom.table import Row, page_names, spreadsheet
from coach.practice.journal.class_export import stored_file
from coach.practice.journal.class_lists import ClassList, Student
from coach.practice.journal.inbox import Inbox
from visualizers.student_page import student_page
from visualizers.view import Tracks

_NOT_YET = "Downloads wait until the takes have been measured with the present set-up."
_DAMAGED = "This take is damaged."


class _Drawn(NamedTuple):
    """What measuring again would change, beside the row."""

    tracks: str = ""
    demonstration: bytes = b""


def _batch(book: Book) -> Batch:
    return server_run().class_batches.of(Inbox.of(book.assignment.id))


def _outdated(book: Book, setup_id: str) -> dict[str, str]:
    """By take, why it cannot be measured again, if so. A finished page waits for nothing."""
    stale = (row for row in book.stale(setup_id) if not row.sheet.is_finished)
    return {row.entry_id: _batch(book).why_unmeasured(row) for row in stale}


def why_not_yet(book: Book, setup_id: str) -> str:
    """A take that cannot be measured again holds nobody up: it gets a row, and no page."""
    return "" if all(_outdated(book, setup_id).values()) else _NOT_YET


def demonstration_for(book: Book, row: Row) -> bytes:
    """The one that it was measured with. A page does without one that is damaged."""
    with suppress(CoachError):
        if row.sheet.demonstration:
            return stored_file(book.journal, row.sheet.demonstration)
    return b""


def _drawn(book: Book, rows: Sequence[Row]) -> dict[str, _Drawn]:
    alike = {row.sheet.demonstration: row for row in rows}
    sounds, found = {key: demonstration_for(book, row) for key, row in alike.items()}, {}
    for row in (each for each in rows if each.review):
        with suppress(CoachError):
            tracks = book.journal.sound(row.entry_id)[0]
            found[row.entry_id] = _Drawn(tracks, sounds[row.sheet.demonstration])
    return found


def _rows(book: Book) -> list[Row]:
    unreviewed = _batch(book).rows()
    if not all((causes := _outdated(book, fingerprint(book.setup))).values()):
        raise CoachError(_NOT_YET)
    rows = [
        replace(row, review=None, error=cause) if (cause := causes.get(row.entry_id)) else row
        for row in book.rows()
    ]
    return called(book.listed(), [*rows, *unreviewed])


def _page(book: Book, row: Row, drawn: dict[str, _Drawn]) -> str:
    text, shown = drawn.get(row.entry_id, _Drawn())
    with DECODING_TURN:
        try:
            take = decode_take(book.journal.sound(row.entry_id)[1], row.file)
            tracks = Tracks.model_validate_json(text)
            return student_page(take, tracks, row, book.assignment.name, demonstration=shown)
        except (CoachError, ValueError):
            raise CoachError(_DAMAGED) from None


def one_page(book: Book, take: str, *, if_released: bool = False) -> str:
    with book.held_still():
        row = next((each for each in book.takes() if each.entry_id == take), None)
        if not row or (if_released and row.state != "released"):
            raise CoachError("That take is not in this assignment any more.")
        if not row.sheet.is_finished and take in (
            causes := _outdated(book, fingerprint(book.setup))
        ):
            raise CoachError(causes[take] or _NOT_YET)
        drawn = _drawn(book, [row])
    return _page(book, row, drawn)


def only_spreadsheet(book: Book) -> bytes:
    with book.held_still():
        rows = _rows(book)
    return spreadsheet(rows, page_names(rows))


def every_file(book: Book) -> Iterator[tuple[str, bytes | str]]:
    """Refuses at once, and makes each page only when it is asked for."""
    with book.held_still():
        drawn = _drawn(book, rows := _rows(book))
    pages = page_names(rows)

    def files() -> Iterator[tuple[str, bytes | str]]:
        for index, row in enumerate(rows):
            try:
                if row.review:
                    yield pages[index], _page(book, row, drawn)
            except CoachError as error:
                rows[index], pages[index] = replace(row, error=str(error)), ""
        yield "class.csv", spreadsheet(rows, pages)

    return files()


def going_back(takes: Sequence[Row], listed: ClassList, platform: str) -> dict[str, Row]:
    """The finished takes of those who handed in there, each under the name that it reads."""
    students = listed.students or [
        Student(name=name, listed=unnumbered(name)) for name in {row.student for row in takes}
    ]
    there = [
        (row, (row.sheet.handed_in_as, row.sheet.sender))
        for row in takes
        if row.sheet.sender.startswith(f"{platform} ")
        # A take that came from another student's account must not go back to it.
        and on_the_list(origins([row.sheet.handed_in_as])[0], students) in ("", row.student)
    ]
    # A take that came another way goes with that student's latest from the platform.
    known = {row.student: how for row, how in there} | {row.entry_id: how for row, how in there}
    rows = [row for row in takes if row.sheet.is_finished and row.student in known]
    names = feedback_names(platform, [known.get(row.entry_id, known[row.student]) for row in rows])
    return dict(zip(names, rows, strict=True))


def feedback(book: Book, platform: str) -> Iterator[tuple[str, bytes | str]]:
    """With no spreadsheet, since all of it goes to students."""
    with book.held_still():
        rows = going_back(book.takes(), book.listed(), platform)
        drawn = _drawn(book, list(rows.values()))
    if not rows:
        raise CoachError("No review of a take from there is finished yet.")

    def files() -> Iterator[tuple[str, bytes | str]]:
        for name, row in rows.items():
            try:
                yield name, _page(book, row, drawn)
            except CoachError as error:  # the platform passes over a name that it cannot read
                yield f"left-out-{row.entry_id}.txt", f"{row.student}: {error}"

    return files()
