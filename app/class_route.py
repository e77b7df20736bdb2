"""A class's pages as a zip, sent as they are made: a download button would hold them all."""

import secrets
from collections.abc import Iterator
from dataclasses import replace

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from app.work import DECODING_TURN
from coach import CoachError
from coach.audio.decoding import decode_take
from coach.practice.classroom.book import Book
from coach.practice.classroom.names import file_stems
from coach.practice.classroom.table import Row, spreadsheet
from coach.practice.journal import Journal
from coach.practice.journal_export import zipped
from visualizers.student_page import student_page
from visualizers.view import Tracks

# Only the Class page shows this address, and no visitor gets that page.
_PATH = f"class-pages/{secrets.token_hex()}"


def pages_path(assignment: str) -> str:
    return f"{_PATH}/{assignment}"


def page_of(book: Book, row: Row) -> str:
    with DECODING_TURN:
        tracks, flac = book.journal.sound(row.entry_id)
        take, drawn = decode_take(flac, row.file), Tracks.model_validate_json(tracks)
        return student_page(take, drawn, row, book.assignment.name)


def _files(book: Book) -> Iterator[tuple[str, bytes | str]]:
    rows = book.rows()
    pages = [f"{stem}.html" for stem in file_stems([row.student for row in rows])]
    for index, row in enumerate(rows):
        try:
            yield pages[index], page_of(book, row)
        except (CoachError, ValueError):
            rows[index], pages[index] = replace(row, error="This take is damaged."), ""
    yield "class.csv", spreadsheet(rows, pages)


def _send(request: Request) -> Response:
    for each in Journal().assignments():
        if each.id == request.path_params["assignment"]:
            name = file_stems([each.name.encode("ascii", "ignore").decode() + " pages"])[0]
            headers = {
                "Cache-Control": "no-store",
                "Content-Disposition": f'attachment; filename="{name}.zip"',
            }
            return StreamingResponse(zipped(_files(Book(each))), 200, headers, "application/zip")
    return PlainTextResponse("That assignment has been deleted.", 404)


CLASS_ROUTE = Route(f"/{_PATH}/{{assignment}}", _send)
