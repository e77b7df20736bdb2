"""The class list on the page, a review's states, and what of a class travels in an export."""

import base64
import io
import json
import zipfile
from functools import partial

import pytest

from app.jobs.class_reviews import Scheme
from app.pages.classroom import downloads
from coach import CoachError
from coach.practice.classroom.book import Book, fingerprint
from coach.practice.classroom.comments import comments_for, reusing
from coach.practice.classroom.edits import Card, Edits
from coach.practice.classroom.table import Row
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.class_lists import ClassList
from coach.practice.journal.importing import import_zip
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.journal.store import Journal
from coach.schema import Excluded
from examples.takes import tune
from examples.voice import sing
from tests.classes import Lesson, marked
from tests.command_line import run
from tests.journals import everything, zipped
from tests.pages import button, review_shown, said, upload
from tests.released import copy_release, releases_with
from tests.support import take_of
from visualizers.playback import to_wav


@pytest.fixture
def lesson(home, monkeypatch, fresh_run):
    return Lesson(monkeypatch)


def table(page):
    return {row["student"]: row["state"] for row in review_shown(page.run())["rows"]}


def moodle(*students):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, (name, own) in enumerate(students, 1):
            archive.writestr(f"{name}_{number}_assignsubmission_file/{own}", f"{number}")
    return file.getvalue()


def test_a_list_a_zip_a_question_and_the_pages_that_go_back(lesson):
    page = lesson.page()
    page.segmented_control[0].select("Students").run()
    page.text_area[0].set_value("Al Ng\nBo Kim\nAnna Lee\nAnna Lee")
    button(page, "Add these names").click().run()
    assert "Four students: Al Ng, Anna Lee, Anna Lee (2), Bo Kim." in said(page)
    page.segmented_control[0].select("Table").run()
    download = moodle(("Al Ng", "a.m4a"), ("Anna Lee", "a.m4a"), ("Bo Kim", "essay.pdf"))
    upload(page, "Your students' takes", "course.zip", download)
    lesson.advance()
    absent = dict.fromkeys(["Anna Lee", "Anna Lee (2)", "Bo Kim"], "not handed in")
    assert table(page) == absent | {"Al Ng": "to check", "Anna Lee (3)": "to check"}
    assert "essay.pdf (a document)" in said(page) and "1 of 4 have handed in" in said(page)

    question = next(each for each in page.selectbox if each.label.startswith("Who is"))
    assert (question.value, question.options[:2]) == (None, ["Anna Lee", "Anna Lee (2)"])
    question.select("Anna Lee (2)")
    button(page, "Save the answers").click().run()
    # The same download again, with a second take that her answer places.
    later = moodle(("Al Ng", "a.m4a"), ("Anna Lee", "b.m4a"))
    upload(page, "Your students' takes", "course (1).zip", later)
    lesson.advance()
    assert [row.student for row in lesson.book.takes()] == ["Al Ng", *["Anna Lee (2)"] * 2]
    assert lesson.book.rows()[1].file.endswith("b.m4a")

    lesson.finish("Anna Lee (2)")
    back = dict(downloads.feedback(lesson.book, "moodle"))
    folder = "Anna Lee_2_assignsubmission_file_"
    assert list(back) == [f"{folder}/review.html", f"{folder}/review-2.html"]
    assert not any(word in text for text in back.values() for word in ("Al Ng", ".m4a"))


def test_a_list_that_comes_after_the_takes_matches_them_and_guesses_nothing(lesson):
    lesson.drop(("ngal_7_9001_a.m4a", b"1"), ("anna lee.m4a", b"2"), ("IMG_1.mov", b"corrupt"))
    lesson.batch.add(lesson.book, [("kimbo_8_9002_a.m4a", b"3")])
    lesson.enrol("Al Ng\nBo Kim\nAnna Lee\nAnna Lee")
    lesson.advance()
    assert [row.student for row in lesson.book.rows()] == ["Al Ng", "Anna Lee (3)", "Bo Kim"]
    Journal().rename_singer("Al Ng", "Alan Ng")
    assert lesson.book.listed().students[0].name == "Alan Ng"


