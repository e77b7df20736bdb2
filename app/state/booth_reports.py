"""Reports that singers at a booth asked to take home: in memory, for a short time, by a secret."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from app.jobs.shares import Share
from coach import CoachError

KEPT_MIN = 15  # heuristic: time to find a phone and join the Wi-Fi
FILE_NAME = "vocal-coach-review.html"
MAX_KEPT_BYTES = 200 * 2**20  # heuristic: a few hundred booth takes
_BYTES_PER_S = 16_500  # of a report: MP3 at 96 kbit/s in base64, and its tracks
_SECRET_BYTES = 16


@dataclass(frozen=True)
class BoothReport:
    html: bytes = field(repr=False)
    until_s: float  # on the wall clock, which also runs while a laptop sleeps
    device: str


class BoothReports:
    def __init__(self) -> None:
        self._kept: dict[str, BoothReport] = {}
        self._building: dict[Share, float] = {}  # the bytes set aside for each
        self._lock = threading.Lock()

    def add(self, share: Share, duration_s: float, build: Callable[[], str]) -> str:
        """Its secret. It is built outside the lock, so that nobody waits for another's."""
        secret = secrets.token_urlsafe(_SECRET_BYTES)
        self._set_aside(share, duration_s * _BYTES_PER_S)
        try:
            html = build().encode()
            self._kept[secret] = BoothReport(html, time.time() + 60 * KEPT_MIN, share.device)
        finally:
            del self._building[share]
        timer = threading.Timer(60 * KEPT_MIN, self.erase, [secret])
        timer.daemon = True
        timer.start()
        return secret

    def _set_aside(self, share: Share, size_bytes: float) -> None:
        """A device may hold no more than it leaves free for the others."""
        with self._lock:
            if share in self._building:
                raise CoachError("Your report is still being made. Try again in a moment.")
            held = [(each.device, size) for each, size in list(self._building.items())]
            held += [(each.device, len(each.html)) for each in list(self._kept.values())]
            held.append((share.device, size_bytes))
            own_bytes = sum(size for device, size in held if device == share.device)
            if own_bytes > MAX_KEPT_BYTES - sum(size for _, size in held):
                raise CoachError("Too many reports are waiting. Try again in a few minutes.")
            self._building[share] = size_bytes

    def get(self, secret: str) -> BoothReport | None:
        if (found := self._kept.get(secret)) and time.time() >= found.until_s:
            self.erase(secret)
        return self._kept.get(secret)

    def erase(self, secret: str) -> None:
        self._kept.pop(secret, None)


def path_of(secret: str) -> str:
    return f"/report/{secret}"
