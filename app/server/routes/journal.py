"""The journal's export, sent as it is made. A download button would hold all of it in memory."""

import secrets

from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.routing import Route

from coach.practice.journal.exporting import export
from coach.practice.journal.store import Journal

# Only the Journal page shows this address, and no visitor gets that page.
EXPORT_PATH = f"export/{secrets.token_hex()}"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Disposition": 'attachment; filename="vocal-coach-journal.zip"',
}


def _send(request: Request) -> StreamingResponse:
    pieces = export(Journal(), request.query_params.get("singer"))
    return StreamingResponse(pieces, headers=_HEADERS, media_type="application/zip")


EXPORT_ROUTE = Route(f"/{EXPORT_PATH}", _send)
