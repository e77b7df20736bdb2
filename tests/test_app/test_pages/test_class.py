import csv
import json
import re
import shutil
from concurrent.futures import wait
from dataclasses import replace
from functools import partial

import pytest
from streamlit.testing.v1 import AppTest

from app.jobs.class_reviews import Scheme
from app.state.server_run import server_run
from coach.practice.classroom.book import Book, fingerprint
from coach.practice.classroom.edits import Edits
from coach.practice.journal.assignments import all_assignments, save_assignment
from coach.practice.journal.inbox import Inbox
from coach.practice.journal.setup import Settings, Setup
from coach.practice.journal.store import Journal
from examples.takes import tune
from examples.voice import Sung, sing
from tests.command_line import run
from tests.pages import button, review_shown, said
from tests.support import changed, write_wav
from visualizers.student_page import student_view
from visualizers.view import Tracks

RESEARCH = re.compile(r"benchmark|coachbench|scorecard|baseline|top-3|\bF1\b|acoustic", re.I)


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder, notes = tmp_path_factory.mktemp("takes"), tune()[:21]
    write_wav(folder / "good.wav", sing(notes))
    write_wav(folder / "slip.wav", sing(changed(notes, [18], midi=notes[18].midi - 2)))
    rough = [
        replace(each, midi=each.midi - 2 * (n in (2, 9, 14, 18))) for n, each in enumerate(notes)
    ]
    write_wav(folder / "rough.wav", sing(rough))
    other = [Sung(57 + step, 0.4) for step in (0, 9, 2, 11, 4, 1, 10, 3, 8, 0, 6, 11, 1, 7) * 2]
    write_wav(folder / "other.wav", sing(other))
    return folder


def test_a_folder_becomes_a_page_each_and_a_spreadsheet(takes, tmp_path):
    for name, take in (("=ida.wav", "good"), ("olek.wav", "slip"), ("olek.mp3", "slip")):
        shutil.copy(takes / f"{take}.wav", tmp_path / name)
    (tmp_path / "bad.m4a").write_text("not audio")
    done = run("class", tmp_path, "--reference", "twinkle", "--out", out := tmp_path / "out")
    assert done.exit_code == 1
    assert "bad.m4a: The file is corrupt" in done.stderr
    with (out / "class.csv").open(encoding="utf-8-sig", newline="") as file:
        ida, bad, *oleks = rows = list(csv.DictReader(file))
    assert [row["student"] for row in rows] == ["'=ida", "Bad", "Olek", "Olek (2)"]
    assert (bad["page"], bad["score"], "corrupt" in bad["error"]) == ("", "", True)
    shown = {each.name for each in out.glob("[!.]*")}
    assert shown == {"class.csv", *(row["page"] for row in rows)} - {""}
    assert (ida["notes_hit_percent"], ida["hard_passages"]) == ("100", "")
    assert all(row["hard_passages"].startswith("Line ") for row in oleks)
    assert re.search(r"Up above.*2 of 3 get it wrong.*a wrong note", " ".join(done.stdout.split()))
    page = (out / ida["page"]).read_text("utf-8")
    words = re.sub(r'type="text/plain">[^<]*|"(waveform|pitch)": "[^"]*"', "", page)
    assert "olek" not in words.lower() and "bench" not in words.lower()
    assert not RESEARCH.search(re.search('id="view".*', words)[0])


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--reference", "gone.mid"], "gone.mid was not found"),
        (["--backing", "gone.mp3"], "backing cannot be used"),
        (["--out", __file__], "cannot be used as a folder"),
    ],
)
def test_a_bad_option_is_refused_before_any_take(takes, tmp_path, more, cause):
    done = run("class", takes, "--out", tmp_path / "out", *more)
    assert cause in str(done.exception)
    assert not (tmp_path / "out").exists()


def assign(name, key=None, **settings):
    setup = Setup(Settings(tune="twinkle", **settings))
    key = save_assignment(Journal(), name, setup, key)
    book = Book(next(each for each in all_assignments(Journal()) if each.id == key))
    return book, Scheme.of(setup), fingerprint(setup)


def hand_in(lesson, takes, **files):
    batch = server_run().class_batches.of(Inbox.of(lesson[0].assignment.id))
    batch.add(lesson[0], [(f"{n}.wav", takes / f"{t}.wav") for n, t in files.items()])
    batch.advance(*lesson)
    wait([work.future for work in batch.jobs])
    assert [work.error for work in batch.jobs if work.error] == []
    return lesson[0].rows()


def test_a_term_in_the_journal(takes, home):
    week = assign("Week one")
    ida, olek = hand_in(week, takes, ida="rough", olek="other")
    assert (ida.change, olek.is_other_song, olek.notes_hit_percent) == (None, True, None)
    book, first = week[0], ida.edits.cards(ida.review)[0]
    book.edit(ida.entry_id, partial(Edits.rejecting, key=first.key))
    book.edit(olek.entry_id, lambda old: Edits(is_this_song=True, note="Brave!"))
    book.journal.move([ida.entry_id], singer="Ida Berg")

    # Other settings, and a file that is dropped in twice.
    week = assign("Week one", book.assignment.id, strictness="strict")
    ida, olek = hand_in(week, takes, ida="rough")
    assert (len(book.takes()), book.stale(week[2])) == (2, [])
    assert (ida.student, ida.review.strictness) == ("Ida Berg", "strict")
    assert ida.review.diagnoses[0].issue == first.key and ida.first_fix != first.heading
    assert (olek.is_other_song, bool(olek.phrases), olek.edits.note) == (False, True, "Brave!")
    tracks = Tracks.model_validate_json(book.journal.sound(ida.entry_id)[0])
    shown = json.dumps(student_view(tracks, ida, "Week one"))
    assert first.heading not in shown and ida.review.verdict not in shown
    assert ida.review.verdict in json.dumps(student_view(tracks, replace(ida, edits=Edits()), ""))

    (again,) = hand_in(assign("Week two", strictness="strict"), takes, berg_ida="good")
    assert (again.student, again.song_before) == ("Ida Berg", "Week one")
    assert again.change == pytest.approx(again.score - ida.score) and again.change > 0


def test_she_says_that_it_is_this_song_and_hears_it_beside_the_tune(takes, home):
    hand_in(week := assign("Week one"), takes, olek="other")
    code = "from app.pages.classroom.page import show; show()"
    page = AppTest.from_string(code, default_timeout=90).run()
    page.segmented_control[0].select("Listen").run()
    assert "No take of this song" in page.info[0].value
    page.segmented_control[0].select("Reviews").run()
    button(page, "It is this song").click().run()
    wait(
        [
            work.future
            for work in server_run().class_batches.of(Inbox.of(week[0].assignment.id)).jobs
        ]
    )
    assert "You said that it is this song" in said(page.run())
    assert review_shown(page)["melody"]["notes"]
    page.segmented_control[0].select("Listen").run()
    assert [turn["name"] for turn in review_shown(page)["turns"]] == ["The melody", "Olek"]
