"""Starts Streamlit with the settings that keep takes private and the app offline."""

import asyncio
import gc
import os
import socket
import ssl
import sys
import threading
import time
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import streamlit as st
from cryptography import x509
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware

from app.jobs import measuring
from app.jobs.work import BRIEF, TAKE_LIMITS, WORKERS, Work
from app.server import certificates, phone
from app.server.gate import Gate
from app.server.routes.booth_report import BOOTH_REPORT_ROUTE
from app.server.routes.certificate import certificate_routes
from app.server.routes.classroom import class_route
from app.server.routes.journal import export_route
from app.server.routes.phone import PHONE_ROUTE
from app.server.routes.recording import RECORDING_ROUTES
from app.state import streamlit_internals
from app.state.phone_owner import PhoneOwner
from app.state.policy import Policy
from app.state.server_run import ServerRun, begin
from app.state.visits import GONE_S, SWEEP_S, Visits
from coach import CoachError
from coach.audio.decoding import MAX_FILE_MB
from coach.coaches.catalogue import all_models, is_loopback

_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # and where this machine then finds it
_USUAL_PORTS = range(8501, 8601)  # Streamlit's own
_SETTINGS: dict[str, object] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "global.developmentMode": False,
    # Streamlit's own greeting looks up this machine's public address.
    "logger.hideWelcomeMessage": True,
    "runner.magicEnabled": False,
    "server.disconnectedSessionTTL": 2 * GONE_S,  # it must still be there when we close it
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": MAX_FILE_MB,
    "theme.light.primaryColor": "#5b54e0",
    "theme.dark.primaryColor": "#6d66ee",
    "theme.baseRadius": "0.6rem",
}


def serve(
    host: str,
    port: int | None,
    *,
    open_browser: bool,
    host_calls: int = 0,
    booth: bool = False,
    present: bool = False,
    shared: bool = False,
    trusted_proxy: str | None = None,
    tls: tuple[Path, Path] | None = None,
    for_phone: bool = False,
) -> None:
    all_models()  # a broken models file is reported here, not in the browser
    if booth and present:
        raise CoachError("--present ends in the booth already: leave out --booth or --present.")
    policy = Policy(booth=booth, present=present, host_calls_left=host_calls)
    policy.shared = shared or booth or not (for_phone or is_loopback(host))
    policy.trusted_proxy = trusted_proxy
    if (policy.shared or for_phone) and trusted_proxy:
        raise CoachError(
            "--trust-proxy is for you alone: leave out --shared, --booth, --phone and --host."
        )
    port = _free_port(host, port)
    settings = {**_SETTINGS, "server.address": host, "server.port": port}
    addresses, issuer = [host.lower()], None
    if for_phone:
        addresses = phone.network_addresses() if host in _EVERYWHERE else addresses
        if not tls:
            pem = certificates.certificate(addresses[0])
            tls, issuer = (pem, pem), certificates.issuer_in(pem)
        if not policy.shared:
            policy.pairing = PhoneOwner(addresses[0], _url(addresses[0], port, secure=True))
    if tls:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(*tls)
        except OSError:
            raise CoachError(
                f"{tls[0]} and {tls[1]} are not a PEM certificate and its key."
            ) from None
        settings |= {"server.sslCertFile": str(tls[0]), "server.sslKeyFile": str(tls[1])}
    policy.network_url = _network_url(host, port, secure=bool(tls))
    policy.names = frozenset({trusted_proxy or addresses[0]})
    # Starlette would move any upload over 1 MB into a temporary file.
    MultiPartParser.spool_max_size = 2 * MAX_FILE_MB * 2**20
    url = _url(addresses[0], port, secure=True)
    invite = partial(phone.invite, url, policy.pairing, addresses[1:], issuer)
    threading.Thread(
        target=_announce,
        args=(host, port, open_browser, bool(tls), invite if for_phone else None),
        daemon=True,
    ).start()
    # So that the first take need not wait for a worker's imports.
    Work(BRIEF, lambda own: WORKERS.run(measuring.warm_up, TAKE_LIMITS, own.stop))
    # Streamlit collects garbage after every run of a page, and would walk all that is imported.
    gc.freeze()
    with suppress(KeyboardInterrupt):
        build(begin(policy), issuer).run(config=settings)
    # Nothing is being stored, so Ctrl+C need not wait for reviews and calls to finish.
    os._exit(0)


def build(run: ServerRun, issuer: x509.Certificate | None) -> st.App:
    routes = [class_route(run.class_path), export_route(run.export_path)]
    routes += [BOOTH_REPORT_ROUTE, PHONE_ROUTE, *RECORDING_ROUTES]
    return st.App(
        Path(__file__).with_name("script.py"),
        routes=routes + certificate_routes(issuer),
        middleware=[Middleware(Gate)],
        lifespan=partial(_sweeping, run.visits),
    )


@asynccontextmanager
async def _sweeping(visits: Visits, _: st.App) -> AsyncIterator[None]:
    """Streamlit itself lets go of a closed page only when it next needs the room."""

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SWEEP_S)
            if gone := visits.sweep(streamlit_internals.is_open, streamlit_internals.withdraw):
                for each in gone:
                    streamlit_internals.close(each)
                gc.collect()  # a page's callbacks hold its takes, and are held in cycles

    task = asyncio.create_task(sweep())
    yield
    task.cancel()


def _free_port(host: str, wanted: int | None) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in [wanted] if wanted else _USUAL_PORTS:
        try:
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        else:
            return port
    raise CoachError(
        f"Cannot listen on {host}, port {port}: {cause}. Try another --host or --port."
    )


def _url(host: str, port: int, *, secure: bool) -> str:
    return f"{'https' if secure else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"


def _network_url(host: str, port: int, *, secure: bool) -> str | None:
    try:
        address = phone.network_addresses()[0] if host in _EVERYWHERE else host
    except CoachError:
        return None
    return None if is_loopback(address) else _url(address, port, secure=secure)


def _announce(
    host: str, port: int, open_browser: bool, secure: bool, invite: Callable[[], None] | None
) -> None:
    local = _EVERYWHERE.get(host, host)
    while True:
        try:
            socket.create_connection((local, port), timeout=1).close()
            break
        except OSError:
            time.sleep(0.1)
    url = _url(local, port, secure=secure)
    print(f"Vocal Coach is at {url} (Ctrl+C stops it).", file=sys.stderr)
    if not is_loopback(host):
        print("Others on your network can open it too, and upload takes.", file=sys.stderr)
    if invite:
        invite()
    if open_browser:
        webbrowser.open(url)
