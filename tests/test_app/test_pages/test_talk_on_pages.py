"""What leaves the pages has no talk, unless the singer chose that or it is a benchmark's."""

import json
from base64 import b64decode

from streamlit.testing.v1 import AppTest

from app.widgets import common
from app.widgets.take_panel import CurrentTake
from coach.audio.decoding import decode_take
from coach.audio.take import RATE_HZ
from tests.pages import button, said, upload
from tests.talk import loudness, talk_between_songs
from visualizers.playback import to_flac


def test_a_comparison_sends_and_saves_no_talk(singing, provider, monkeypatch):
    take, _, talk_s = talk_between_songs(singing)
    downloads = []
    monkeypatch.setattr(common, "download", lambda _, data, *__, **___: downloads.append(data))

    def has_talk(packed):
        return loudness(decode_take(b64decode(packed), "").samples, RATE_HZ, talk_s) > 0.05

    def compare():
        button(page, "Compare").click().run()
        sent = provider.received.pop().clips[0]["data"].rpartition(",")[2]
        return has_talk(sent), has_talk(json.loads(downloads[-1]())["sound_mp3"])

    code = "from app.pages.compare.page import show; show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    upload(page, "Audio or video file", "lesson.flac", to_flac(take))
    page.multiselect(key="compared").set_value(["acoustic", "gemini-3-flash-preview"]).run()
    assert "is silenced beforehand" in said(page)
    assert compare() == (False, False)

    page.toggle(key="send_talk").set_value(True).run()
    assert "silenced" not in said(page)
    assert compare() == (True, False)

    page.toggle(key="send_talk").set_value(False).run()
    page.session_state.visit.states[CurrentTake].example_id = "of the benchmark"
    page.multiselect(key="compared").set_value(["acoustic", "gpt-audio-1.5"]).run()
    assert compare() == (True, True)
