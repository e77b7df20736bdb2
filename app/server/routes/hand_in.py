"""All that a student's link can ask. Its secret comes in a header or a form, and never in an
address. No route reads a cookie or asks who the host is."""

import asyncio
import base64
import hashlib
import logging
import re
from collections.abc import Awaitable, Callable
from functools import cache, partial
from html import escape
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from app.jobs.class_batch import STOPPED_BY_HER, Batch
from app.jobs.class_hand_ins import Ready
from app.pages.classroom import downloads
from app.server.routes.plain_page import plain_page
from app.state.inboxes import PIECE_BYTES
from app.state.server_run import server_run
from app.widgets import components, shapes
from coach import CoachError
from coach.practice.classroom.arriving import MAX_TAKE_MB, MAX_TAKES, Upload
from coach.practice.classroom.links import Holder, RefusedError, holder_of
from coach.practice.journal.class_lists import Student
from coach.practice.journal.inbox import Inbox
from coach.practice.journal.store import Journal
from coach.practice.sing_along.arranging import MAX_MUSIC_S

LINK_HEADER = "X-Link"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}
_FORM_BYTES = 1_000  # heuristic: a name, or a secret and a take's id
_BODY_S = 120  # heuristic: a piece at 70 kbit/s
_NO_LINK = (
    "This link does not work any more, or was not copied whole. Ask your teacher for a new one."
)
_NOT_RELEASED = "That review cannot be opened now. Your teacher may be changing it."
_TROUBLE = "Something went wrong on your teacher's computer. Try again soon."


def hand_in_app() -> Starlette:
    one_at_a_time = asyncio.Semaphore()  # a page takes seconds to make, and the teacher makes some
    return Starlette(
        routes=[
            Route("/", _guarded(_page)),
            Route("/status", _guarded(_status)),
            Route("/name", _guarded(_name), methods=["POST"]),
            Route("/song", _guarded(_song)),
            Route("/sound/{which}", _guarded(_sound)),
            Route("/take/{key}", _guarded(_take), methods=["PUT"]),
            Route("/review", _guarded(partial(_review, one_at_a_time)), methods=["POST"]),
        ]
    )


def _guarded(
    answer: Callable[[Request], Awaitable[Response]],
) -> Callable[..., Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            reply = await answer(request)
        except RefusedError as refusal:
            reply = _refusal(request, str(refusal), refusal.status)
        except (ClientDisconnect, TimeoutError):
            reply = _refusal(request, "The connection dropped. Try again.", 408)
        except (CoachError, OSError) as error:
            logging.getLogger(__name__).warning("A student's link failed: %s", error)
            reply = _refusal(request, _TROUBLE, 503)
        reply.headers.update(_HEADERS)
        return reply

    return endpoint


def _refusal(request: Request, cause: str, status: int) -> Response:
    if "text/html" in request.headers.get("accept", ""):
        return HTMLResponse(plain_page(f"<p>{escape(cause)}</p>"), status)
    return PlainTextResponse(cause, status)


async def _holder(secret: str, kind: str = "request") -> Holder:
    if not (holder := await run_in_threadpool(holder_of, Journal(), secret)):
        raise RefusedError(_NO_LINK, 404)
    server_run().hand_ins.count(secret, kind)
    return holder


async def _body(request: Request, most_bytes: int) -> bytes:
    too_large = RefusedError("That is too large to send at once.", 413)
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    body = bytearray()
    async with asyncio.timeout(_BODY_S):
        async for chunk in request.stream():
            body += chunk
            if len(body) > most_bytes:
                raise too_large
    return bytes(body)


def _batch(holder: Holder) -> Batch:
    return server_run().class_batches.of(Inbox.of(holder.book.assignment.id))


@cache
def _shell() -> tuple[str, str]:
    """The page, which is the same for all, and its content security policy."""
    code = components.script("hand_in")
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}' blob:; style-src 'unsafe-inline'; "
        "connect-src 'self' blob:; media-src blob:; form-action 'self'; base-uri 'none'"
    )
    style, words = (
        components.asset("hand_in.css"),
        "<noscript>This page needs JavaScript.</noscript>",
    )
    return plain_page(f"<style>{style}</style>{words}<main></main><script>{code}</script>"), policy


async def _page(_: Request) -> Response:
    page, policy = _shell()
    return HTMLResponse(page, headers={"Content-Security-Policy": policy})


