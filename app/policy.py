"""Who is a visitor, and what visitors may do. `serve` sets it once, from the command line."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from coach import CoachError
from coach.coaches.catalogue import is_loopback

# The standard headers, and those of nginx, Cloudflare and Akamai.
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "cf-", "true-client-ip")


@dataclass
class Policy:
    shared: bool = False  # everyone is a visitor
    booth: bool = False
    trusted_proxy: str | None = None  # the name under which a proxy serves the host alone
    host_calls_left: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def is_visitor(self, headers: Mapping[str, str]) -> bool:
        """A proxy on this machine connects from loopback too, so only its headers tell."""
        given = {name.lower(): value for name, value in headers.items()}
        pages = (f"//{given.get('host', '')}", given.get("origin", ""))
        names = {name for each in pages if (name := urlsplit(each).hostname)}
        elsewhere = {name for name in names if not is_loopback(name)}
        forwarded = elsewhere or any(name.startswith(_PROXY_HEADERS) for name in given)
        return self.shared or (bool(forwarded) and elsewhere != {self.trusted_proxy})

    def spend(self, calls: int) -> None:
        """Count a visitor's calls with the host's keys, or refuse them."""
        with self._lock:
            if calls > self.host_calls_left:
                raise CoachError("The host's allowance of calls is used up. Enter your own key.")
            self.host_calls_left -= calls


POLICY = Policy()
