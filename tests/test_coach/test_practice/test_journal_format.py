"""Format 2: the step from format 1, singers, songs and assignments, and moving between machines."""

import io
import json
import random
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from coach import CoachError
from coach.practice.journal import export_reader
from coach.practice.journal.assignments import all_assignments, save_assignment
from coach.practice.journal.database import copy_path
from coach.practice.journal.importing import import_zip
from coach.practice.journal.measures import is_current
from coach.practice.journal.setup import File, Settings, Setup, SungTo
from coach.practice.journal.store import Journal
from coach.textfiles import to_csv
from tests.command_line import lines, run
from tests.journals import everything, flac_holding, places, rezipped, zipped
from tests.released import copy_release, format_1
from tests.test_coach.test_practice.test_journal import REVIEW

SETUP = Setup(
    Settings(lyrics="How sweet", style="pop", semitones=-2),
    File("tune.mid", b"the melody of Ann" * 99),
    File("band.mp3", b"the backing of Ann" * 99),
)
LESSON = Setup(Settings(tune="twinkle"), backing=File("piano.wav", b"the class's piano"))
MUSIC = SungTo(b"what Ann heard" * 99, -2, True)
EDITS = {"note": "Well done, Ann", "order": [2, 1]}
# Opens the journal, and dies at the given statement with its changes already spilt to the file.
KILLED = """
import os, sqlite3, sys
from pathlib import Path
from coach.practice.journal.database import transaction
connect = sqlite3.connect
def dying(*arguments, **options):
    db = connect(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")
    db.set_trace_callback(lambda statement: sys.argv[2] in statement and os._exit(9))
    return db
sqlite3.connect = dying
with transaction(Path(sys.argv[1]), writing=True):
    pass
"""


@pytest.fixture
def journal(home):
    return Journal()


@pytest.fixture
def old(release, home, missing):
    copy_release(release, home, missing)
    return Journal()


@pytest.fixture
def elsewhere(tmp_path):
    return Journal(tmp_path / "elsewhere" / "journal.sqlite")


@pytest.fixture
def school(journal):
    lesson = save_assignment(journal, "Week one", LESSON)
    ann = keep(journal, "Ann", "Grace", setup=SETUP, sung_to=MUSIC)
    journal.edit(ann, EDITS)
    journal.set_range("Ann", (55, 74))
    keep(journal, "Bob", "Week one", assignment=lesson)
    return journal


def keep(journal, singer, song, **options):
    sound = flac_holding(f"{singer} sings {song}".encode() * 99)
    return journal.keep(
        song, REVIEW, {"edition": 99, "x": 1}, "{}", sound, singer=singer, **options
    )


def migrated():
    Journal().change(lambda db: None)
    return Journal()


def stored(path):
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = {name: sorted(db.execute(f"SELECT * FROM {name}")) for (name,) in tables}
        return db.execute("PRAGMA user_version").fetchone()[0], rows


@format_1
def test_format_1_migrates_whole_after_a_copy_even_in_several_windows(old):
    before = stored(old.path)
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda n: places(migrated() if n else Journal()), range(4)))
    version, rows = stored(old.path)
    assert (version, rows["takes"]) == (3, before[1]["takes"])
    assert [sorted(each) for each in seen] == [sorted(("Me", t[1]) for t in rows["takes"])] * 4
    assert stored(copy_path(old.path)) == before
    assert copy_path(old.path).stat().st_mode & 0o077 == 0


@format_1
@pytest.mark.parametrize("at", ["SELECT id FROM takes", "INSERT INTO filed", "COMMIT"])
def test_a_kill_halfway_leaves_format_1_and_the_next_start_finishes(old, at):
    before = stored(old.path)
    assert subprocess.run([sys.executable, "-c", KILLED, old.path, at]).returncode == 9
    assert stored(old.path) == stored(copy_path(old.path)) == before
    assert len(migrated().entries()) == len(before[1]["takes"])
    assert stored(old.path)[1]["takes"] == before[1]["takes"]


@format_1
def test_with_no_copy_there_is_no_migration(old):
    before = old.path.read_bytes()
    (copy_path(old.path) / "in the way").mkdir(parents=True)
    with pytest.raises(CoachError, match="left as it was"):
        migrated()
    assert old.path.read_bytes() == before


