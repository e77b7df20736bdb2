"""Where a recorder fetches its music and sends its take, in pieces that may be sent again."""

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from app.state.inboxes import PIECE_BYTES, Inbox
from app.state.server_run import server_run
from coach.audio.decoding import MAX_FILE_MB
from visualizers.playback import to_wav

_HEADERS = {"Cache-Control": "no-store"}


def _inbox(request: Request) -> Inbox:
    if not (inbox := server_run().inboxes.find(request.path_params["ticket"])):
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
