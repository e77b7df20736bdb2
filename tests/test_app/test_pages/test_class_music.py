"""What a class sings to: a released song, a backing, or written notes."""

import io
import zipfile
from concurrent.futures import wait
from dataclasses import replace

import numpy as np
from streamlit.testing.v1 import AppTest

from app.jobs import songs as song_jobs
from app.jobs.class_reviews import Scheme
from app.state.server_run import server_run
from coach.audio.take import RATE_HZ
from coach.practice.classroom.book import Book
from coach.practice.classroom.table import Row
from coach.practice.journal.added_songs import add_song
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.inbox import Inbox
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.journal.store import Journal
from tests import songs
from tests.pages import button, review_shown, said, upload
from tests.support import take_of
from visualizers.playback import to_wav

ADD = "Add your song, if it is a released one"


def test_a_released_song_is_set_from_its_file_or_from_the_journal(home, fresh_run, monkeypatch):
    monkeypatch.setattr(song_jobs, "_take_apart", songs.taken_apart)
    code = "from app.pages.classroom.page import show; show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    assert "like an instrumental" in said(upload(page, ADD, "Song.mp3", b"a band"))
    button(upload(page, ADD, "Song.mp3", b"song"), "Save the assignment").click().run()
    book, given = Book(all_assignments(Journal())[0]), songs.setup()
    assert (book.assignment.name, book.setup) == ("Song", replace(given, settings=Settings()))

    over_the_band = take_of(songs.sung() + 0.3 * songs.music().samples)
    upload(page, "Your students' takes", "al.wav", to_wav(over_the_band))
    batch = server_run().class_batches.of(Inbox.of(book.assignment.id))
    wait([work.future for work in batch.jobs])
    assert book.rows()[0].notes_hit_percent == 100
    page.run().segmented_control[0].select("Listen").run()
    assert [turn["name"] for turn in review_shown(page)["turns"]] == ["The original", "Al"]

    button(page, "New assignment").click().run()
    button(upload(page, ADD, "Other.mp3", b"song"), "Cancel").click().run()
    assert "Other is ready" not in said(page.segmented_control[0].select("Set-up").run())

    add_song(Journal(), "Me", "Hers", given, "0" * 64)
    button(page, "New assignment").click().run()
    melodies = next(each for each in page.selectbox if each.label == "Or this melody")
    melodies.select_index(melodies.options.index("Hers"))
    button(page, "Save the assignment").click().run()
    later = Book(all_assignments(Journal())[1])
    assert (later.assignment.name, later.setup) == ("Hers", book.setup)


def test_written_notes_that_a_phone_played_do_not_pass_for_the_student():
    scheme = Scheme.of(Setup(Settings(tune="happy-birthday")))
    assert not scheme.following("0" * 64).in_step
    played, voice = scheme.music().samples, songs.sung(-12)[: 3 * RATE_HZ]
    heard = take_of(0.5 * played + np.pad(voice, (0, len(played) - len(voice))))
    row, _ = scheme.following(scheme.music_id).page(lambda: heard, Row("Al", "al.wav"))
    assert row.review.phrases[-1].end_s < 3.5 < len(played) / RATE_HZ - 5


def test_no_page_names_a_file_in_the_backings_zip():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("bo on piano.wav", to_wav(take_of(songs.music().samples)))
        archive.writestr("bo sings along.wav", to_wav(take_of(songs.music().with_guide)))
    scheme = Scheme.of(Setup(backing=File("karaoke.zip", file.getvalue())))
    _, page = scheme.page(lambda: take_of(songs.sung()), Row("Al", "al.wav"))
    assert "bo on piano" in scheme.backing_choice and "bo on piano" not in page
