"""What the Class page asks for outside Streamlit's script, where no rerun can come between: saving
a note, and the downloads. The zip is sent as it is made, since a download button would hold it all.
"""

from functools import partial
from urllib.parse import quote

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from app.pages.classroom import downloads
from app.pages.classroom.addresses import MAX_NOTE_CHARS
from coach import CoachError
from coach.practice.classroom.book import Book
from coach.practice.classroom.edits import Edits
from coach.practice.classroom.names import file_stems
from coach.practice.classroom.platforms import FEEDBACK
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.exporting import zipped
from coach.practice.journal.store import Journal

_PRIVATE = {"Cache-Control": "no-store"}


class _Note(BaseModel):
    text: str = Field(max_length=MAX_NOTE_CHARS)
    seen: list[str]


async def _serve(request: Request) -> Response:
    body = await request.body()
    try:
        return await run_in_threadpool(_answer, request, body)
    except CoachError as error:
        return PlainTextResponse(str(error), 409, _PRIVATE)


def _answer(request: Request, body: bytes) -> Response:
    wanted, take = request.path_params["assignment"], request.query_params.get("take", "")
    if not (book := next((Book(e) for e in all_assignments(Journal()) if e.id == wanted), None)):
        raise CoachError("That assignment has been deleted.")
    if request.method == "POST":
        return _save_note(book, take, body)
    if take:
        page = downloads.one_page(book, take)
        headers = _PRIVATE if "open" in request.query_params else _attached(book, "review.html")
        return Response(page, 200, headers, "text/html")
    if (platform := request.query_params.get("for")) in FEEDBACK:
        files = zipped(downloads.feedback(book, platform))
        return StreamingResponse(
            files, 200, _attached(book, f"for-{platform}.zip"), "application/zip"
        )
    if request.query_params.get("only") == "spreadsheet":
        sheet = downloads.only_spreadsheet(book)
        return Response(sheet, 200, _attached(book, "class.csv"), "text/csv")
    files = zipped(downloads.every_file(book))
    return StreamingResponse(files, 200, _attached(book, "pages.zip"), "application/zip")


def _save_note(book: Book, take: str, body: bytes) -> Response:
    try:
        note = _Note.model_validate_json(body)
    except ValueError:
        raise CoachError(f"A note is text of at most {MAX_NOTE_CHARS:,} characters.") from None
    saved = book.edit(take, partial(Edits.noting, text=note.text, seen=note.seen))
    return JSONResponse({"note": saved.note}, 200, _PRIVATE)


def _attached(book: Book, ending: str) -> dict[str, str]:
    name = quote(f"{file_stems([book.assignment.name])[0]}-{ending}")
    return _PRIVATE | {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}


def class_route(path: str) -> Route:
    return Route(f"/{path}/{{assignment}}", _serve, methods=["GET", "POST"])
