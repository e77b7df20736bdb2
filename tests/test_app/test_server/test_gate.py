"""Who may ask, and how much each may send. The server is called in this process, with no socket."""

import asyncio
import copy
import re
from types import SimpleNamespace

import pytest
from starlette.routing import WebSocketRoute
from streamlit import config
from streamlit.runtime import Runtime

from app.jobs import shares
from app.jobs.shares import BOOTH, VISITOR, Allowance, Share
from app.server import certificates, gate
from app.server import start as server
from app.state import visits as visits_module
from app.state.phone_owner import COOKIE, PhoneOwner
from app.state.server_run import server_run
from app.state.visits import GONE_S, Visit
from tests.support import awaited

MB = 2**20
DESK, PHONE = "192.0.2.10", "192.0.2.77"  # only ever text
PROXIED = {"x-forwarded-for": PHONE}
OPEN_TO_VISITORS = {
    "",
    "/_stcore/bidi-components/{path:path}",
    "/_stcore/health",
    "/_stcore/host-config",
    "/_stcore/stream",
    "/_stcore/upload_file/{session_id}/{file_id}",
    "/certificate",
    "/certificate/vocal-coach.cer",
    "/media/{file_id:path}",
    "/phone",
    "/recording/{ticket}/music",
    "/recording/{ticket}/{take_id}/{at:int}",
    "/report/{secret}",
}


@pytest.fixture
def app(monkeypatch, home, fresh_run):
    """All that `serve` mounts."""
    monkeypatch.setattr(Runtime, "_instance", None)
    monkeypatch.setattr(config, "_main_script_path", config._main_script_path)
    issuer = certificates.issuer_in(certificates.certificate(DESK))
    return server.build(fresh_run, issuer)._build_starlette_app()


async def call(app, path, headers=(), method="GET", pieces=(), stall=None, peer="127.0.0.1"):
    """The status and the body. With `stall`, the sender then waits and sends no more."""
    given, sent = {"host": "localhost:8501"} | dict(headers), []
    coming = [{"type": "http.request", "body": each, "more_body": True} for each in pieces]
    coming += [] if stall else [{"type": "http.request"}]

    async def receive():
        if not coming:
            stall and stall.set()
            await asyncio.Event().wait()
        return coming.pop(0)

    async def send(message):
        sent.append(message)

    scope = {"type": "http" if method else "websocket", "method": method, "path": path}
    scope |= {"headers": [(k.encode(), v.encode()) for k, v in given.items()], "client": (peer, 1)}
    await app(scope | {"query_string": b""}, receive, send)
    return sent[0].get("status", 403), b"".join(each.get("body", b"") for each in sent)


def ask(*given, **options):
    return awaited(call(*given, **options))


def reached(app, headers, peer="127.0.0.1"):
    """The routes that such a request gets through to, by any method."""
    found = set()
    app.router.routes = list(map(copy.copy, app.routes))

    async def walk():
        for route in app.routes:

            async def handle(scope, receive, send, path=route.path):
                found.add(path)
                await send({"type": "http.response.start", "status": 200})
                await send({"type": "http.response.body"})

            route.handle = handle
        for route in app.routes:
            path = re.sub("{.*?}", "1", route.path) or "/journal"
            is_socket = isinstance(route, WebSocketRoute)
            for method in [None] if is_socket else getattr(route, "methods", ["GET"]):
                await call(app, path, headers, method, peer=peer)

    awaited(walk())
    return found


def test_every_route_asks_who_is_asking(app, monkeypatch):
    everything = {route.path for route in app.routes}
    assert reached(app, {}) == everything > OPEN_TO_VISITORS | {f"/{server_run().export_path}"}
    for name in ("other.example", "localhost.other.example:8501", "[", ""):
        assert reached(app, {"host": name}) == set()
    for headers in (PROXIED, {"origin": "https://other.example"}, {"origin": "null"}):
        assert reached(app, headers) == OPEN_TO_VISITORS

    monkeypatch.setattr(server_run().policy, "names", {DESK, "me.example"})
    monkeypatch.setattr(server_run().policy, "trusted_proxy", "me.example")
    assert reached(app, PROXIED | {"host": "me.example"}) == everything
    monkeypatch.setattr(server_run().policy, "pairing", pairing := PhoneOwner(DESK, ""))
    cookie = f"{COOKIE}={pairing.redeem(pairing.link.partition('#')[2].encode())}"
    assert reached(app, {"host": DESK, "cookie": cookie}, PHONE) == everything
    assert reached(app, {"host": DESK}, PHONE) == reached(app, {}, PHONE) == OPEN_TO_VISITORS
    monkeypatch.setattr(server_run().policy, "shared", True)
    assert reached(app, {}) == reached(app, {"host": "other.example"}) == OPEN_TO_VISITORS


def test_what_the_hosts_page_holds_is_not_served_to_a_visitor_who_has_its_address(app):
    media, sounds = Runtime.instance().media_file_mgr, {}
    for name, visit in (("host", Visit("host")), ("visitor", Visit("", Share(VISITOR)))):
        server_run().visits.see(visit, name)
        sounds[name] = media.add(name.encode(), "audio/flac", name)
        media._files_by_session_and_coord[name] = media._files_by_session_and_coord.pop("dontcare")
    inbox = server_run().inboxes.open(Share())
    for path, method in ((sounds["host"], "GET"), (f"/{inbox.path}/take/0", "PUT")):
        assert [ask(app, path, each, method)[0] for each in ({}, PROXIED)] == [200, 403]
    assert ask(app, "/_stcore/upload_file/host/1", PROXIED, "PUT") == (
        403,
        gate._HOSTS_ALONE.encode(),
    )
    assert ask(app, sounds["visitor"], PROXIED) == (200, b"visitor")


