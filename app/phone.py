"""`--phone`: this machine's address on its network, a certificate for it, and the QR code."""

import hashlib
import ipaddress
import socket
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
import segno
import trustme

from app.pairing import Pairing
from coach import CoachError
from coach.storage import data_folder

_VALID = timedelta(days=365)  # Apple's devices refuse one that is valid for much longer
_RENEW = timedelta(days=300)  # heuristic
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


def certificate(address: str) -> Path:
    """With its key, in one private file. It is kept, so that a phone is warned of it only once."""
    name = hashlib.sha256(address.encode()).hexdigest()[:16]
    path = data_folder() / "certificates" / f"{name}.pem"
    if path.is_file() and time.time() - path.stat().st_mtime < _RENEW.total_seconds():
        return path
    now = datetime.now(UTC)
    # The issuer's key is thrown away, so trusting this certificate trusts no other.
    made = trustme.CA(organization_name="Vocal Coach").issue_cert(
        *dict.fromkeys([address, "localhost", "127.0.0.1"]),
        organization_name="Vocal Coach",
        not_before=now - timedelta(days=1),
        not_after=now + _VALID,
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:  # owner only
            draft.write(made.private_key_and_cert_chain_pem.bytes())
        return Path(draft.name).replace(path)
    except OSError as error:
        raise CoachError(
            f"The certificate could not be saved in {path.parent}: {error.strerror}."
        ) from None


def qr_code(url: str) -> segno.QRCode:
    return segno.make_qr(url, error="l")


def invite(url: str, pairing: Pairing | None, other_addresses: list[str]) -> None:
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
    if other_addresses:
        lines.append(
            f"If a phone cannot reach it, add --host {' or --host '.join(other_addresses)}."
        )
    print(*lines, sep="\n", file=sys.stderr)
