"""The Practice page with no browser, and the test in the place of the trainer's script."""

import secrets
from datetime import timedelta

import pytest
from streamlit.testing.v1 import AppTest

from app.jobs import songs as song_jobs
from app.jobs.tries import run_through_music
from app.pages.practice.weakest_line import _Heard
from app.state import clock
from app.widgets import components
from app.widgets.trainer import _Sittings
from coach.practice.journal.practice import begin_song, keep_record, practised
from coach.practice.journal.setup import Settings, Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import Goal, day_of
from coach.reference.reading import tunes
from examples.voice import sing
from tests import scores, songs
from tests.lessons import in_turn, noise
from tests.pages import button, said, upload
from tests.released import copy_release, format_1
from tests.support import changed, performed, take_of
from visualizers.playback import to_wav

SCORE = "Or sheet music, MIDI, or your teacher's recording"
OWNED, WHOLE = "A song that you own, as an MP3 or a video", "Or a recording of it"


class Practice:
    def __init__(self):
        self.data = self.answer = None
        code = "from app.pages.practice.page import show; show()"
        self.page = AppTest.from_string(code, default_timeout=90)

    def draw(self, _, data, answer):
        self.data, self.answer = data, answer

    def send(self, **event):
        event.setdefault("id", secrets.token_hex())
        for _ in range(2):  # as on a poor connection
            self.answer(event)
        assert not self.page.run().exception
        return self.data["reply"]

    @property
    def sitting(self):
        return self.page.session_state.visit.brief_states[_Sittings].by_name["trainer"]

    def sing(self, make):
        wav = to_wav(take_of(make(self.sitting.turn)))
        self.sitting.inbox.add(key := secrets.token_hex(), 0, wav)
        return self.send(id=key, size_bytes=len(wav))["verdict"]


@pytest.fixture
def practice(monkeypatch, home):
    monkeypatch.setattr(components, "trainer", (made := Practice()).draw)
    return made


def tries():
    return [each for each in practised(Journal())[0] if each.record.kind != "goal"]


def test_an_added_song_a_key_silence_and_a_try_with_its_sound(practice, monkeypatch):
    monkeypatch.setattr(song_jobs, "_take_apart", songs.taken_apart)
    page = upload(practice.page.run(), OWNED, "Song.mp3", b"a band")
    assert "like an instrumental" in said(page) and not Journal().places()
    upload(page, OWNED, "Song.mp3", b"song")
    assert [line["words"] for line in practice.data["lines"]] == ["At 0:01", "At 0:03", "At 0:06"]

    Journal().set_range("Me", (56, 67))
    assert "outside your range" in said(page.run())
    button(page, "Use that key").click().run()
    assert "outside" not in said(page) and Journal().setup("Me", "Song").settings.semitones == -3

    assert practice.send(is_first=True, line=1, has_speaker=True)["turn"]["notes"][0]["midi"] == 62
    assert practice.sing(in_turn)["is_right"]
    assert [each.sound for each in tries()] == [None]
    page.toggle(key="keeps_sound").set_value(True).run()
    assert "first note" in practice.send()["turn"]["how"]
    assert practice.sing(lambda turn: in_turn(turn, [2], midi=61))["notes"][2] is False
    assert [bool(each.sound) for each in tries()] == [False, True]
    levels = []
    for _ in range(3):
        practice.send()
        levels.append(practice.sitting.turn.sound.samples[-32000:].std())
        assert not practice.sing(lambda turn: noise(len(turn.sound.samples)))["is_try"]
    assert "Paused" in practice.send()["ended"] and len(tries()) == 2
    assert levels == pytest.approx([levels[0], levels[0] / 2, levels[0] / 2], rel=0.01)

    button(page, "Yes, delete it").click().run()
    assert (tries(), Journal().places(), list(page.exception)) == ([], [], [])


def test_a_run_through_gives_an_exercise_and_the_next_says_that_it_carried_over(practice):
    now, tune = clock.now(), Setup(Settings(tune="amazing-grace"))
    place = begin_song(Journal(), "Me", "Grace", tune, Goal(made_at=now))
    keep_record(Journal(), place, Goal(made_at=now, due_on=day_of(now) + timedelta(1)))
    flat = good = performed(tunes()["amazing-grace"], shift=-12)[:16]
    for n in (1, 4, 6, 8, 11, 13):
        flat = changed(flat, [n], midi=good[n].midi - 0.62)
    page = practice.page.run()
    assert "time is too short" in said(page)
    practice.send(goes_onward=True)
    upload(page, WHOLE, "flat.wav", to_wav(take_of(sing(flat))))
    assert "Lines right: 2 of" in said(page) and not Journal().entries()
    button(page, "Keep this take").click().run()
    assert "Your exercise is for flat notes" in said(page)

    assert "A few easy notes" in practice.send(is_first=True)["turn"]["how"]
    assert practice.sing(in_turn)["is_right"]
    upload(page, WHOLE, "good.wav", to_wav(take_of(sing(good))))
    assert "Flat notes: better. Your exercise has carried over." in said(page)
    Journal().delete(Journal().entries()[0].id)
    assert [each.record.kind for each in tries()] == ["exercise", "try"]


def test_a_scores_other_part_is_the_band_and_a_wrong_file_begins_nothing(practice):
    page = upload(practice.page.run(), SCORE, "notes.txt", b"Buy milk")
    assert "could not be used" in said(page) and not Journal().places()
    upper, lower = ([scores.notes(each)] for each in ([72, 74, 76, 77], [64, 65, 67, 62]))
    upload(page, SCORE, "Duet.musicxml", scores.score(Soprano=upper, Alto=lower))
    page.selectbox(key="own_part").select("Alto").run()
    turn = practice.send(is_first=True, line=0)["turn"]
    assert [note["midi"] for note in turn["notes"]] == [64, 65, 67, 62]
    assert practice.sing(in_turn)["is_right"]
    practice.send()
    assert practice.sitting.turn.task.guide == "note" and practice.sitting.turn.is_accompanied
    along = run_through_music(Journal().setup("Me", "Duet")).along
    assert along.sound.samples.any() and not along.notes


@format_1
def test_a_releases_takes_have_tonights_exercise_and_weakest_line(release, practice, home, missing):
    copy_release(release, home, missing)
    page = practice.page.run()
    assert [each.value for each in page.subheader] == ["Tonight"]
    assert "Your exercise, then sing it through." in said(page)
    page.session_state.visit.brief_states[_Heard].is_open = True
    assert "As you sang it" in [each.value for each in page.run().caption]
    assert not page.exception