def test_a_finished_page_stays_until_she_reopens_it(lesson):
    book, (lost, *kept) = lesson.book, marked().review.diagnoses
    lesson.shown = b"her first demonstration"
    lesson.drop(("al.wav", b"al"), ("bo.wav", b"bo"))
    al, bo = book.rows()
    lesson.finish("Al")
    before = lesson.download()[0]
    assert base64.b64encode(lesson.shown).decode() in before["Al.html"]
    with pytest.raises(CoachError, match="Reopen it"):
        book.edit(al.entry_id, lambda _: Edits(note="Late."))

    lesson.changes, lesson.shown = {"diagnoses": kept, "corrections": [], "score": 1.0}, b"another"
    book.change("Week two", Setup(Settings(style="pop")))
    book = lesson.book = Book(all_assignments(Journal())[0])
    assert downloads.one_page(book, al.entry_id) == before["Al.html"]
    with pytest.raises(CoachError, match="yet to be measured"):
        lesson.finish("Bo")
    lesson.advance()
    with pytest.raises(CoachError, match="has just changed"):
        book.finish(bo.entry_id, bo.seen, fingerprint(book.setup))
    lesson.restart()
    after, page = lesson.download()[0], lesson.page()
    assert after["Al.html"] == before["Al.html"] and after["Bo.html"] != before["Bo.html"]
    assert "would differ if reopened: Al." in said(page) and not lesson.batch.jobs
    assert b"finished, with an earlier set-up" in downloads.only_spreadsheet(book)
    button(page, "See how").click().run()
    assert f"lose the card “{al.first_fix}”" in said(page) and "score 1.0 and not" in said(page)
    assert lost.issue in json.dumps(review_shown(page)["cards"])
    assert "Reject" not in [each.label for each in page.button]

    button(page, "Reopen").click().run()
    lesson.advance()
    assert lesson.download()[0]["Al.html"] == after["Bo.html"].replace(
        "Bo \\u00b7", "Al \\u00b7"
    ).replace("Bo ·", "Al ·")
    assert Journal().select("SELECT data FROM files") == [(b"another",)]


def view_in(page):
    return json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])


def test_she_is_shown_just_what_the_students_page_has(lesson):
    lesson.changes = {"excluded": [Excluded(start_s=0.1, end_s=0.6, heard="speech")]}
    lesson.drop(("al.wav", b"al"))
    lesson.book.edit(lesson.book.rows()[0].entry_id, lambda _: Edits(note="Well done."))
    hers = review_shown(lesson.page().segmented_control[0].select("Reviews").run())
    theirs = view_in(lesson.download()[0]["Al.html"])
    assert hers | {"other_has_music": None} == theirs | {"kind": "kept"}
    assert "silenced" in hers["warnings"][-1]


def test_her_comments_are_offered_for_the_next_student_under_that_name(lesson):
    lesson.drop(("al ng.wav", b"al"), ("bo kim.wav", b"bo"))
    al, bo = lesson.book.rows()
    second = al.edits.cards(al.review)[1]
    own = Card(key="own-0", heading="Smile", text="You can, Al.")
    edits = Edits(note="Well done, Al Ng.\nAlways breathe.").writing(own)
    lesson.book.edit(
        al.entry_id, lambda _: edits.writing(second.model_copy(update={"text": "Mine."}))
    )
    cards, lines = comments_for(Journal(), bo.entry_id, bo.student)
    assert lines == ["Well done, Bo Kim.", "Always breathe."]
    for _ in range(2):
        lesson.book.edit(bo.entry_id, partial(reusing, review=bo.review, comment=cards[1]))
    page = lesson.page()
    page.segmented_control[0].select("Reviews").run()
    button(page, "Next student").click().run()
    next(e for e in page.selectbox if "Reuse" in e.label).select("Smile: You can, Bo.").run()
    hers = [card for card in lesson.book.rows()[1].edits.cards(bo.review) if card.hers]
    assert [(e.text, e.regions) for e in hers] == [("Mine.", second.regions), ("You can, Bo.", [])]


