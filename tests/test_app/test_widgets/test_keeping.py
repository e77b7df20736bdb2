"""Keeping a take files it, and the singer's range, under the right names."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from app.state.voice_range import VoiceRange
from coach.audio.take import RATE_HZ
from coach.practice.journal.progress import whole_takes
from coach.practice.journal.setup import SungTo
from coach.practice.journal.store import Journal
from coach.practice.sing_along import instruments
from coach.reference.melody import Target
from coach.reference.reading import tunes
from examples.voice import Sung, sing
from tests.journals import places
from tests.pages import button, field, said, upload
from tests.test_app.test_widgets.test_music_panel import flac

SCALE = [note.midi - 4 for note in tunes()["five-note-scale"].notes][:9]
BRING = "Audio or video file"


def sung(notes, note_s=0.45):
    return flac(sing([Sung(midi, note_s) for midi in notes]))


@pytest.fixture(scope="module")
def scale():
    return sung(SCALE)


def kept(page, **names):
    for label, name in names.items():
        field(page, label.title()).input(name)
    button(page, "Keep").click().run()
    assert not page.exception
    return page


def journal_page():
    code = "from app.pages.journal.page import show; show()"
    return AppTest.from_string(code, default_timeout=90).run()


def test_default_names_join_no_songs_and_singer_and_range_outlast_a_restart(new_page, home, scale):
    first, second = (
        upload(new_page().run(), BRING, "Voice memo.flac", take)
        for take in (scale, sung(SCALE[::-1][1:]))
    )
    kept(first), kept(second)
    assert places(Journal()) == [("Me", "Voice memo"), ("Me", "Voice memo (2)")]
    assert field(second, "Song").value == "Voice memo (2)"
    Journal().set_range("Me", (45, 60))

    second.session_state.visit.states[VoiceRange] = VoiceRange(60, 77)
    assert "C4 to F5 is this singer's range" in [each.label for each in second.run().checkbox]
    kept(kept(second), singer="Ann")
    assert [Journal().range_midi(name) for name in ("Me", "Ann")] == [(45, 60), (60, 77)]
    assert {song for singer, song in places(Journal()) if singer == "Me"} == {"Voice memo"}

    restarted = upload(new_page().run(), BRING, "Voice memo.flac", sung(SCALE[2:]))
    assert [field(restarted, each).value for each in ("Singer", "Song")] == [
        "Ann",
        "Voice memo (3)",
    ]


def test_a_slow_take_leaves_a_quick_one_whole_and_a_kept_take_has_its_music(new_page, home, scale):
    chords = [Target(n / 2, n / 2 + 0.4, 44 + n % 3 * 7) for n in range(12)]
    band = flac(instruments.play(chords, instruments.STRUCK, 6 * RATE_HZ))
    page = new_page().run()
    for take in (sung(SCALE, 1.0), sung(SCALE[:4], 1.3)):
        kept(upload(page, BRING, "scale.flac", take), song="Scale")
    kept(upload(page, BRING, "scale.flac", scale), song="Scale")
    slow, part, quick = Journal().entries()
    assert quick.measures["sung_s"] < slow.measures["sung_s"] / 2 < part.measures["sung_s"]
    assert whole_takes([slow, part, quick]) == [slow, quick]

    tracks, sound = Journal().sound(quick.id)
    Journal().keep("Scale", quick.review, {}, tracks, sound, sung_to=SungTo(band, in_step=True))
    page = journal_page()
    (given,) = (each for each in page.get("bidi_component") if '"view"' in each.proto.json)
    assert json.loads(given.proto.json)["other"] == {"offset_s": 0, "has_music": True}

    whole = Journal().path.read_bytes()
    at = whole.index(Journal().sound(slow.id)[1][30_000:30_016]) // 4096 * 4096
    Journal().path.write_bytes(whole[:at] + bytes(4096) + whole[at + 4096 :])
    assert "Damaged: the sound of scale.flac" in said(page.run())
