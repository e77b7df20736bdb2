"""The journal's export, sent as it is made. A download button would hold all of it in memory."""

from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.routing import Route

from coach.practice.journal.exporting import export
from coach.practice.journal.store import Journal

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Disposition": 'attachment; filename="vocal-coach-journal.zip"',
}


def _send(request: Request) -> StreamingResponse:
    pieces = export(Journal(), request.query_params.get("singer"))
    return StreamingResponse(pieces, headers=_HEADERS, media_type="application/zip")


def export_route(path: str) -> Route:
    return Route(f"/{path}", _send)
