import json
import time
from types import SimpleNamespace

import numpy as np
import pytest

from app import keepsakes, server
from app.keepsakes import KEEPSAKE_ROUTE, KEEPSAKES, KEPT_MIN, Keepsakes
from app.policy import POLICY
from app.views import take_home
from coach import CoachError, pipeline
from examples.takes import EXAMPLES
from tests.pages import button, review_shown, said, upload
from tests.support import write_wav
from visualizers.reward import fix

UPLOAD = "No microphone? Upload a take"
DESK = "https://192.0.2.7:8501"  # only ever drawn as a code


def fetch(secret, **query):
    request = SimpleNamespace(path_params={"secret": secret}, query_params=query)
    return KEEPSAKE_ROUTE.endpoint(request)


def test_from_a_refusal_to_a_report_that_was_asked_for(
    new_page, synthetic_take, tmp_path, monkeypatch
):
    monkeypatch.setattr(POLICY, "booth", True)
    monkeypatch.setattr(POLICY, "network_url", DESK)
    monkeypatch.setattr(KEEPSAKES, "_kept", kept := {})
    codes = []
    monkeypatch.setattr(take_home, "show_code", lambda url, _: codes.append(url))
    silence = write_wav(tmp_path / "silence.wav", np.zeros(96_000, np.float32))
    page = upload(new_page().run(), UPLOAD, silence.name, silence.read_bytes())
    assert "silent" in said(page)
    button(page, "Try again").click().run()
    shown = review_shown(upload(page, UPLOAD, "take.wav", synthetic_take.read_bytes()))
    assert shown["strength"]["span"] and shown["fixed"] and shown["next"]
    assert "major" not in json.dumps(shown | {"tracks": None}).lower()
    assert not kept and not codes

    button(page, "Make my report").click().run()
    (secret,) = kept
    assert codes[-1] == f"{DESK}/report/{secret}"
    assert "attachment" in fetch(secret, **{"as": "file"}).headers["content-disposition"]
    button(page, "Erase it now").click().run()
    assert fetch(secret).status_code == 404
    button(page, "Make my report").click().run()
    button(page, "Next singer").click().run()
    (other,) = kept
    assert other != secret and b"take.wav" in fetch(other, **{"as": "page"}).body
    later_s = time.time() + 60 * KEPT_MIN
    monkeypatch.setattr(keepsakes, "time", SimpleNamespace(time=lambda: later_s))
    assert fetch(other).status_code == 404 and not kept


def test_a_report_leaves_memory_unasked_and_one_too_many_is_not_built(monkeypatch):
    store = Keepsakes()
    with pytest.raises(CoachError, match="Too many reports"):
        store.add(4 * 3_600, pytest.fail)
    monkeypatch.setattr(keepsakes, "KEPT_MIN", 0)
    store.add(1, lambda: "a report")
    deadline_s = time.monotonic() + 30
    while store._kept and time.monotonic() < deadline_s:
        time.sleep(0.01)
    assert not store._kept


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
