import sqlite3
from contextlib import closing

import pytest
from streamlit.testing.v1 import AppTest

from app.jobs.kept_takes import measure_again
from app.state.voice_range import VoiceRange
from coach.audio.take import RATE_HZ
from coach.practice.journal.store import Journal
from coach.practice.sing_along import instruments
from coach.reference.melody import Target
from coach.reference.reading import tunes
from examples.voice import Sung, sing
from tests.pages import button, field, review_shown, said, upload
from tests.released import copy_release, format_1, releases_with
from tests.test_app.test_widgets.test_music_panel import flac, music_given, reviews_of


def test_a_corrected_name_is_kept_and_the_next_take_is_not_offered_it(new_page, home):
    page = button(new_page().run(), "Flat notes").click().run()
    for name in ("Twinkel", "twinkle", "Twinkle"):
        field(page, "Song").input(name)
        button(page, "Keep").click().run()
        assert [entry.song for entry in Journal().entries()] == [name]
    button(page, "Scooping").click().run()
    assert field(page, "Song").value == "Synthetic example: scooping"


@format_1
@pytest.mark.parametrize("column", ["review", "tracks"])
def test_a_damaged_take_is_named_and_can_be_deleted(release, column, home, missing):
    copy_release(release, home, missing)
    *others, last = Journal().entries()
    with closing(sqlite3.connect(Journal().path)) as db, db:
        db.execute(f"UPDATE takes SET {column} = '!' || {column} WHERE id = ?", (last.id,))
    code = "from app.pages.journal.page import show; show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    assert not page.exception
    assert "is damaged" in said(page)
    assert any(f"of {last.song}" in e.value and "cannot be" in e.value for e in page.text)
    button(page, "Yes, delete it").click().run()
    entries, damaged = Journal().read()
    assert [(e.id, e.review) for e in entries] == [(e.id, e.review) for e in others]
    assert (damaged, "is damaged" in said(page)) == ([], False)
    assert review_shown(page)["cards"]


@format_1
def test_a_releases_takes_are_measured_again_before_they_are_plotted(release, home, missing):
    copy_release(release, home, missing)
    before = Journal().entries()
    code = "from app.pages.journal.page import show; show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    assert not page.exception
    assert [each.value for each in page.subheader] == ["Progress", "Takes"]
    shown = [
        pair
        for pair in zip(before, Journal().entries(), strict=True)
        if pair[0].song == before[-1].song
    ]
    for old, new in shown:
        assert new.review == old.review
        assert new.measures["earlier.score.acoustic"] == old.measures["score.acoustic"]
        assert new.measures["score.acoustic"] != old.measures["score.acoustic"]


@releases_with("export.zip")
def test_a_releases_journal_shows_each_singer_and_the_teachers_note(release, home, missing):
    copy_release(release, home, missing)
    code = "from app.pages.journal.page import show; show()"
    page, shown = AppTest.from_string(code, default_timeout=90).run(), ""
    for singer in Journal().singers():
        page.selectbox(key="looking_singer").set_value(singer).run()
        assert (list(page.exception), list(page.error)) == ([], [])
        shown += str(review_shown(page))
    assert "Better than last week." in shown and "Stand tall" in shown


def test_a_song_brings_back_its_set_up_and_a_bare_page_does_not_wipe_it(new_page, home):
    notes = tunes()["five-note-scale"].notes
    take = flac(sing([Sung(note.midi - 4, note.end_s - note.start_s) for note in notes]))
    chords = [Target(n / 2, n / 2 + 0.4, 44 + n % 3 * 7) for n in range(12)]
    band = flac(instruments.play(chords, instruments.STRUCK, 6 * RATE_HZ))
    page = upload(new_page().run(), "Or your own melody", "teacher.flac", take)
    upload(page, "A backing track", "band.flac", band)
    page.selectbox(key="style").select("pop").run()
    page.session_state.visit.states[VoiceRange] = VoiceRange(55, 64)
    upload(page, "Audio or video file", "monday.flac", take)
    field(page, "Song").input("Scale")
    field(page, "Singer").input("Ann")
    button(page, "Keep").click().run()
    (entry,), setup = Journal().entries(), Journal().setup("Ann", "Scale")
    assert (setup.melody.name, setup.backing.name) == ("teacher.flac", "band.flac")
    again = measure_again(entry, Journal().sound(entry.id)[1], setup, Journal().sung_to(entry.id))
    assert again.review.warnings == entry.review.warnings
    assert again.measures == pytest.approx(entry.measures, abs=0.5, rel=0.05)

    page = upload(new_page().run(), "Audio or video file", "tuesday.flac", take)
    assert review_shown(page)["melody"] is None
    field(page, "Song").input("scale")
    field(page, "Singer").input("ann")
    button(page, "Keep").click().run()
    assert (Journal().places(), Journal().setup("Ann", "Scale")) == ([("Ann", "Scale")], setup)

    page.selectbox(key="known_song").set_value(("Ann", "Scale")).run()
    upload(page, "Audio or video file", "wednesday.flac", take)
    assert review_shown(page)["melody"]["title"] == "teacher.flac"
    assert reviews_of(page).sound.sung_to == Journal().sung_to(entry.id)
    assert page.session_state.visit.states[VoiceRange].midi == (55, 64)
    assert (field(page, "Song").value, page.selectbox(key="style").value) == ("Scale", "pop")
    button(page, "Keep").click().run()
    assert Journal().setup("Ann", "Scale") == setup
    page.selectbox(key="known_song").set_value(("", "")).run()
    assert (review_shown(page)["melody"], music_given(page), list(page.exception)) == (
        None,
        None,
        [],
    )
