"""`--phone`: this machine's address on its network, and the QR code."""

import ipaddress
import socket
import sys

import psutil
from cryptography import x509

from app.server.certificates import fingerprint
from app.server.routes import certificate as certificate_route
from app.state.phone_owner import PhoneOwner
from app.widgets.qr_code import qr_code
from coach import CoachError

# Containers, virtual machines and tunnels, which a phone does not reach.
_VIRTUAL = (
    "br-",
    "bridge",
    "docker",
    "tailscale",
    "tun",
    "utun",
    "vbox",
    "veth",
    "vir",
    "vm",
    "wg",
)


def network_addresses() -> list[str]:
    """The likeliest to be the Wi-Fi's comes first. Nothing is sent to find them."""
    is_up = {name: stats.isup for name, stats in psutil.net_if_stats().items()}
    found = sorted(
        (name.lower().startswith(_VIRTUAL), not ip.is_private, ip.packed[0] != 192, str(ip))
        for name, own in psutil.net_if_addrs().items()
        for each in own
        if each.family == socket.AF_INET and is_up.get(name, True)
        if not ((ip := ipaddress.IPv4Address(each.address)).is_loopback or ip.is_link_local)
    )
    if not found:
        raise CoachError("This machine is on no network. Join the phone's Wi-Fi, and try again.")
    return [address for *_, address in found]


def invite(
    url: str,
    pairing: PhoneOwner | None,
    other_addresses: list[str],
    issuer: x509.Certificate | None,
) -> None:
    """The code is drawn only on a terminal: anything else may be a log."""
    lines = [f"Phones on the same Wi-Fi can open {url}, and accept its certificate once."]
    if sys.stderr.isatty():
        # In black on white, whatever the terminal's own colours.
        qr_code(pairing.link if pairing else url).terminal(sys.stderr, border=2)
        if pairing:
            lines.append(
                "The first to scan this code gets your journal and keys. Others are visitors."
            )
    elif pairing:
        lines.append('For your own phone and its journal, press "Sing from my phone" in the app.')
    if issuer:
        lines.append(
            f"If an iPhone's page stays empty, it can install the certificate from {url}"
            f"{certificate_route.PATH}. Its SHA-256 fingerprint is\n{fingerprint(issuer)}"
        )
    if other_addresses:
        lines.append(
            f"If a phone cannot reach it, add --host {' or --host '.join(other_addresses)}."
        )
    print(*lines, sep="\n", file=sys.stderr)