async def _status(request: Request) -> Response:
    holder = await _holder(request.headers.get(LINK_HEADER, ""))
    return JSONResponse(await run_in_threadpool(_status_of, holder))


def _status_of(holder: Holder) -> shapes.HandInStatus:
    book, batch = holder.book, _batch(holder)
    files = batch.files()
    if not batch.busy and not all(each.error for each in files):  # since before a restart
        server_run().hand_ins.review(batch, book)
    waiting = [
        e.model_copy(update={"error": ""}) if e.error == STOPPED_BY_HER else e for e in files
    ]
    return {
        "title": book.assignment.name,
        "name": holder.name,
        "place": f"{book.assignment.id} {holder.sender}",
        "is_own_link": isinstance(holder.who, Student),
        "is_open": holder.is_open,
        "takes": [
            {"take": e.take, "arrived_s": e.arrived_s, "state": e.state, "is_typed": e.is_typed}
            for e in holder.receipts(waiting)
        ],
        "max_takes": MAX_TAKES,
        "max_mb": MAX_TAKE_MB,
        "max_s": MAX_MUSIC_S,
        "piece_bytes": PIECE_BYTES,
    }


async def _name(request: Request) -> Response:
    holder = await _holder(request.headers.get(LINK_HEADER, ""), "name")
    typed = (await _body(request, _FORM_BYTES)).decode(errors="replace")
    return JSONResponse({"link": await run_in_threadpool(holder.join, typed)})


async def _ready(request: Request, kind: str) -> Ready:
    holder = await _holder(request.headers.get(LINK_HEADER, ""), kind)
    if not holder.who:
        raise RefusedError("Type your name first.")
    work = await run_in_threadpool(server_run().hand_ins.reading, holder.book)
    await asyncio.shield(asyncio.wrap_future(work.future))
    if not work.result:
        raise CoachError(work.error)
    return work.result


async def _song(request: Request) -> Response:
    """Apart from the status, which need not wait until the melody has been read."""
    ready = await _ready(request, "request")
    song = shapes.HandInSong(
        words=ready.words, has_example=bool(ready.example), music=ready.music_id
    )
    return JSONResponse(song)


async def _sound(request: Request) -> Response:
    ready = await _ready(request, "download")
    sounds = {"example": ready.example, "music": ready.music}
    if not (sound := sounds.get(request.path_params["which"])):
        raise RefusedError("This assignment has no such sound.", 404)
    return Response(sound, media_type="audio/mpeg")


async def _take(request: Request) -> Response:
    """Answers with how much of that take is here. An empty piece only asks."""
    holder, asked = await _holder(request.headers.get(LINK_HEADER, "")), request.query_params
    at, size, music = (asked.get(name, "") for name in ("at", "size", "music"))
    if not re.fullmatch("[0-9]{1,15} [0-9]{1,15} ([0-9a-f]{64})?", f"{at} {size} {music}"):
        raise RefusedError("That request is not one that this page makes.", 400)
    batch, key = _batch(holder), request.path_params["key"]
    upload = Upload(holder, batch.inbox, key, asked.get("name", ""), int(size))
    receive = partial(server_run().hand_ins.receive, batch, upload, int(at))
    try:
        upload.check()
    except RefusedError:  # the piece is not read, but a take that came in time is still confirmed
        held_bytes = await run_in_threadpool(receive, b"", music)
    else:
        held_bytes = await run_in_threadpool(receive, await _body(request, PIECE_BYTES), music)
    return JSONResponse({"held_bytes": held_bytes or 0, "is_handed_in": held_bytes is None})


async def _review(turn: asyncio.Semaphore, request: Request) -> Response:
    form = dict(parse_qsl((await _body(request, _FORM_BYTES)).decode(errors="replace")))
    holder, take = await _holder(form.get("link", ""), "download"), form.get("take", "")
    if not await run_in_threadpool(holder.may_open, take):
        raise RefusedError(_NOT_RELEASED, 404)
    async with turn:
        # She may have reopened or moved it, or replaced the link, during the wait.
        if not await run_in_threadpool((await _holder(form["link"])).may_open, take):
            raise RefusedError(_NOT_RELEASED, 404)
        page = await run_in_threadpool(downloads.one_page, holder.book, take, if_released=True)
    saved = {"Content-Disposition": 'attachment; filename="my-review.html"'}
    return HTMLResponse(page, headers=saved if "save" in form else {})
