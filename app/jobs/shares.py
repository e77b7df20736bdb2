"""Each visitor's share of the server's memory, so that none can leave the others without."""

import threading
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Protocol
from weakref import WeakSet

from starlette.exceptions import HTTPException

from coach.audio.decoding import MAX_FILE_MB

MAX_ARRIVING_BYTES = 2 * 2**30  # heuristic: of all visitors; four files at the size limit
_WRAPPING_BYTES = 2**16  # heuristic: of the form in which a browser sends a file


class Allowance(NamedTuple):
    arriving_mb: int  # one page's uploads and recordings, until it takes them
    recording_s: int | None = None

    @property
    def arriving_bytes(self) -> int:
        return self.arriving_mb * 2**20 + _WRAPPING_BYTES


VISITOR = Allowance(MAX_FILE_MB)
# Heuristic: time for one who is still singing when the clock runs out, and a phone's video of it.
BOOTH_S = 45
BOOTH = Allowance(100, BOOTH_S)


@dataclass(eq=False)
class Share:
    """One visit's. The host has no allowance, and is never turned away for a visitor's sake."""

    allowance: Allowance | None = None
    device: str = ""  # its network address, since one person can open many pages


class Arrival(Protocol):
    """A recording or an upload. The browser still has it, so it can be dropped."""

    share: Share

    @property
    def held_bytes(self) -> int: ...

    def drop(self) -> None: ...


class Arrivals:
    def __init__(self) -> None:
        self._all: WeakSet[Arrival] = WeakSet()
        self._lock = threading.Lock()

    def add(self, arrival: Arrival) -> None:
        with self._lock:
            self._all.add(arrival)

    def of(self, share: Share) -> list[Arrival]:
        with self._lock:
            return [each for each in self._all if each.share is share]

    def check(self, share: Share, more_bytes: int) -> None:
        held_bytes = sum(each.held_bytes for each in self.of(share))
        if share.allowance and held_bytes + more_bytes > share.allowance.arriving_bytes:
            raise HTTPException(413, f"A page may send {share.allowance.arriving_mb} MB at a time.")

    def make_room(self, wanted: Arrival, more_bytes: int) -> None:
        """With no room left, the largest arrival of the device that holds most gives way."""
        if not wanted.share.allowance:
            return
        self.check(wanted.share, more_bytes)
        with self._lock:
            held = {each: each.held_bytes for each in self._all if each.share.allowance}
        held[wanted] = wanted.held_bytes + more_bytes
        while sum(held.values()) > MAX_ARRIVING_BYTES:
            by_device = Counter[str]()
            for each, size_bytes in held.items():
                by_device[each.share.device] += size_bytes
            ranks = {each: (by_device[each.share.device], held[each]) for each in held}
            largest = max(ranks, key=ranks.__getitem__)
            if ranks[largest] == ranks[wanted]:
                raise HTTPException(503, "Too much is being sent. Try again in a minute.")
            del held[largest]
            largest.drop()
