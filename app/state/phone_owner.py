"""How the owner's phone becomes known: it trades the QR code's secret for a cookie."""

import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

COOKIE = "__Host-vocal_coach_phone"
PATH = "/phone"
_SECRET_BYTES = 16


def _secret() -> str:
    return secrets.token_urlsafe(_SECRET_BYTES)


@dataclass(repr=False)
class PhoneOwner:
    """It lasts until the app stops. A code works once, so a photo or a history of it is no use."""

    address: str
    url: str
    _code: str = field(default_factory=_secret)
    _cookie: str = field(default_factory=_secret)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def link(self) -> str:
        """A browser sends no part of an address after "#", so no log can hold it."""
        return f"{self.url}{PATH}#{self._code}"

    def redeem(self, code: bytes) -> str | None:
        with self._lock:
            if not secrets.compare_digest(code, self._code.encode()):
                return None
            self._code = _secret()
            return self._cookie

    def knows(self, cookies: Mapping[str, str]) -> bool:
        given = str(cookies.get(COOKIE)).encode(errors="replace")
        return secrets.compare_digest(given, self._cookie.encode())
