"""From a song's file to a kept take of it, through the real page with no browser."""

import pytest

from app.jobs import songs as song_jobs
from app.jobs.class_reviews import Scheme
from app.pages.coach.practice import PracticeWindow
from app.state import server_run
from app.state.policy import Policy
from app.state.voice_range import VoiceRange
from app.widgets import components, live
from app.widgets.take_panel import CurrentTake
from coach.audio.decoding import decode_backing
from coach.practice.journal.store import Journal
from tests import songs
from tests.journals import places
from tests.pages import button, review_shown, said, upload
from tests.test_app.test_widgets.test_keeping import journal_page, kept
from tests.test_app.test_widgets.test_music_panel import flac, music_given, reviews_of

ADD, BRING, PLACE = "Add your song", "Audio or video file", ("Me", "Song")
LRC = b"[00:00.90]one two\n[00:03.70]three four\n[00:06.50]five six"


@pytest.fixture(autouse=True)
def quick_song(monkeypatch, home):
    monkeypatch.setattr(song_jobs, "_take_apart", songs.taken_apart)


@pytest.fixture
def edit(monkeypatch):
    """Does what the editor's script asks for, and gives what it is then shown."""
    asked, shown = [], []

    def editor(data, on_event):
        shown.append(data)
        while asked:
            on_event(asked.pop(0))

    def ask(page, *events):
        asked.extend({"id": f"{len(shown)} {each}", "line": 0} | each for each in events)
        button(page, "Check the tune").click().run().run()
        button(page, "Done").click().run()
        assert not page.exception
        return shown[-1]

    monkeypatch.setattr(components, "tune_editor", editor)
    return ask


def tune(page):
    return [round(note["midi"]) for note in music_given(page)["notes"]]


def test_a_song_and_its_edits_outlast_a_restart_and_being_added_again(new_page, edit, monkeypatch):
    page = upload(new_page().run(), ADD, "Song.mp3", b"a band")
    assert "like an instrumental" in said(page) and not Journal().places()
    assert tune(upload(page, ADD, "Song.mp3", b"song")) == list(songs.TUNE)
    twice, rap = {"do": "move", "note_s": 1.0, "semitones": 1}, {"do": "mark", "why": "rap"}
    edit(page, twice, twice, {"do": "delete", "note_s": 1.5}, rap | {"line": 2}, rap | {"line": 1})
    assert tune(page) == [61, 64, 67]  # a request that is repeated counts once
    shown = edit(page, {"do": "undo"}, {"do": "delete", "note_s": 1.5, "line": 1})
    assert (shown["why"], shown["problem"]) == ("", "The tune has changed since. Try again.")

    lyrics = "A lyrics file, best as LRC"
    upload(page, lyrics, "live.lrc", LRC.replace(b"[00", b"[03"))
    assert "another version of the song" in said(page)
    upload(page, lyrics, "song.lrc", LRC)
    page.slider(key="semitones").set_value(-1)
    page.slider(key="singer_percent").set_value(25).run()
    given = music_given(page)
    assert [line["words"] for line in given["lines"]] == ["one two", "three four", "five six"]
    assert tune(page) == [60, 63, 66, 64, 63, 61, 64]

    monkeypatch.setattr(song_jobs, "_take_apart", None)
    restarted = new_page().run()
    restarted.selectbox(key="known_song").set_value(PLACE).run()
    assert music_given(restarted) | {"url": ""} == given | {"url": ""}
    assert restarted.slider(key="singer_percent").value == 25
    button(restarted, "Another song").click().run()
    upload(restarted, ADD, "Copy of Song.mp3", b"song")
    assert "added this song before" in said(restarted) and tune(restarted) == tune(page)
    assert Journal().places() == [PLACE]

    edit(restarted, {"do": "delete", "note_s": 1.0})  # and then in the first window
    edit(page, {"do": "delete", "note_s": 2.0})
    scheme = Scheme.of(Journal().setup(*PLACE))
    assert (scheme.song.melody.midi.tolist(), scheme.demonstration) == ([67, 65, 64, 62, 65], b"")

    journal = journal_page()
    button(journal, "Yes, delete the song").click().run()
    assert not Journal().places()
    button(journal, "Undo").click().run()
    assert Journal().places() == [PLACE] and not journal.exception


def test_a_take_is_set_against_the_record_and_filed_under_its_song(new_page, monkeypatch):
    record = 0.3 * songs.music().with_guide
    page = upload(new_page().run(), BRING, "silent.flac", flac(record))
    upload(page, ADD, "Song.mp3", b"song")  # only now is it known whose voice that is
    assert "Only the song's own singer" in said(page) and not review_shown(page)

    page.slider(key="tempo_percent").set_value(80).run()
    upload(page, BRING, "memo.flac", flac(record + songs.sung(-12, vowel="o")))
    own = Journal().setup(*PLACE).backing.data
    assert reviews_of(page).sound.sung_to.flac == own
    assert "Review my take with no backing" not in [each.label for each in page.button]
    assert len(review_shown(page)["phrases"]) == 3
    kept(page)
    (entry,) = Journal().entries()
    assert (places(Journal()), entry.review.melody.notes_hit) == ([PLACE], 1)
    assert Journal().sung_to(entry.id).flac == own

    played, take = [], page.session_state.visit.states[CurrentTake]
    monkeypatch.setattr(live, "recorder", lambda *given, **_: played.extend(given[2:]))
    take.page_states[PracticeWindow] = PracticeWindow(review_shown(page)["cards"][0]["issue"])
    page.run()
    line = decode_backing(played[-1].sung_to.flac)
    sound = played[-1].along.sound.samples
    assert line.with_guide / line.with_guide.std() == pytest.approx(sound / sound.std(), abs=0.01)


def test_a_visitors_song_is_in_their_key_and_theirs_to_edit_and_is_not_kept(
    new_page, edit, home, monkeypatch
):
    monkeypatch.setattr(Policy, "is_visitor", lambda *_: True)
    monkeypatch.setattr(server_run, "_current", server_run.ServerRun(Policy()))
    page = new_page().run()
    vars(page.session_state.visit.states[VoiceRange]).update(low_midi=45, high_midi=56)
    upload(page, ADD, "Song.mp3", b"song")
    assert "sung one octave lower" in said(page) and "It plays two semitones down." in said(page)
    edit(page, {"do": "delete", "note_s": 1.0})
    assert tune(page) == [midi - 2 for midi in songs.TUNE[1:]]
    button(page, "Another song").click().run()
    assert not (music_given(page) or page.exception or list(home.glob("journal*")))
