"""`vocal-coach class`, run again. Each page here holds only its take's bytes."""

import shutil

import pytest

from coach import CoachError
from coach.practice.classroom.folder import files_in
from coach.practice.classroom.names import guessed_names
from coach.practice.classroom.out_folder import OutFolder, outputs_in


def put(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text)


def run(takes, out):
    files = files_in(takes, outputs_in(out))
    folder = OutFolder(out, files, guessed_names(list(files)))
    for index, path in enumerate(files.values()):
        if path.read_text() != "corrupt":
            folder.write_page(index, path.read_bytes())
    folder.finish(",".join(folder.names).encode())
    return " ".join(folder.remarks)


def held(out):
    found = (each for each in out.rglob("*") if each.suffix in (".html", ".csv"))
    return {each.relative_to(out).as_posix(): each.read_text() for each in found}


@pytest.fixture(params=["out", "takes"])
def folders(request, tmp_path):
    put(tmp_path / "takes", anna_wav="first Anna", bo_wav="Bo")
    assert run(tmp_path / "takes", tmp_path / request.param) == ""
    return tmp_path / "takes", tmp_path / request.param


def test_the_same_takes_give_the_same_files_even_from_a_moved_folder(folders, tmp_path):
    takes, out = folders
    before = held(out)
    assert (run(takes, out), held(out)) == ("", before)
    moved = shutil.copytree(takes, tmp_path / "moved", ignore=shutil.ignore_patterns("[ABc.]*"))
    assert (run(moved, out), held(out)) == ("", before)


def test_a_page_never_passes_to_another_student(folders, tmp_path):
    takes, out = folders
    put(takes, anna_mp3="second Anna")  # it sorts first
    run(takes, out)
    assert held(out) == {
        "Anna.html": "first Anna",
        "Anna-2.html": "second Anna",
        "Bo.html": "Bo",
        "class.csv": "Anna (2),Anna,Bo",
    }
    put(tmp_path / "other class", anna_wav="third Anna")
    run(tmp_path / "other class", out)
    assert {page.name: page.read_text() for page in out.glob("*.html")} == {
        "Anna-3.html": "third Anna"
    }


def test_a_page_that_is_out_of_date_is_put_away_and_not_destroyed(folders):
    takes, out = folders
    (takes / "bo.wav").unlink()
    put(takes, anna_wav="Anna again")
    assert "Bo.html was moved to earlier-pages/Bo.html: its take is gone." in run(takes, out)
    put(takes, anna_wav="corrupt")
    assert "its take failed" in run(takes, out)
    assert held(out) == {
        "earlier-pages/Anna.html": "first Anna",
        "earlier-pages/Anna-2.html": "Anna again",
        "earlier-pages/Bo.html": "Bo",
        "class.csv": "Anna",
    }


def test_what_the_teacher_changed_or_put_there_stays(folders):
    takes, out = folders
    hers = {"class.csv": "her marks", "Anna.html": "edited", "Bo.html": "too", "Cy.html": "hers"}
    put(out, **hers)
    put(takes, cy_wav="Cy")
    (takes / "bo.wav").unlink()
    for _ in range(2):
        assert "class.csv has been changed, so it was left as it is." in run(takes, out)
        new = {"Anna-2.html": "first Anna", "Cy-2.html": "Cy", "class-2.csv": "Anna,Cy"}
        assert held(out) == hers | new


def test_a_damaged_list_is_refused_before_anything_is_replaced(folders):
    takes, out = folders
    (out / ".vocal-coach-class.json").write_text("{")
    with pytest.raises(CoachError, match="is damaged"):
        run(takes, out)
