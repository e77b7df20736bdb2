"""`vocal-coach`, and `vocal-coach app`."""

from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from coach import CoachError

Host = Annotated[
    str | None, typer.Option(help="Address to listen on: 127.0.0.1, or 0.0.0.0 for your network.")
]
Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="Default: the first free port from 8501.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]
HostCalls = Annotated[
    int,
    typer.Option(
        "--allow-host-keys",
        min=0,
        metavar="CALLS",
        help="Let visitors make this many calls in all with your keys.",
    ),
]
Booth = Annotated[bool, typer.Option("--booth", help="One large page for visitors to sing at.")]
Present = Annotated[
    bool, typer.Option("--present", help="A three-minute talk, stepped with the arrow keys.")
]
Shared = Annotated[
    bool, typer.Option("--shared", help="Everyone is a visitor, whatever the address.")
]
TrustProxy = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A host name whose proxy lets in only you, as a tunnel can."),
]
Phone = Annotated[
    bool, typer.Option("--phone", help="Serve your network over HTTPS, with a QR code to scan.")
]
TlsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", exists=True, dir_okay=False, help="PEM, to serve HTTPS."),
]
HandInUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Where a proxy serves the hand-in port to your students."),
]
HandInPort = Annotated[
    int | None, typer.Option(min=1, max=65535, help="For students' pages alone. Default: 8601.")
]
LOOPBACK = "127.0.0.1"


def open_app(
    context: typer.Context,
    host: Host = None,
    port: Port = None,
    no_browser: NoBrowser = False,
    host_calls: HostCalls = 0,
    booth: Booth = False,
    shared: Shared = False,
    trust_proxy: TrustProxy = None,
    tls_cert: TlsFile = None,
    tls_key: TlsFile = None,
    phone: Phone = False,
    present: Present = False,
    hand_in_url: HandInUrl = None,
    hand_in_port: HandInPort = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Open the app."""
    if show_version:
        print(version("vocal-coach"))
        raise typer.Exit
    if context.invoked_subcommand:
        return
    from app.server.hand_in_port import behind_proxy, on_wifi
    from app.server.start import serve

    if (tls_cert is None) != (tls_key is None):
        raise CoachError("HTTPS needs both --tls-cert and --tls-key.")
    tls = (tls_cert, tls_key) if tls_cert and tls_key else None
    host = host or ("0.0.0.0" if phone else LOOPBACK)
    if (hand_in_url or hand_in_port) and (shared or booth or not (hand_in_url or phone)):
        raise CoachError(
            "Students hand in with --phone or --hand-in-url, and not with --shared or --booth."
        )
    with ExitStack() as students:
        if hand_in_url:
            students.enter_context(behind_proxy(hand_in_url, hand_in_port))
        elif phone and not (shared or booth):
            students.enter_context(on_wifi(host, hand_in_port, tls, port))
        serve(
            host,
            port,
            open_browser=not no_browser,
            host_calls=host_calls,
            booth=booth,
            present=present,
            shared=shared,
            trusted_proxy=trust_proxy and trust_proxy.lower(),
            tls=tls,
            for_phone=phone,
        )
