import json
import random

import pytest
from starlette.applications import Starlette

from app.jobs.shares import BOOTH, BOOTH_S, Share
from app.server.routes.recording import RECORDING_ROUTES
from app.state.inboxes import PIECE_BYTES
from app.state.server_run import server_run
from tests.support import awaited


def put(path, body=b""):
    sent = []

    async def receive():
        return {"type": "http.request", "body": body}

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "PUT", "path": f"/{path}", "headers": []}
    awaited(Starlette(routes=RECORDING_ROUTES)(scope, receive, send))
    return json.loads(sent[1]["body"]) if sent[0]["status"] == 200 else sent[0]["status"]


@pytest.mark.parametrize("seed", range(5))
def test_pieces_may_repeat_and_come_out_of_turn(seed):
    chance, inbox, held = random.Random(seed), server_run().inboxes.open(Share()), 0
    wav = chance.randbytes(50)
    while held < len(wav):
        assert inbox.whole("take", len(wav)) is None
        at = chance.choice([held, chance.randrange(0, 50, 10)])
        held = put(f"{inbox.path}/take/{at}", wav[at : at + 10])["held_bytes"]
    assert (inbox.whole("take", len(wav)), inbox.whole("other", len(wav))) == (wav, None)


def test_a_confirmed_take_is_not_taken_twice():
    inbox = server_run().inboxes.open(Share())
    assert put(f"{inbox.path}/take/0", b"sung") == {"held_bytes": 4, "confirmed": False}
    inbox.confirm()
    assert put(f"{inbox.path}/take/0", b"sung") == {"held_bytes": 0, "confirmed": True}
    assert put(f"{inbox.path}/next/0", b"la") == {"held_bytes": 2, "confirmed": False}


def test_too_much_is_refused_and_an_inbox_goes_with_its_page():
    inbox = server_run().inboxes.open(Share())
    path = inbox.path
    assert put(f"{path}/take/0", bytes(PIECE_BYTES + 1)) == 413
    assert put(f"{path}/take/{2**40}", b"la") == 413
    assert not inbox.wav
    assert put(f"{server_run().inboxes.open(Share()).path}/take/0") == 404


@pytest.mark.parametrize(("stated_hz", "rate_hz"), [(8_000, 8_000), (2**32 - 1, 384_000)])
def test_a_booths_recording_stops_at_its_limit_whatever_the_page_does(stated_hz, rate_hz):
    inbox = server_run().inboxes.open(Share(BOOTH))
    wav = bytes(24) + stated_hz.to_bytes(4, "little") + bytes(16 + 2 * rate_hz * BOOTH_S)
    for at in range(0, len(wav), PIECE_BYTES):
        answer = put(f"{inbox.path}/take/{at}", wav[at : at + PIECE_BYTES])
    assert answer["held_bytes"] == len(wav)
    assert put(f"{inbox.path}/take/{len(wav)}", b"la") == 413
