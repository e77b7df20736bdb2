"""Downloads and lists that could give a take, or its page, to the wrong student. All made up."""

import unicodedata

import pytest

from app.pages.classroom import downloads
from coach import CoachError
from coach.practice.classroom import folder_class
from coach.practice.classroom.gathering import gather
from coach.practice.classroom.list_files import read_list
from coach.practice.classroom.matching import placed
from coach.practice.classroom.out_folder import OutFolder
from coach.practice.classroom.platforms import origins
from coach.practice.classroom.roll import change_students
from coach.practice.journal.class_lists import ClassList
from tests.classes import Lesson
from tests.command_line import run
from tests.test_coach.test_practice.test_class_downloads import MAYA, OMAR, names_in, zipped


@pytest.fixture
def lesson(home, monkeypatch, fresh_run):
    return Lesson(monkeypatch)


def drop(lesson, *names):
    lesson.drop(*((name, name.encode()) for name in names))


def students_of(lesson):
    return {row.file: row.student for row in lesson.book.takes()}


def moodle(name, key, file="a"):
    return f"{name}_{key}_assignsubmission_file/{file}.m4a"


@pytest.mark.parametrize(
    "download",
    [
        {
            "stoneomar_LATE_7_9001_Omar solo-1.m4a": OMAR,
            "stoneomar_7_9002_a.m4a": OMAR,
            "rivermaya_8_9003_RIVER_take.m4a": MAYA,
            "clarkamy_9_9004_my song.m4a": "Clarkamy",
            unicodedata.normalize("NFD", "müllerzoë_10_9005_zoe.m4a"): "Zoë Müller",
            "शर्माप्रिया_11_9006_a.m4a": "शर्माप्रिया",
        },
        {"maya_2025_1203_a.m4a": "Maya A"},
        {"maya_3_101_a.m4a": "Maya 3 101 A", "omar_3_102_a.m4a": "Omar 3 102 A"},
        {
            "Upper Voices/a - Maya River.m4a": MAYA,
            "Upper Voices/b - Ivy Field.m4a": "Ivy Field",
            "Lower Voices/a - Omar Stone.m4a": OMAR,
        },
    ],
)
def test_each_student_is_one_and_no_two_are(download):
    assert placed(origins(list(download))) == list(download.values())


def test_the_same_download_twice_is_one():
    twice = zipped(["rivermaya_8_9003_a.m4a", "stoneomar_7_9001_a.m4a"])
    assert names_in([("a.zip", twice), ("a (1).zip", twice)], f"{MAYA}\n{OMAR}") == [MAYA, OMAR]


def test_a_first_name_is_not_another_students_whole_name():
    files, names = ["a - Lina.m4a", "a - Maya River.m4a", "b - Omar Stone.m4a"], "Li Na\nLina Park"
    assert names_in([(each, b"") for each in files], names)[0] == "Lina"
    assert origins(files, known=names.split("\n"))[0].name == "Lina"


@pytest.mark.parametrize(
    "saved",
    [
        "Student\nRiver, Maya\nStone, Omar",
        "Students\n\nFirst name,Last name\nMaya,River\nOmar,Stone",
        "Students;\nVorname;Name\nMaya;River\nOmar;Stone",
        '"Last Name, First Name"\n"River, Maya"\n"Stone, Omar"',
        "Student ID,Student Last Name,Student First Name\n1,River,Maya\n2,Stone,Omar",
        "S101;Maya River;7B\nS102;Omar Stone;7B",
        "Estudiante;ID;ID de inicio de sesión de SIS;Sección\nPuntos posibles;;;\n"
        f"River, Maya;1;m;C\nStone, Omar;2;o;C\nprueba, Estudiante de;3;{'a1' * 20};C",
    ],
)
def test_titles_headings_and_forms_are_no_part_of_a_name(saved):
    assert [each.name for each in read_list(saved.encode("utf-16"), "list")] == [MAYA, OMAR]


def test_the_command_refuses_several_assignments_before_it_reviews_any(tmp_path):
    files = [f"Submitted files/{MAYA}/{task}/Version 1/a.m4a" for task in ("Duet", "Solo")]
    (tmp_path / "all.zip").write_bytes(zipped(files))
    error = run("class", tmp_path / "all.zip", "--out", tmp_path / "out").exception
    assert isinstance(error, CoachError) and "Duet, Solo. Pick one" in str(error)
    assert not (tmp_path / "out").exists()


def test_she_is_told_how_to_get_the_names_that_canvas_runs_together(lesson, tmp_path):
    gathered = gather([(file := "stoneomar_7_9001_a.m4a", tmp_path)])
    takes = folder_class.handed_in(gathered, "", ClassList(), tmp_path)
    assert "--class-list" in "".join(folder_class.remarks(gathered, takes, ClassList()))
    drop(lesson, file)
    assert any("Canvas runs names together" in each.value for each in lesson.page().text)


def test_a_take_that_a_list_then_names_is_not_said_to_be_gone(tmp_path):
    for name in ("Stoneomar", OMAR):
        out = OutFolder(tmp_path, {"a.m4a": tmp_path / "a.m4a"}, [name])
        out.write_page(0, b"page")
        out.finish(b"")
    assert [each.partition(": ")[2] for each in out.remarks] == ["its take is under another name."]


def test_a_groups_folder_gives_nobody_a_classmates_take(lesson):
    lesson.enrol(f"{MAYA}\n{OMAR}\nIvy Field")
    named = {"Upper Voices/maya river.m4a": MAYA, "Upper Voices/ivy field.m4a": "Ivy Field"}
    loose = {"Upper Voices/zed.m4a": "Zed", "Upper Voices/cy.m4a": "Cy", "Low Voices/b.m4a": "B"}
    drop(lesson, *named, *loose)
    assert students_of(lesson) == named | loose


def test_a_take_from_anothers_account_draws_no_later_one_and_does_not_go_back_there(lesson):
    lesson.enrol(f"{MAYA}\nBo River")
    drop(lesson, moodle(MAYA, 1, "brother"))
    lesson.book.journal.move([lesson.book.takes()[0].entry_id], singer="Bo River")
    drop(lesson, own := moodle(MAYA, 1))
    assert students_of(lesson)[own] == "Maya River (2)"  # she is asked
    lesson.book.journal.move([lesson.book.takes()[1].entry_id], singer=MAYA)
    lesson.finish(MAYA, "Bo River")
    (page,) = dict(downloads.feedback(lesson.book, "moodle")).values()
    assert MAYA in page and "Bo River" not in page


def test_a_change_to_the_list_guesses_no_student(lesson):
    drop(lesson, duet := moodle("Omar S", 1, f"with {MAYA}"))
    lesson.enrol(f"{MAYA}\nAnna Lee\nAnna Lee")
    drop(lesson, hers := moodle("Anna Lee", 2))
    lesson.book.journal.move([lesson.book.takes()[0].entry_id], singer="Anna Lee (2)")
    change_students(lesson.book, lesson.batch.inbox, lambda own: own[:2])
    lesson.enrol("Bo Kim")
    assert students_of(lesson) == {duet: "Omar S", hers: "Anna Lee (2)"}
