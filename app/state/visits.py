"""Whose work and takes are whose, so that they go when that page goes."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakSet

from app.jobs.shares import Share
from app.jobs.take_store import IDLE_S, TakeStore
from app.jobs.work import Work
from app.state.inboxes import Inboxes

AWAY_S = 10  # heuristic: longer than a reload
GONE_S = 120  # heuristic: a dropped connection, such as a locked phone's, can resume this long
SWEEP_S = 2  # heuristic: also the time that another page has to start a download
_WITHDRAWALS = 2  # Streamlit drops a download only when it is told twice


@dataclass(eq=False)
class Visit:
    """One open page. The host's passes to the next page that the same browser opens."""

    browser: str  # empty for a visitor, since the next person may sit at the same browser
    share: Share = field(default_factory=Share)
    sessions: set[str] = field(default_factory=set)
    states: dict[type, Any] = field(default_factory=dict)
    brief_states: dict[type, Any] = field(default_factory=dict)  # such as keys: never past `GONE_S`
    take_keys: set[str] = field(default_factory=set)
    works: WeakSet[Work[Any]] = field(default_factory=WeakSet)
    seen_at_s: float = 0.0
    withdrawals: int = 0


class Visits:
    def __init__(self, takes: TakeStore, inboxes: Inboxes) -> None:
        self._takes, self._inboxes = takes, inboxes
        self._visits: set[Visit] = set()
        self._lock = threading.Lock()

    def see(self, visit: Visit, session: str) -> None:
        with self._lock:
            visit.sessions.add(session)
            visit.seen_at_s, visit.withdrawals = time.monotonic(), 0
            self._visits.add(visit)

    def at(self, session: str) -> Visit | None:
        with self._lock:
            return next((each for each in self._visits if session in each.sessions), None)

    def left_by(self, browser: str, is_open: Callable[[str], bool]) -> Visit | None:
        """The one that this browser closed or reloaded last."""
        with self._lock:
            own = (each for each in self._visits if browser and each.browser == browser)
            left = (each for each in own if not any(map(is_open, each.sessions)))
            return max(left, key=lambda each: each.seen_at_s, default=None)

    def sweep(self, is_open: Callable[[str], bool], withdraw: Callable[[str], None]) -> set[str]:
        """`withdraw` stops serving a session's sounds and downloads. Gives those to close."""
        gone = set[str]()
        with self._lock:
            for visit in list(self._visits):
                if any(map(is_open, visit.sessions)):
                    visit.seen_at_s, visit.withdrawals = time.monotonic(), 0
                away_s = time.monotonic() - visit.seen_at_s
                if away_s > AWAY_S and visit.withdrawals < _WITHDRAWALS:
                    visit.withdrawals += 1
                    self._takes.stop(*visit.take_keys)
                    for work in list(visit.works):
                        work.cancel()
                    for session in visit.sessions:
                        withdraw(session)
                if away_s > GONE_S:
                    self._inboxes.close(visit.share)
                    visit.brief_states.clear()
                    gone |= visit.sessions
                    visit.sessions = set()
                if away_s > (IDLE_S if visit.browser else GONE_S):
                    self._takes.forget(*visit.take_keys)
                    visit.states.clear()
                    self._visits.remove(visit)
        return gone