def test_a_whole_class_travels_in_the_export_and_one_singers_names_no_other(lesson, tmp_path):
    book, lesson.shown = lesson.book, b"the demonstration"
    lesson.enrol("Al Ng\nBo Kim\nCy Wu")
    book.change_list(ClassList.open)
    lesson.drop(("al ng.wav", b"al"), ("bo kim.wav", b"corrupt"))
    lesson.finish("Al Ng", release=True)
    (tmp_path / "cy.wav").write_bytes(b"cy")
    lesson.batch.add(book, [("cy wu.wav", tmp_path / "cy.wav")])
    export, new = zipped(Journal()), Journal(tmp_path / "new" / "journal.sqlite")
    assert "two takes that the Class page has yet" in import_zip(new, export).text
    there = Book(book.assignment, new)
    assert (everything(new), there.listed()) == (everything(Journal()), book.listed())
    assert there.rows()[0].state == "released"
    assert downloads.demonstration_for(there, there.rows()[0]) == lesson.shown
    inbox = lesson.batch.inbox.of(book.assignment.id, new.path.parent)
    (tmp_path / "cy.wav").rename(tmp_path / "moved.wav")
    waiting = [(e.student, e.error, inbox.path_of(e).read_bytes()) for e in inbox.files()]
    assert waiting == [("Bo Kim", "The file is corrupt.", b"corrupt"), ("Cy Wu", "", b"cy")]

    alone = zipped(Journal(), "Al Ng").getvalue()
    secrets = [book.listed().code, *(each.secret for each in book.listed().students)]
    assert [each for each in (*secrets, "Bo Kim", "Cy Wu") if each.encode() in alone] == []

    # An older export brings back no link that was replaced, and no file that was reviewed since.
    (tmp_path / "moved.wav").rename(tmp_path / "cy.wav")
    book.change_list(lambda own: own.replace_code(()))
    lesson.advance()
    assert "Nothing was new" in import_zip(Journal(), export).text
    assert book.listed().code not in secrets
    (tmp_path / "old.zip").write_bytes(export.getvalue())
    lesson.batch.remove(lesson.batch.failed())
    assert "one unreviewed take" in run("journal", "--export", tmp_path / "old.zip").stderr

    removed, listed = Journal().delete(assignments=[book.assignment.id]), book.listed()
    assert listed == ClassList() and b"Bo Kim" not in Journal().path.read_bytes()
    Journal().restore(removed)
    assert len(book.listed().students) == 3


def test_an_import_does_not_change_a_finished_page(lesson):
    lesson.drop(("al.wav", b"al"))
    (al,) = lesson.book.rows()
    lesson.book.edit(al.entry_id, lambda _: Edits(note="On second thoughts, no."))
    export = zipped(Journal())
    lesson.book.edit(al.entry_id, lambda _: Edits())
    lesson.finish("Al")
    assert import_zip(Journal(), export).disputed == 1
    assert lesson.book.rows()[0].edits == Edits()


@releases_with("export.zip")
def test_a_review_that_she_worked_on_in_an_earlier_release_is_finished(release, home, missing):
    copy_release(release, home, missing)
    book = Book(all_assignments(Journal())[0])
    assert {(bool(row.edits.note), row.state) for row in book.rows()} == {
        (True, "finished"),
        (False, "to check"),
    }
    hers = next(row for row in book.rows() if row.edits.note)
    page = downloads.one_page(book, hers.entry_id)
    book.revise(hers, marked(), fingerprint(book.setup))
    assert downloads.one_page(book, hers.entry_id) == page


def test_a_students_page_has_the_demonstration_and_where_each_line_is_in_it():
    notes = tune()[:14]
    setup = Setup(melody=File("bo sings it best.wav", to_wav(take_of(sing(notes, lead_s=2.3)))))
    scheme = Scheme.of(setup)
    row, page = scheme.page(lambda: take_of(sing(notes)), Row("Al", "al.wav"))
    later_s = [
        shown["start_s"] - own.start_s
        for shown, own in zip(view_in(page)["demonstrated"], row.review.phrases, strict=True)
    ]
    assert later_s and later_s == pytest.approx([2] * len(later_s), abs=0.15)
    assert base64.b64encode(scheme.shown).decode() in page and "sings it best" not in page