@pytest.fixture
def upload(app, monkeypatch):
    """Sends a file to a page's uploader, as a browser does."""
    monkeypatch.setattr(Runtime, "is_active_session", lambda *_: True)
    routes = "streamlit.web.server.starlette.starlette_routes"
    monkeypatch.setattr(f"{routes}.is_xsrf_enabled", lambda: False)
    monkeypatch.setattr(server.MultiPartParser, "spool_max_size", 10 * MB)
    form = {"content-type": "multipart/form-data; boundary=b"}
    opening = b'--b\r\nContent-Disposition: form-data; name="f"; filename="f.wav"\r\n\r\n'

    async def send(page, name, size_mb, headers=(), stall=None):
        pieces = [opening, *[bytes(MB)] * size_mb, b"" if stall else b"\r\n--b--\r\n"]
        path = f"/_stcore/upload_file/{page}/{name}"
        return (await call(app, path, form | dict(headers), "PUT", pieces, stall))[0]

    return send


def test_a_pages_uploads_and_recordings_count_together(app, upload):
    server_run().visits.see(Visit("", share := Share(Allowance(3))), "visitor")
    server_run().visits.see(Visit("host"), "host")
    assert awaited(upload("visitor", "huge", 0, {"content-length": str(4 * MB)})) == 413
    assert [awaited(upload("visitor", name, 2)) for name in "ab"] == [204, 413]
    inbox = server_run().inboxes.open(share)
    put = [ask(app, f"/{inbox.path}/take/{at}", (), "PUT", [bytes(MB)])[0] for at in (0, MB)]
    assert put == [200, 413]
    Runtime.instance().uploaded_file_mgr.remove_file("visitor", "a")  # its page collects it
    assert awaited(upload("visitor", "b", 2)) == 204
    assert [awaited(upload("host", name, 2)) for name in "ab"] == [204, 204]


def test_stalled_senders_give_way_to_one_who_sends_less(app, upload, monkeypatch):
    monkeypatch.setattr(shares, "MAX_ARRIVING_BYTES", 6 * MB + 1000)
    server_run().visits.see(Visit("", Share(VISITOR)), "stalled")
    large, small, host = (
        server_run().inboxes.open(Share(VISITOR)),
        server_run().inboxes.open(Share(VISITOR)),
        server_run().inboxes.open(Share()),
    )
    large.add("take", 0, bytes(2 * MB))
    host.add("take", 0, bytes(7 * MB))

    async def crowd():
        stalled = asyncio.create_task(upload("stalled", "a", 4, stall=(waits := asyncio.Event())))
        await waits.wait()
        status, _ = await call(app, f"/{small.path}/take/0", (), "PUT", [bytes(MB)])
        return status, await asyncio.wait_for(stalled, 60)

    assert awaited(crowd()) == (200, 503)
    large.add("take", 2 * MB, bytes(3 * MB))
    assert ask(app, f"/{large.path}/take/{5 * MB}", (), "PUT", [bytes(MB)])[0] == 503
    assert [each.held_bytes for each in (large, small, host)] == [5 * MB, MB, 7 * MB]


def test_many_pages_on_one_device_give_way_to_another_device(app, monkeypatch):
    monkeypatch.setattr(shares, "MAX_ARRIVING_BYTES", 60)
    many = [server_run().inboxes.open(Share(VISITOR, DESK)) for _ in range(6)]
    for each in many:
        each.add("take", 0, bytes(10))
    (other := server_run().inboxes.open(Share(VISITOR, PHONE))).add("take", 0, bytes(20))
    assert (other.held_bytes, sum(each.held_bytes for each in many)) == (20, 40)


def test_an_inbox_is_freed_in_two_minutes_though_a_session_still_holds_it(app, monkeypatch):
    monkeypatch.setattr(visits_module, "time", clock := SimpleNamespace(monotonic=lambda: 0))
    server_run().visits.see(visit := Visit("", Share(BOOTH)), "closed")
    inbox = server_run().inboxes.open(visit.share)

    def after(elapsed_s):
        clock.monotonic = lambda: elapsed_s
        closed = server_run().visits.sweep(lambda _: False, lambda _: None)
        return closed, ask(app, f"/{inbox.path}/take/0", (), "PUT", [b"la"])[0], inbox.held_bytes

    assert after(GONE_S - 1) == (set(), 200, 2)
    assert after(GONE_S + 1) == ({"closed"}, 404, 0)


def test_the_issuer_is_offered_without_a_key_and_the_page_explains_a_dead_socket(app):
    issuer = certificates.issuer_in(certificates.certificate(DESK))
    status, steps = ask(app, "/certificate", PROXIED)
    assert status == 200 and f"Vocal Coach at {DESK}" in steps.decode()
    (file,) = re.findall(r'href="(/certificate/.*?)"', steps.decode())
    assert ask(app, file, PROXIED) == (200, issuer.public_bytes(certificates.Encoding.DER))
    for path in ("/", "/booth"):
        _, page = ask(app, path, {"accept": "text/html", "accept-encoding": "gzip"})
        assert b'id="root"' in page and b"Vocal Coach cannot connect" in page
