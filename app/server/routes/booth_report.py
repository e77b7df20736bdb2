"""The report that a booth's singer takes home, at the address in its QR code."""

import time

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from app.server.routes.plain_page import plain_page
from app.state.booth_reports import FILE_NAME, KEPT_MIN, path_of
from app.state.server_run import server_run

_HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_OFFER = """<p><a href="?as=file">Save my report</a></p>
<p><a href="?as=page">Open it now</a></p>
<p>It is one file, with your singing in it, and plays in a browser with no network.
Our copy is erased within {} minutes, so save it to keep it.</p>"""
_GONE = f"<p>There is no report here. Each is erased {KEPT_MIN} minutes after it was made.</p>"


def _send(request: Request) -> Response:
    if not (found := server_run().booth_reports.get(request.path_params["secret"])):
        return HTMLResponse(plain_page(_GONE), 404, _HEADERS)
    if (form := request.query_params.get("as")) not in ("page", "file"):
        left_min = max(2, -int((time.time() - found.until_s) // 60))
        return HTMLResponse(plain_page(_OFFER.format(left_min)), headers=_HEADERS)
    saved = {"Content-Disposition": f'attachment; filename="{FILE_NAME}"'}
    return HTMLResponse(found.html, headers=_HEADERS | (saved if form == "file" else {}))


BOOTH_REPORT_ROUTE = Route(path_of("{secret}"), _send)
