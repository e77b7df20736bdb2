"""Music to sing to, through the real page with no browser."""

import json

import numpy as np
import pytest

from app.pages.coach.practice import PracticeWindow
from app.state.server_run import server_run
from app.state.voice_range import VoiceRange
from app.widgets import live
from app.widgets.take_panel import CurrentTake
from coach.audio.decoding import decode_take
from coach.audio.take import RATE_HZ, Take
from coach.practice.sing_along import instruments
from coach.reference.melody import Target
from coach.reference.reading import tunes
from examples.voice import Sung, sing
from tests import scores
from tests.pages import button, review_shown, said, upload
from visualizers.playback import to_flac


def flac(samples):
    return to_flac(Take("", np.asarray(samples, np.float32), len(samples) / RATE_HZ))


def music_given(page):
    """What the recorder is told to play."""
    given = (json.loads(each.proto.json) for each in page.get("bidi_component"))
    return next(each["music"] for each in given if "piece_bytes" in each)


def reviews_of(page):
    return server_run().takes.get(page.session_state.visit.states[CurrentTake].key)


@pytest.fixture(scope="module")
def scale_a_third_down():
    notes = tunes()["five-note-scale"].notes
    return flac(sing([Sung(note.midi - 4, note.end_s - note.start_s) for note in notes]))


def test_a_recording_is_reviewed_with_what_was_played_and_in_its_key(
    new_page, monkeypatch, scale_a_third_down
):
    given_to, recorder = [], live.recorder
    monkeypatch.setattr(
        live, "recorder", lambda bring, **given: given_to.append(given) or recorder(bring, **given)
    )
    page = new_page().run()
    assert (music_given(page), list(page.radio), list(page.slider)) == (None, [], [])
    page.session_state.visit.states[VoiceRange] = VoiceRange(55, 64)
    page.selectbox(key="tune").select("five-note-scale").run()
    page.toggle(key="same_key").set_value(True)
    page.radio(key="source").set_value("guide").run()
    assert "For your range: four semitones down." in said(page)
    button(page, "Use that key").click().run()
    music = music_given(page)
    assert [note["midi"] for note in music["notes"]][:3] == [56, 58, 60]
    played = server_run().inboxes.find(music["url"].split("/")[1]).music
    sung_to = given_to[-1]["music"].sung_to
    assert sung_to.in_step
    assert decode_take(sung_to.flac, "").samples == pytest.approx(played.samples, abs=1e-4)

    # A guide is not what an uploaded take was sung to, until the singer says so.
    upload(page, "Audio or video file", "scale.flac", scale_a_third_down)
    assert reviews_of(page).sound.sung_to is None
    button(page, "My take was sung to this").click().run()
    assert len(reviews_of(page).with_samples(lambda take: take.backing)) == len(played.samples)
    notes = review_shown(page)["melody"]["notes"]
    assert [(round(n["midi"]), n["faults"]) for n in notes][:3] == [(56, []), (58, []), (60, [])]
    page.slider(key="semitones").set_value(2).run()
    assert review_shown(page)["melody"]["notes"] == notes
    assert not page.exception


def test_a_backing_track_is_looped_and_given_to_an_uploaded_take(new_page, scale_a_third_down):
    notes = [Target(n / 2, n / 2 + 0.4, 44 + n % 3 * 7) for n in range(12)]
    track = flac(instruments.play(notes, instruments.STRUCK, 6 * RATE_HZ))
    page = upload(new_page().run(), "A backing track", "silence.flac", flac(np.zeros(RATE_HZ)))
    assert "The file is silent." in said(page) and music_given(page) is None
    upload(page, "A backing track", "band.flac", track)
    assert (music_given(page)["notes"], music_given(page)["loop_s"]) == ([], None)
    upload(page, "Audio or video file", "scale.flac", scale_a_third_down)
    given = reviews_of(page).with_samples(lambda take: (len(take.backing), take.in_step))
    assert given == (6 * RATE_HZ, False)  # on its own clock, with no count-in
    assert button(page, "Review my take with no backing")
    page.slider(key="part_s").set_value((1.0, 3.0)).run()
    assert music_given(page)["loop_s"] == pytest.approx([0, 5], abs=0.1)
    page.slider(key="part_s").set_value((6.0, 6.0)).run()
    assert "band.flac is silent from" in said(page) and music_given(page) is None
    assert not page.exception


def test_a_score_offers_its_other_parts_and_a_recording_itself(new_page, scale_a_third_down):
    tune = scores.keys([72, 74, 76, 77], words=[b"la "] * 4)
    data = scores.midi(tune, scores.keys([(48, 52, 55), (50, 53, 57)], channel=1))
    page = upload(new_page().run(), "Or your own melody", "song.kar", data)
    page.radio(key="source").set_value("parts").run()
    assert [note["word"] for note in music_given(page)["notes"]] == ["la"] * 4
    upload(page, "Or your own melody", "teacher.flac", scale_a_third_down)
    assert music_given(page) is None
    page.radio(key="source").set_value("teacher").run()
    assert round(music_given(page)["notes"][0]["midi"]) == 56
    assert "Plays: teacher.flac" in said(page)


def test_a_retake_is_sung_to_the_same_music_in_the_same_key(
    new_page, monkeypatch, scale_a_third_down
):
    page = new_page().run()
    page.selectbox(key="tune").select("five-note-scale").run()
    page.toggle(key="same_key").set_value(True)
    page.radio(key="source").set_value("guide").run()
    page.slider(key="semitones").set_value(-4).run()
    upload(page, "Audio or video file", "scale.flac", scale_a_third_down)
    button(page, "My take was sung to this").click().run()
    take, first = page.session_state.visit.states[CurrentTake], reviews_of(page).sound.sung_to
    take.page_states[PracticeWindow] = PracticeWindow(review_shown(page)["cards"][0]["issue"])
    played = []
    monkeypatch.setattr(live, "recorder", lambda *given, **_: played.extend(given[2:]))
    upload(page.run(), "The line, or the whole take", "again.flac", scale_a_third_down)
    assert (played[-1].sung_to.semitones, played[-1].sung_to.in_step) == (-4, True)
    again = server_run().takes.get(take.retake_key)
    assert again.sound.sung_to == first
    assert again.work[-1].result.result.review.melody.key_semitones == 0
    assert not page.exception
