"""Who is a visitor, and what visitors may do. `serve` sets it once, from the command line."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from app.state.phone_owner import PhoneOwner
from coach import CoachError
from coach.coaches.catalogue import is_loopback

# The standard headers, and those of nginx, Cloudflare and Akamai.
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "cf-", "true-client-ip")


@dataclass
class Policy:
    shared: bool = False  # everyone is a visitor
    booth: bool = False
    present: bool = False
    network_url: str | None = None  # where other devices find the app, if they can
    trusted_proxy: str | None = None  # the name under which a proxy serves the host alone
    pairing: PhoneOwner | None = None  # the network is served, and the host's phone is the host
    names: frozenset[str] = frozenset()  # that the app answers to, besides this machine's
    host_calls_left: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def answers_to(self, host: str) -> bool:
        """A web page elsewhere must not reach the host's app by pointing its own name at it."""
        name = _name(f"//{host}")
        return self.shared or is_loopback(name) or name in self.names

    def is_visitor(
        self,
        headers: Mapping[str, str],
        peer: str | None = None,
        cookies: Mapping[str, str] | None = None,
    ) -> bool:
        """A proxy on this machine connects from loopback too, so only its headers tell.

        `peer` is the address that connected, or None for this machine.
        """
        if self.pairing and self.pairing.knows(cookies or {}) and self.may_be_a_phone(headers):
            return False
        if self.pairing and peer and not is_loopback(peer):
            return True
        elsewhere = _names_elsewhere(headers)
        forwarded = elsewhere or _is_proxied(headers)
        return self.shared or (bool(forwarded) and elsewhere != {self.trusted_proxy})

    def may_be_a_phone(self, headers: Mapping[str, str]) -> bool:
        """It came straight to the QR code's address, from a page of ours."""
        if self.shared or not self.pairing or _is_proxied(headers):
            return False
        return _names_elsewhere(headers) <= {self.pairing.address}

    def spend(self, calls: int) -> None:
        """Count a visitor's calls with the host's keys, or refuse them."""
        with self._lock:
            if calls > self.host_calls_left:
                raise CoachError("The host's allowance of calls is used up. Enter your own key.")
            self.host_calls_left -= calls


def _is_proxied(headers: Mapping[str, str]) -> bool:
    return any(name.lower().startswith(_PROXY_HEADERS) for name in headers)


def _names_elsewhere(headers: Mapping[str, str]) -> set[str]:
    given = {name.lower(): value for name, value in headers.items()}
    pages = (given.get("host") and f"//{given['host']}", given.get("origin"))
    return {name for each in pages if each and not is_loopback(name := _name(each))}


def _name(url: str) -> str:
    """What has no host name, such as the origin "null", stands for itself."""
    try:
        return urlsplit(url).hostname or url
    except ValueError:
        return url
