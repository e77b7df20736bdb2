"""Where recordings arrive, in pieces that may be sent again."""

import secrets
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from starlette.exceptions import HTTPException

from app.jobs.shares import Arrivals, Share
from coach.audio.take import Take

PIECE_BYTES = 2**20  # heuristic: a few seconds' sending on a poor connection
_WAV_HEADER_BYTES = 44
_RATE_FIELD = slice(24, 28)  # of that header
_MAX_RATE_HZ = 384_000  # the highest at which a browser records


@dataclass(eq=False)
class Inbox:
    """One recorder's, at an address that only its page knows."""

    arrivals: Arrivals
    share: Share
    ticket: str = field(default_factory=secrets.token_hex)
    music: Take | None = None
    take_id: str = ""  # of the take that is arriving
    wav: bytearray = field(default_factory=bytearray)
    confirmed_id: str = ""

    @property
    def path(self) -> str:
        return f"recording/{self.ticket}"

    @property
    def held_bytes(self) -> int:
        return len(self.wav)

    def drop(self) -> None:
        """The browser, if it is still there, sends it again."""
        self.wav = bytearray()

    def add(self, take_id: str, at: int, piece: bytes) -> None:
        """A piece that is repeated or out of turn changes nothing."""
        if take_id == self.confirmed_id:
            return
        if take_id != self.take_id:
            self.take_id, self.wav = take_id, bytearray()
        if piece and at == len(self.wav):
            self._check_length(piece)
            self.arrivals.make_room(self, len(piece))
            self.wav += piece

    def _check_length(self, piece: bytes) -> None:
        if not (longest_s := self.share.allowance and self.share.allowance.recording_s):
            return
        header = self.wav[:_WAV_HEADER_BYTES] + piece[:_WAV_HEADER_BYTES]
        rate_hz = min(int.from_bytes(header[_RATE_FIELD], "little"), _MAX_RATE_HZ)
        if len(self.wav) + len(piece) > _WAV_HEADER_BYTES + 2 * rate_hz * longest_s:  # 16-bit mono
            raise HTTPException(413, f"A recording here may last {longest_s} seconds.")

    def whole(self, take_id: str, size_bytes: int) -> bytes | None:
        return bytes(self.wav) if (take_id, size_bytes) == (self.take_id, len(self.wav)) else None

    def confirm(self) -> None:
        """The browser may now erase its copy."""
        self.confirmed_id, self.take_id, self.wav = self.take_id, "", bytearray()


class Inboxes:
    """Each goes with the page that holds it."""

    def __init__(self, arrivals: Arrivals) -> None:
        self._arrivals = arrivals
        self._by_ticket: WeakValueDictionary[str, Inbox] = WeakValueDictionary()

    def open(self, share: Share) -> Inbox:
        self._arrivals.add(inbox := Inbox(self._arrivals, share))
        self._by_ticket[inbox.ticket] = inbox
        return inbox

    def find(self, ticket: str) -> Inbox | None:
        return self._by_ticket.get(ticket)

    def close(self, share: Share) -> None:
        """Drops its recordings and uploads, whatever else may still hold them."""
        for arrival in self._arrivals.of(share):
            arrival.drop()
            if isinstance(arrival, Inbox):
                arrival.music = None
                self._by_ticket.pop(arrival.ticket, None)
