"""The one check of who is asking. It stands in front of every route, Streamlit's too."""

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from app.server.uploads import Upload
from app.state.server_run import server_run
from app.state.streamlit_internals import MEDIA, PAGE_NEEDS, UPLOADS, playing
from app.widgets import components

_PAGES = ""  # Streamlit mounts its page and scripts at the root
# A route that is not named here, by the start of its path, is the host's alone.
_FOR_VISITORS = (*PAGE_NEEDS, "/certificate", "/phone", "/recording/", "/report/")
_WRONG_NAME = (
    "Vocal Coach does not answer to this name. Open the address that it printed when it started. "
    "Behind a proxy, start it with --shared or --trust-proxy."
)
_HOSTS_ALONE = "Only the person who runs this Vocal Coach can open this address."


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        asking, (route, names) = HTTPConnection(scope), _route(scope)
        try:
            _admit(asking, route, names)
            upload = _upload(asking, names, receive) if route.startswith(UPLOADS) else None
        except HTTPException as refusal:
            text = PlainTextResponse(refusal.detail, refusal.status_code)
            reply: ASGIApp = text if scope["type"] == "http" else WebSocketClose()
            return await reply(scope, receive, send)
        if route == _PAGES and "text/html" in asking.headers.get("accept", ""):
            send = _with_socket_help(scope, send)
        try:
            await self._app(scope, upload.receive if upload else receive, send)
        finally:
            if upload:
                upload.end()


def _route(scope: Scope) -> tuple[str, dict[str, str]]:
    """The path of the route that will answer, and its parameters."""
    for route in scope["app"].routes:
        match, found = route.matches(scope)
        if match == Match.FULL:
            return route.path, found["path_params"]
    return "/", {}


def _admit(asking: HTTPConnection, route: str, names: dict[str, str]) -> None:
    if not server_run().policy.answers_to(asking.headers.get("host", "")):
        raise HTTPException(403, _WRONG_NAME)
    peer = asking.client.host if asking.client else None
    if not server_run().policy.is_visitor(asking.headers, peer, asking.cookies):
        return
    if not (route == _PAGES or route.startswith(_FOR_VISITORS)) or _is_the_hosts(route, names):
        raise HTTPException(403, _HOSTS_ALONE)


def _is_the_hosts(route: str, names: dict[str, str]) -> bool:
    """Some routes serve every page, each at addresses of its own."""
    if route.startswith("/recording/"):
        return bool(
            (inbox := server_run().inboxes.find(names["ticket"])) and not inbox.share.allowance
        )
    if route.startswith(UPLOADS):
        return bool((visit := server_run().visits.at(names["session_id"])) and visit.browser)
    if route.startswith(MEDIA) and not server_run().policy.shared:
        visits = [server_run().visits.at(each) for each in playing(names["file_id"])]
        return bool(visits) and all(each and each.browser for each in visits)
    return False


def _upload(asking: HTTPConnection, names: dict[str, str], receive: Receive) -> Upload | None:
    if asking.scope["method"] != "PUT":
        return None
    if not (visit := server_run().visits.at(names["session_id"])):
        raise HTTPException(404, "That page has closed. Reload it.")
    if not visit.share.allowance:
        return None
    server_run().arrivals.check(visit.share, int(asking.headers.get("content-length", 0)))
    return Upload(visit.share, names["session_id"], names["file_id"], receive)


def _with_socket_help(scope: Scope, send: Send) -> Send:
    """All else that we show comes through the socket, so this goes into Streamlit's own page."""
    script, asked = b"", MutableHeaders(scope=scope)
    for name in ("accept-encoding", "if-modified-since", "if-none-match", "range"):
        del asked[name]

    async def extended(message: Message) -> None:
        nonlocal script
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            if headers.get("content-type", "").startswith("text/html"):
                script = f"<script>{components.script('no_socket')}</script>".encode()
                del headers["content-length"]
        elif not message.get("more_body"):
            message["body"] = message.get("body", b"") + script
        await send(message)

    return extended
