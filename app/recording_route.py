"""Where a recorder fetches its music and sends its take, in pieces that may be sent again."""

import secrets
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app.take_store import MAX_WAITING_BYTES
from coach.audio.decoding import MAX_FILE_MB
from coach.audio.take import Take
from visualizers.playback import to_flac

PIECE_BYTES = 2**20  # heuristic: a few seconds' sending on a poor connection
_HEADERS = {"Cache-Control": "no-store"}


@dataclass(eq=False)
class Inbox:
    """One recorder's, at an address that only its page knows. It goes when that page lets go."""

    ticket: str = field(default_factory=secrets.token_hex)
    music: Take | None = None
    take_id: str = ""  # of the take that is arriving
    wav: bytearray = field(default_factory=bytearray)
    confirmed_id: str = ""

    def __post_init__(self) -> None:
        _INBOXES[self.ticket] = self

    @property
    def path(self) -> str:
        return f"recording/{self.ticket}"

    def add(self, take_id: str, at: int, piece: bytes) -> None:
        """A piece that is repeated or out of turn changes nothing."""
        if take_id == self.confirmed_id:
            return
        if take_id != self.take_id:
            self.take_id, self.wav = take_id, bytearray()
        if at == len(self.wav):
            self.wav += piece

    def whole(self, take_id: str, size_bytes: int) -> bytes | None:
        return bytes(self.wav) if (take_id, size_bytes) == (self.take_id, len(self.wav)) else None

    def confirm(self) -> None:
        """The browser may now erase its copy."""
        self.confirmed_id, self.take_id, self.wav = self.take_id, "", bytearray()


_INBOXES: WeakValueDictionary[str, Inbox] = WeakValueDictionary()


def _inbox(request: Request) -> Inbox:
    if not (inbox := _INBOXES.get(request.path_params["ticket"])):
        raise HTTPException(404)
    return inbox


async def _receive(request: Request) -> Response:
    """Answers with how much of that take is here. An empty piece only asks."""
    inbox, piece = _inbox(request), b""
    take_id, at = request.path_params["take_id"], request.path_params["at"]
    try:
        async for chunk in request.stream():
            piece += chunk
            if len(piece) > PIECE_BYTES or at + len(piece) > MAX_FILE_MB * 2**20:
                raise HTTPException(413)
    except ClientDisconnect:
        raise HTTPException(400) from None
    arriving_bytes = sum(len(ref.wav) for each in _INBOXES.valuerefs() if (ref := each()))
    if piece and arriving_bytes + len(piece) > MAX_WAITING_BYTES:
        raise HTTPException(503)
    inbox.add(take_id, at, piece)
    answer = {"held_bytes": len(inbox.wav), "confirmed": take_id == inbox.confirmed_id}
    return JSONResponse(answer, headers=_HEADERS)


def _music(request: Request) -> Response:
    if not (music := _inbox(request).music):
        raise HTTPException(404)
    return Response(to_flac(music), headers=_HEADERS, media_type="audio/flac")


RECORDING_ROUTES = [
    Route("/recording/{ticket}/music", _music),
    Route("/recording/{ticket}/{take_id}/{at:int}", _receive, methods=["PUT"]),
]
