"""Nothing that a class handed in is lost or misfiled. One real review stands in for all."""

from concurrent.futures import wait

import pytest

from app.jobs import class_reviews
from app.pages.classroom import downloads
from coach import CoachError
from coach.practice.classroom.book import fingerprint
from coach.practice.classroom.edits import Edits
from coach.practice.classroom.table import Row
from coach.practice.journal import inbox
from coach.practice.journal.assignments import save_assignment
from coach.practice.journal.setup import Settings, Setup
from coach.practice.journal.store import Journal
from examples.voice import sing
from tests.classes import OTHER_SONG, Lesson, marked
from tests.command_line import run
from tests.pages import button, review_shown, said
from tests.support import take_of, write_wav


@pytest.fixture
def lesson(home, monkeypatch):
    return Lesson(monkeypatch)


def test_two_files_of_one_name_stay_two_students(lesson):
    lesson.drop(("anna.wav", b"one"))
    (anna,) = lesson.book.rows()
    lesson.book.edit(anna.entry_id, lambda _: Edits(note="For the first."))
    entry = lesson.book.journal.entries()[0]
    lesson.book.journal.refile(entry, "Her best", entry.song, entry.singer)
    lesson.drop(("anna.wav", b"two"), ("me.wav", b"three"))
    lesson.drop(("anna.wav", b"one"))
    assert lesson.download()[1] == [
        ("Anna", "Anna.html", "For the first.", ""),
        ("Anna (2)", "Anna-2.html", "The coach could not follow this song in it.", ""),
        ("Me (2)", "Me-2.html", "The coach could not follow this song in it.", ""),
    ]
    assert "Files of one name are kept apart: Anna (2)." in said(lesson.page())

    # A name that she gives while a file waits is not joined either.
    lesson.batch.add(lesson.book, [("cy.wav", b"four")])
    lesson.book.journal.move([anna.entry_id], singer="Cy")
    lesson.advance()
    assert [row.student for row in lesson.book.rows()][1:3] == ["Cy", "Cy (2)"]


def test_a_restart_loses_neither_a_waiting_file_nor_a_failed_ones_row(lesson, tmp_path, home):
    lesson.drop(("al.wav", b"corrupt"))
    (tmp_path / "cy.wav").write_bytes(b"cy")
    lesson.batch.add(lesson.book, [("bo.wav", b"bo"), ("cy.wav", tmp_path / "cy.wav")])
    assert [row[3] for row in lesson.download()[1]][1:] == ["It has not been reviewed yet."] * 2
    lesson.restart()
    page = lesson.page()
    wait([work.future for work in lesson.batch.jobs])
    rows = [(row["student"], row["problem"]) for row in review_shown(page.run())["rows"]]
    assert rows[0] == ("Al", "The file is corrupt.") and len(rows) == 3
    assert [row[:2] for row in lesson.download()[1]] == [
        ("Al", ""),
        ("Bo", "Bo.html"),
        ("Cy", "Cy.html"),
    ]

    lesson.failing.clear()
    button(page, "Try again").click().run()
    lesson.advance()
    assert [row.student for row in lesson.book.rows()] == ["Al", "Bo", "Cy"]
    assert list((home / "class-inbox").iterdir()) == [] and (tmp_path / "cy.wav").exists()


def test_stopped_files_stay_until_she_removes_them(lesson):
    lesson.may_run.clear()
    running = [(f"student {n}.wav", b"%d" % n) for n in range(class_reviews.SIDE_BY_SIDE)]
    lesson.batch.add(lesson.book, [*running, ("last.wav", b"last")])
    lesson.batch.advance(lesson.book, lesson.scheme, fingerprint(Setup()))
    lesson.batch.cancel()
    lesson.may_run.set()
    lesson.advance()
    lesson.restart()
    page = lesson.page()
    assert "last.wav: You stopped its review." in said(page)
    button(page, "Yes, remove").click().run()
    assert lesson.batch.files() == []


def test_a_file_that_a_full_disk_kept_out_has_a_row(lesson, monkeypatch):
    def write(path, content, real=inbox.write_whole, **how):
        if content == b"large":
            raise OSError(28, "No space left on device")
        real(path, content, **how)

    with monkeypatch.context() as patch, pytest.raises(CoachError, match="No space left"):
        patch.setattr(inbox, "write_whole", write)
        lesson.batch.add(lesson.book, [("al.wav", b"small"), ("bo.wav", b"large")])
    lesson.advance()
    assert [row[3] for row in lesson.download()[1]] == [
        "",
        "It was not stored whole, so add it again.",
    ]
    lesson.drop(("bo.wav", b"large"))
    assert [row[1] for row in lesson.download()[1]] == ["Al.html", "Bo.html"]


def test_waiting_files_go_with_their_assignment_and_come_back_with_undo(lesson, home, new_page):
    lesson.drop(("al.wav", b"corrupt"))
    waiting, page = lesson.batch.files(), new_page()
    removed = Journal().delete(assignments=[lesson.book.assignment.id])
    page.run()  # any page
    assert list((home / "class-inbox").iterdir()) == []
    Journal().restore(removed)
    page.run()
    assert lesson.batch.files() == waiting
    assert lesson.batch.inbox.path_of(waiting[0]).read_bytes() == b"corrupt"


def test_a_download_is_of_one_set_up(lesson):
    lesson.drop(("al.wav", b"al"), ("bo.wav", b"bo"))
    save_assignment(Journal(), "Week one", Setup(Settings(style="pop")), lesson.book.assignment.id)
    al = lesson.book.rows()[0].entry_id
    for download in (downloads.every_file, downloads.only_spreadsheet):
        with pytest.raises(CoachError, match="present set-up"):
            download(lesson.book)
    with pytest.raises(CoachError, match="present set-up"):
        downloads.one_page(lesson.book, al)
    lesson.failing.add(b"bo")
    lesson.advance()
    pages, rows = lesson.download()
    assert (list(pages), rows[1]) == (["Al.html"], ("Bo", "", "", "The file is corrupt."))


def test_no_page_names_the_file_of_the_melody(lesson):
    assert "bo sings it best" in marked().review.melody.warnings[0]
    lesson.drop(("al.wav", b"al"))
    _, from_folder = lesson.scheme.page(lambda: take_of(sing(OTHER_SONG)), Row("Al", "al.wav"))
    for page in (lesson.download()[0]["Al.html"], from_folder):
        assert "sound like" in page and "sings it best" not in page


def test_a_worker_that_dies_at_its_start_costs_only_its_rows(tmp_path, monkeypatch, caplog):
    (tmp_path / "dying").mkdir()
    (tmp_path / "dying" / "sitecustomize.py").write_text("import os; os._exit(1)")
    monkeypatch.syspath_prepend(tmp_path / "dying")
    class_reviews.WORKERS.rest()
    (takes := tmp_path / "takes").mkdir()
    write_wav(takes / "al.wav", sing(OTHER_SONG[:2]))
    done = run("class", takes, "--out", takes)
    assert (done.exit_code, caplog.records) == (1, [])
    assert "could not be started" in (takes / "class.csv").read_text("utf-8")
