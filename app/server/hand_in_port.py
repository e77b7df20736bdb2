"""Students' pages have a port of their own, which serves nothing else. So whatever a proxy adds to
a request or leaves out, it cannot reach the teacher's pages by it."""

import os
import socket
import ssl
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn

from app.server import certificates, phone
from app.server.routes.hand_in import hand_in_app
from app.state.server_run import server_run
from coach import CoachError
from coach.coaches.catalogue import is_loopback

USUAL_PORT = 8601  # just past Streamlit's
_MAX_CONNECTIONS = 1_000  # heuristic: a browser opens up to six

Tls = tuple[Path, Path]


@contextmanager
def behind_proxy(url: str, port: int | None) -> Iterator[None]:
    """A proxy on this machine serves it at `url`."""
    try:
        parts = urlsplit(url)
        is_safe = parts.scheme == "https" or (
            parts.scheme == "http" and is_loopback(parts.hostname or "")
        )
    except ValueError:
        is_safe = False
    if not (is_safe and parts.hostname) or parts.query or parts.fragment:
        raise CoachError(
            "--hand-in-url is the proxy's address, such as https://sing.example.org. Phones record "
            "only over HTTPS."
        )
    with (
        _listening("127.0.0.1", [port or USUAL_PORT]) as door,
        _serving(door, url.rstrip("/"), None),
    ):
        print(
            f"Have the proxy for {url} forward to 127.0.0.1:{port or USUAL_PORT}.", file=sys.stderr
        )
        yield


@contextmanager
def on_wifi(host: str, port: int | None, tls: Tls | None, app_port: int | None) -> Iterator[None]:
    address = phone.network_addresses()[0] if host in ("0.0.0.0", "::") else host.lower()
    usual = [each for each in range(USUAL_PORT, USUAL_PORT + 100) if each != app_port]
    with _listening(host, [port] if port else usual) as door:
        url = f"https://{f'[{address}]' if ':' in address else address}:{door.getsockname()[1]}"
        with _serving(door, url, tls or (pem := certificates.certificate(address), pem)):
            print(
                f"A class hands in at {url}. Show them the code on the Class page, and no other.",
                file=sys.stderr,
            )
            yield


def _listening(host: str, ports: list[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            return socket.create_server((host, port), family=family)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
    raise CoachError(
        f"Cannot listen on {host}, port {port}: {cause}. Try another --host or --hand-in-port."
    )


@contextmanager
def _serving(door: socket.socket, url: str, tls: Tls | None) -> Iterator[None]:
    """On a thread and a loop of its own, so that a class does not hold up the teacher's page."""
    settings = uvicorn.Config(
        hand_in_app(),
        ssl_certfile=tls[0] if tls else None,
        ssl_keyfile=tls[1] if tls else None,
        limit_concurrency=_MAX_CONNECTIONS,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
    try:
        settings.load()
    except (OSError, ssl.SSLError):
        assert tls
        raise CoachError(f"{tls[0]} and {tls[1]} are not a PEM certificate and its key.") from None
    server, hand_ins = uvicorn.Server(settings), server_run().hand_ins
    thread = threading.Thread(target=server.run, args=([door],), daemon=True)
    thread.start()
    hand_ins.url = url
    try:
        yield
    finally:
        hand_ins.url, server.should_exit, server.force_exit = "", True, True
        thread.join()
