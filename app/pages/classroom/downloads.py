"""What a teacher downloads. Each download is of one moment and of one set-up."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from app.jobs.class_batch import Batch
from app.jobs.work import DECODING_TURN
from app.state.server_run import server_run
from coach import CoachError
from coach.audio.decoding import decode_take
from coach.practice.classroom.book import Book, fingerprint
from coach.practice.classroom.inbox import Inbox
from coach.practice.classroom.table import Row, in_order, page_names, spreadsheet
from visualizers.student_page import student_page
from visualizers.view import Tracks

_NOT_YET = "Downloads wait until the takes have been measured with the present set-up."
_DAMAGED = "This take is damaged."


def _batch(book: Book) -> Batch:
    return server_run().class_batches.of(Inbox.of(book.assignment.id))


def why_not_yet(book: Book, setup_id: str) -> str:
    """A take that cannot be measured again holds nobody up: it gets a row, and no page."""
    return "" if all(map(_batch(book).why_unmeasured, book.stale(setup_id))) else _NOT_YET


def _rows(book: Book) -> tuple[list[Row], dict[str, str]]:
    """With each take's tracks, which measuring again would change."""
    unreviewed, tracks = _batch(book).rows(), {}
    with book.held_still():
        stale = book.stale(fingerprint(book.setup))
        causes = {row.entry_id: _batch(book).why_unmeasured(row) for row in stale}
        if not all(causes.values()):
            raise CoachError(_NOT_YET)
        rows = [
            replace(row, review=None, error=cause) if (cause := causes.get(row.entry_id)) else row
            for row in book.rows()
        ]
        for row in rows:
            with suppress(CoachError):
                tracks[row.entry_id] = book.journal.sound(row.entry_id)[0]
    return in_order([*rows, *unreviewed]), tracks


def _page(book: Book, row: Row, tracks: str) -> str:
    with DECODING_TURN:
        try:
            take = decode_take(book.journal.sound(row.entry_id)[1], row.file)
            return student_page(take, Tracks.model_validate_json(tracks), row, book.assignment.name)
        except (CoachError, ValueError):
            raise CoachError(_DAMAGED) from None


def one_page(book: Book, take: str) -> str:
    with book.held_still():
        tracks = book.journal.sound(take)[0]
        if not (row := next((each for each in book.takes() if each.entry_id == take), None)):
            raise CoachError("That take is not in this assignment any more.")
        if any(each.entry_id == take for each in book.stale(fingerprint(book.setup))):
            raise CoachError(_batch(book).why_unmeasured(row) or _NOT_YET)
    return _page(book, row, tracks)


def only_spreadsheet(book: Book) -> bytes:
    rows, _ = _rows(book)
    return spreadsheet(rows, page_names(rows))


def every_file(book: Book) -> Iterator[tuple[str, bytes | str]]:
    """Refuses at once, and makes each page only when it is asked for."""
    rows, tracks = _rows(book)
    pages = page_names(rows)

    def files() -> Iterator[tuple[str, bytes | str]]:
        for index, row in enumerate(rows):
            try:
                if row.review:
                    yield pages[index], _page(book, row, tracks.get(row.entry_id, ""))
            except CoachError as error:
                rows[index], pages[index] = replace(row, error=str(error)), ""
        yield "class.csv", spreadsheet(rows, pages)

    return files()