@format_1
def test_a_damaged_row_does_not_stop_the_migration(old):
    whole, takes = old.path.read_bytes(), stored(old.path)[1]["takes"]
    start, n_damaged = whole.index(f"{takes[0][0]}{takes[0][1]}".encode()), 0
    for at in range(start - 12, start + 30, 3):
        old.path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xA5]) + whole[at + 1 :])
        entries, damaged = old.read()
        assert migrated().read() == (entries, damaged)
        assert {take[0] for take in takes[1:]} <= {each.id for each in entries}
        assert len(entries) + len(damaged) == len(takes)
        n_damaged += len(damaged)
    assert n_damaged


@format_1
def test_a_deleted_take_leaves_the_copy_too(old, home):
    first, *others = migrated().entries()
    middle = old.sound(first.id)[1][20_000:20_064]
    assert middle in copy_path(old.path).read_bytes()
    old.delete(first.id)
    assert not any(middle in path.read_bytes() for path in home.glob("journal*"))
    old.delete(*(each.id for each in others))
    assert not copy_path(old.path).exists()


def test_a_song_and_an_assignment_remember_and_edits_outlast_measuring_again(school):
    ann, bob = school.entries()
    assert (school.setup("Ann", "Grace"), school.sung_to(ann.id)) == (SETUP, MUSIC)
    assert (school.setup("Bob", "Week one"), school.sung_to(bob.id).flac) == (
        LESSON,
        LESSON.backing.data,
    )
    assert school.entries(assignment=bob.assignment) == school.entries("BOB") == [bob]
    anew = REVIEW.model_copy(update={"score": 1.0})
    school.revise(ann.id, {"x": 2}, anew, "[]")
    keep(school, "Ann", "Grace")
    (again,) = school.entries("Ann")
    assert (again.id, again.review, again.edits) == (ann.id, anew, EDITS)
    assert school.setup("Ann", "Grace") == SETUP


def test_students_songs_follow_their_assignment_and_one_take_can_serve_two(school):
    (first,) = school.entries("Bob")
    school.edit(first.id, EDITS)
    save_assignment(school, "Week one", Setup(), first.assignment)
    assert school.setup("Bob", "Week one") == Setup()
    assert LESSON.backing.data not in school.path.read_bytes()
    keep(school, "Bob", "Week one", assignment=save_assignment(school, "Week two", LESSON))
    assert [each.edits for each in school.entries("Bob")] == [EDITS, {}]


def test_renaming_and_moving_carry_what_is_remembered(school):
    school.move(school.ids("Ann", "Grace"), song="Amazing Grace")
    school.rename_singer("Ann", "Anna")
    school.rename_singer("Anna", "ANNA")
    assert school.places() == [("ANNA", "Amazing Grace"), ("Bob", "Week one")]
    assert (school.setup("ANNA", "Amazing Grace"), school.range_midi("ANNA")) == (SETUP, (55, 74))
    school.move(school.ids("Bob"), singer="anna", song="amazing  grace")
    assert (places(school), school.singers()) == ([("ANNA", "Amazing Grace")] * 2, ["ANNA"])
    assert school.setup("ANNA", "Amazing Grace") == SETUP
    for name, cause in ((" ", "Give the song a name"), ("x" * 101, "limit of 100")):
        with pytest.raises(CoachError, match=cause):
            school.move(school.ids("ANNA"), song=name)


def test_a_singer_goes_with_everything_of_theirs_and_can_come_back(school):
    before = everything(school)
    removed = school.delete(*school.ids("ann"))
    assert b"Ann" not in school.path.read_bytes()
    assert (places(school), len(all_assignments(school))) == ([("Bob", "Week one")], 1)
    school.restore(removed)
    assert everything(school) == before


def test_an_export_is_the_same_journal_elsewhere_and_only_once(school, elsewhere):
    assert import_zip(elsewhere, zipped(school)).text == "Imported two takes."
    assert everything(elsewhere) == everything(school)
    elsewhere.move(elsewhere.ids("Ann"), song="Renamed here")
    before = everything(elsewhere)
    assert import_zip(elsewhere, zipped(school)).known == 2
    assert everything(elsewhere) == before


def test_one_singers_export_names_no_other_and_can_be_given_a_name(school, elsewhere):
    assert b"Ann" not in zipped(school, "Bob").getvalue()
    again = rezipped(zipped(school, "Ann"), lambda f: {f"folder/{n}": c for n, c in f.items()})
    import_zip(elsewhere, again, "Ann Lee")
    assert (places(elsewhere), all_assignments(elsewhere)) == ([("Ann Lee", "Grace")], [])
    assert elsewhere.setup("Ann Lee", "Grace") == SETUP
    with pytest.raises(CoachError, match=r"no singer Cy\. It has: Ann, Bob"):
        import_zip(elsewhere, zipped(school), "Cy")


