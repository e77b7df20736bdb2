import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from app.jobs.booth_takes import within_limit
from app.jobs.shares import BOOTH, BOOTH_S, Share
from app.pages.booth import take_home
from app.server import start as server
from app.server.routes.booth_report import BOOTH_REPORT_ROUTE
from app.state import booth_reports
from app.state.booth_reports import KEPT_MIN, BoothReports
from app.state.server_run import server_run
from coach import CoachError, pipeline
from coach.audio.decoding import decode_take
from examples.takes import EXAMPLES
from tests.pages import button, review_shown, said, upload
from tests.support import write_wav
from visualizers.reward import fix

UPLOAD = "No microphone? Upload a take of up to 45 seconds"
DESK = "https://192.0.2.7:8501"  # only ever drawn as a code


def fetch(secret, **query):
    request = SimpleNamespace(path_params={"secret": secret}, query_params=query)
    return BOOTH_REPORT_ROUTE.endpoint(request)


def test_from_a_refusal_to_a_report_that_was_asked_for(
    new_page, synthetic_take, tmp_path, monkeypatch
):
    monkeypatch.setattr(server_run().policy, "booth", True)
    monkeypatch.setattr(server_run().policy, "shared", True)
    monkeypatch.setattr(server_run().policy, "network_url", DESK)
    monkeypatch.setattr(server_run().booth_reports, "_kept", kept := {})
    codes = []
    monkeypatch.setattr(take_home, "show_code", lambda url, _: codes.append(url))
    silence = write_wav(tmp_path / "silence.wav", np.zeros(96_000, np.float32))
    page = upload(new_page().run(), UPLOAD, silence.name, silence.read_bytes())
    assert "silent" in said(page)
    button(page, "Try again").click().run()
    assert page.session_state.visit.share.allowance == BOOTH
    song = write_wav(tmp_path / "song.wav", np.tile(EXAMPLES[0].take().samples, 4))
    assert "takes up to 45 seconds" in said(upload(page, UPLOAD, song.name, song.read_bytes()))
    button(page, "Try again").click().run()
    shown = review_shown(upload(page, UPLOAD, "take.wav", synthetic_take.read_bytes()))
    assert shown["strength"]["span"] and shown["fixed"] and shown["next"]
    assert "major" not in json.dumps(shown | {"tracks": None}).lower()
    assert not kept and not codes

    button(page, "Make my report").click().run()
    (secret,) = kept
    assert codes[-1] == f"{DESK}/report/{secret}"
    assert "attachment" in fetch(secret, **{"as": "file"}).headers["content-disposition"]
    assert not page.get("link_button")  # a tab would be there for the next singer
    (frame,) = button(page, "Open it here").click().run().get("iframe")
    assert secret in frame.proto.src
    button(page, "Erase it now").click().run()
    assert fetch(secret).status_code == 404
    button(page, "Make my report").click().run()
    button(page, "Next singer").click().run()
    (other,) = kept
    assert other != secret and b"take.wav" in fetch(other, **{"as": "page"}).body
    later_s = time.time() + 60 * KEPT_MIN
    monkeypatch.setattr(booth_reports, "time", SimpleNamespace(time=lambda: later_s))
    assert fetch(other).status_code == 404 and not kept


def test_a_report_leaves_memory_unasked_and_one_too_many_is_not_built(monkeypatch):
    store = BoothReports()
    with pytest.raises(CoachError, match="Too many reports"):
        store.add(Share(), 4 * 3_600, pytest.fail)
    monkeypatch.setattr(booth_reports, "KEPT_MIN", 0)
    store.add(Share(), 1, lambda: "a report")
    deadline_s = time.monotonic() + 30
    while store._kept and time.monotonic() < deadline_s:
        time.sleep(0.01)
    assert not store._kept


def test_nobody_waits_for_anothers_report_or_loses_their_room_to_it(monkeypatch):
    store, began, may_end = BoothReports(), threading.Event(), threading.Event()
    monkeypatch.setattr(booth_reports, "MAX_KEPT_BYTES", 10 * booth_reports._BYTES_PER_S)

    def add(share, duration_s, build):
        return store.add(share, duration_s, build)

    with ThreadPoolExecutor(1) as other:
        slow = other.submit(add, own := Share(BOOTH, "a"), 4, lambda: began.set() or ended(may_end))
        began.wait(60)
        quick = add(Share(BOOTH, "b"), 1, lambda: "quick")
        with pytest.raises(CoachError, match="still being made"):
            add(own, 1, pytest.fail)
        with pytest.raises(CoachError, match="Too many reports"):
            add(Share(BOOTH, "a"), 2, pytest.fail)
        assert add(Share(BOOTH, "c"), 2, str) and not slow.done()
        may_end.set()
    assert [store.get(each).html for each in (quick, slow.result())] == [b"quick", b"True"]


def ended(event):
    return str(event.wait(20))


def test_a_booths_take_is_measured_however_it_came(tmp_path):
    def take(duration_s):
        wav = write_wav(tmp_path / "take.wav", np.full(duration_s * 32_000, 0.1, np.float32))
        return within_limit(partial(decode_take, wav.read_bytes(), wav.name))

    assert take(BOOTH_S).file_duration_s == BOOTH_S
    with pytest.raises(CoachError, match="up to 45 seconds"):
        take(BOOTH_S + 1)


def test_the_fixed_phrase_is_no_longer_flat():
    take = EXAMPLES[0].take()
    fixed = fix(take, pipeline.run(pipeline.Request(take)))
    first = round(fixed.start_s * 32_000)
    samples = take.samples.copy()
    samples[first : first + len(fixed.samples)] = fixed.samples

    def flat_places(sound):
        found = pipeline.run(pipeline.Request(sound)).findings
        return sum(each.past_limit for each in found if each.issue == "flat_notes")

    assert flat_places(take.with_samples(samples)) < flat_places(take)


def test_only_an_address_on_a_network_is_offered_to_phones(monkeypatch):
    monkeypatch.setattr(server.phone, "network_addresses", lambda: ["192.0.2.7"])
    assert server._network_url("0.0.0.0", 8501, secure=True) == DESK
    assert server._network_url("127.0.0.1", 8501, secure=False) is None
    with pytest.raises(CoachError, match="leave out --booth or --present"):
        server.serve("127.0.0.1", None, open_browser=False, booth=True, present=True)
