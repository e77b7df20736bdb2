"""Where a recorder fetches its music and sends its take, in pieces that may be sent again."""

import secrets
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app.jobs.shares import ARRIVALS, Share, current_share
from coach.audio.decoding import MAX_FILE_MB
from coach.audio.take import Take
from visualizers.playback import to_wav

PIECE_BYTES = 2**20  # heuristic: a few seconds' sending on a poor connection
_WAV_HEADER_BYTES = 44
_RATE_FIELD = slice(24, 28)  # of that header
_MAX_RATE_HZ = 384_000  # the highest at which a browser records
_HEADERS = {"Cache-Control": "no-store"}


@dataclass(eq=False)
class Inbox:
    """One recorder's, at an address that only its page knows."""

    ticket: str = field(default_factory=secrets.token_hex)
    share: Share = field(default_factory=current_share)
    music: Take | None = None
    take_id: str = ""  # of the take that is arriving
    wav: bytearray = field(default_factory=bytearray)
    confirmed_id: str = ""

    def __post_init__(self) -> None:
        _INBOXES[self.ticket] = self
        ARRIVALS.add(self)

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
            ARRIVALS.make_room(self, len(piece))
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


_INBOXES: WeakValueDictionary[str, Inbox] = WeakValueDictionary()


def find_inbox(ticket: str) -> Inbox | None:
    return _INBOXES.get(ticket)


def close_inboxes(share: Share) -> None:
    """Whatever else may still hold them."""
    for inbox in ARRIVALS.of(share):
        if isinstance(inbox, Inbox):
            inbox.music = None
            _INBOXES.pop(inbox.ticket, None)


def _inbox(request: Request) -> Inbox:
    if not (inbox := find_inbox(request.path_params["ticket"])):
        raise HTTPException(404)
    return inbox


async def _receive(request: Request) -> Response:
    """Answers with how much of that take is here. An empty piece only asks."""
    _inbox(request)
    piece = b""
    take_id, at = request.path_params["take_id"], request.path_params["at"]
    try:
        async for chunk in request.stream():
            piece += chunk
            if len(piece) > PIECE_BYTES or at + len(piece) > MAX_FILE_MB * 2**20:
                raise HTTPException(413)
    except ClientDisconnect:
        raise HTTPException(400) from None
    inbox = _inbox(request)  # it may have closed meanwhile
    inbox.add(take_id, at, piece)
    answer = {"held_bytes": inbox.held_bytes, "confirmed": take_id == inbox.confirmed_id}
    return JSONResponse(answer, headers=_HEADERS)


def _music(request: Request) -> Response:
    if not (music := _inbox(request).music):
        raise HTTPException(404)
    return Response(to_wav(music), headers=_HEADERS, media_type="audio/wav")


RECORDING_ROUTES = [
    Route("/recording/{ticket}/music", _music),
    Route("/recording/{ticket}/{take_id}/{at:int}", _receive, methods=["PUT"]),
]