def test_an_import_mends_a_damaged_take(school):
    before, saved = everything(school), zipped(school)
    school.path.write_bytes(school.path.read_bytes().replace(b'"diagnoses"', b"\xffdiagnoses'"))
    assert (len(school.read()[1]), import_zip(school, saved).mended) == (2, 2)
    assert everything(school) == before


@format_1
def test_a_releases_export_is_imported(old, elsewhere):
    """Laid out as that release wrote it."""
    table, file = [["song", "kept_at", "take", "file", "measure", "value"]], io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for key, song, kept_at, review, measures, _, flac in stored(old.path)[1]["takes"]:
            stem = f"{song.replace(' ', '-')}/{kept_at[:10]}-{key}"
            archive.writestr(f"{stem}.flac", flac)
            archive.writestr(f"{stem}.json", review)
            table += [[song, kept_at, "take", stem, *each] for each in json.loads(measures).items()]
        archive.writestr("measures.csv", b"\xef\xbb\xbf" + to_csv(table))
    import_zip(elsewhere, file)
    assert elsewhere.entries() == old.entries()
    for each in old.entries():
        assert elsewhere.sound(each.id) == ("", old.sound(each.id)[1])
        assert not is_current(each.measures)
    assert import_zip(old, file).added == 0


def _last(files, ending):
    return [name for name in files if name.endswith(ending) and "/" in name][-1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: {"song.txt": b"la"}, "not an export"),
        (lambda f: {n: c for n, c in f.items() if n != _last(f, ".flac")}, "lacks Bob/"),
        (lambda f: {n: c for n, c in f.items() if "files/" not in n}, "lacks files/"),
        (lambda f: f | {_last(f, ".json"): b"[" * 100_000}, "is damaged"),
        (lambda f: f | {_last(f, ".json"): b"[]"}, "is damaged"),
        (lambda f: f | {"journal.json": b'{"format": 4}'}, "newer Vocal Coach"),
        (lambda f: f | {_last(f, ".flac"): bytes(30 * 2**20)}, "would unpack to 30 MB"),
        (lambda f: f | dict.fromkeys(map(str, range(99)), b""), "limit of 50 files"),
    ],
)
def test_a_wrong_damaged_or_oversized_zip_adds_nothing(
    school, elsewhere, change, cause, monkeypatch
):
    monkeypatch.setattr(export_reader, "MAX_MEMBERS", 50)
    with pytest.raises(CoachError, match=f"Nothing was imported.*{cause}"):
        import_zip(elsewhere, rezipped(zipped(school), change, zipfile.ZIP_DEFLATED))
    assert everything(elsewhere) == ([], [], {}, [])


def test_a_changed_byte_or_a_cut_is_refused_or_harmless(school, elsewhere):
    whole, chance, n_refused = zipped(school).getvalue(), random.Random(0), 0
    ends = range(whole.index(b"PK\x01\x02"), len(whole))
    for at in chance.sample(range(len(whole)), 30) + chance.sample(ends, 90):
        changed = whole[:at] + bytes([whole[at] ^ chance.randrange(1, 256)]) + whole[at + 1 :]
        elsewhere.path.unlink(missing_ok=True)
        try:
            import_zip(elsewhere, io.BytesIO(changed if at % 5 else whole[:at]))
            assert everything(elsewhere) == everything(school)
        except CoachError as error:
            assert str(error).startswith("Nothing was imported.")
            assert elsewhere.entries() == []
            n_refused += 1
    assert n_refused > 40


def test_the_command_lists_exports_and_imports(school, tmp_path, monkeypatch):
    listed, file = lines("journal"), tmp_path / "out.zip"
    assert [list(each) for each in listed] == [["id", "singer", "song", "kept_at", "review"]] * 2
    assert lines("journal", "--singer", "bob") == listed[1:]
    assert "Ann · Grace" in run("journal").stdout
    for refused in (
        ("--export", school.path),
        ("--export", file, "--singer", "Cy"),
        ("--export", tmp_path),
    ):
        assert (run("journal", *refused).exit_code, file.exists()) == (1, False)
    assert "Exported two takes" in run("journal", "--export", file).stderr
    monkeypatch.setenv("VOCAL_COACH_HOME", str(tmp_path / "other"))
    failed = run("journal", "--import", tmp_path / "none.zip", "--json")
    assert (failed.exit_code, json.loads(failed.stdout)["take"]) == (1, {"name": "none.zip"})
    assert (lines("journal"), (tmp_path / "other").exists()) == ([], False)
    assert lines("journal", "--import", file) == lines("journal", "--import", file) == listed
