import io
import random
import shutil
import sqlite3
import subprocess
import sys
import tomllib
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from importlib.resources import files

import pytest

from app.jobs.kept_takes import measure_again
from benchmarks.clips import data_folder
from coach import CoachError, Review
from coach.issues import ISSUES
from coach.pipeline import Request, run
from coach.practice.journal.exporting import export
from coach.practice.journal.measures import (
    comparable,
    is_current,
    measure_label,
    measures_of,
    stored_id,
)
from coach.practice.journal.store import Journal
from examples.takes import EXAMPLES
from tests.journals import flac_holding
from tests.test_coach.test_review import FORMAT_1

REVIEW = Review.model_validate_json(FORMAT_1)
MARK = b"a sound that must not outlive its entry"
SOUND = flac_holding(MARK * 500)
CRASH = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE takes SET flac = zeroblob(900000)")
os._exit(9)
"""


@pytest.fixture
def journal(home):
    return Journal()


def keep(journal, song="Grace", sound=SOUND):
    return journal.keep(song, REVIEW, {"Flat (cents)": 40.0}, "{}", sound)


def exported(journal):
    return zipfile.ZipFile(io.BytesIO(b"".join(export(journal))))


def songs(journal):
    return [entry.song for entry in journal.entries()]


def test_nothing_is_written_until_a_take_is_kept(journal, home):
    assert (journal.entries(), home.exists()) == ([], False)
    assert keep(journal) == keep(journal, " Grace ")
    (entry,) = Journal().entries()
    assert (entry.song, entry.review, journal.sound(entry.id)[1]) == ("Grace", REVIEW, SOUND)


def test_a_stored_format_1_journal_opens(journal, home):
    home.mkdir()
    with closing(sqlite3.connect(journal.path)) as db, db:
        db.execute(
            "CREATE TABLE takes (id TEXT PRIMARY KEY, song, kept_at, review, measures, tracks, "
            "flac)"
        )
        db.execute("PRAGMA user_version = 1")
        row = ("a", "Grace", "2026-12-25T10:00:00+00:00", FORMAT_1, '{"x": 1}', "{}", b"f")
        db.execute("INSERT INTO takes VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    (entry,) = journal.entries()
    assert (entry.review, entry.measures, entry.kept_at.year) == (REVIEW, {"x": 1}, 2026)


def test_old_and_new_takes_share_a_line_however_it_is_worded(journal, home, missing, monkeypatch):
    if not (released := data_folder() / "released" / "938fd6e" / "journal.sqlite").exists():
        missing(f"no {released}")
    home.mkdir()
    shutil.copyfile(released, journal.path)
    monkeypatch.setitem(ISSUES, "flat_notes", replace(ISSUES["flat_notes"], heading="Under"))
    result = run(Request(EXAMPLES[0].take()))
    measures = measures_of(result.review, result.performance)
    journal.keep("Twinkle", result.review, measures, "{}", SOUND)
    takes = [entry.measures for entry in journal.entries() if entry.song == "Twinkle"]
    assert [each["flat_notes"] for each in takes] == [46.4, 4.9, measures["flat_notes"]]
    assert [each["score.acoustic"] for each in takes] == [4.23, 4.08, measures["score.acoustic"]]
    assert (takes[0]["dragging.tune"], takes[1]["dragging"]) == (3.1, 0.0)
    assert not [
        key for each in takes for key in comparable(each) if " " in key or measure_label(key) == key
    ]
    table = exported(journal).read("measures.csv")
    assert table.count(b"Under: distance under the note (cents)") == 4

    # The old scores are of another kind: they get a line of their own, and are measured again.
    assert ["score.acoustic" in comparable(each) for each in takes] == [False, False, True]
    old = next(entry for entry in journal.entries() if entry.song == "Twinkle")
    journal.revise(old.id, measure_again(old, journal.sound(old.id)[1], None, None).measures)
    new = next(entry for entry in journal.entries() if entry.id == old.id)
    assert is_current(new.measures)
    assert new.review == old.review
    assert comparable(new.measures)["earlier.score.acoustic"] == 4.23
    assert 2.5 < comparable(new.measures)["score.acoustic"] != 4.23


def test_every_english_key_has_a_measure_and_no_two_scales_share_an_id():
    table = tomllib.loads(
        (files("coach.practice.journal") / "english_keys.toml").read_text("utf-8")
    )
    assert len(set(table.values())) == 29
    assert [key for key in table.values() if measure_label(key) == key] == []
    assert stored_id("Score by gpt-audio-1.5 (0 to 5)") == "score.gpt-audio-1.5"
    assert measure_label("score.gpt-audio-1.5") == "Score by gpt-audio-1.5 (0 to 5)"
    for issue in ISSUES.values():
        scales = {each.variant: each.scale for each in issue.detectors}
        assert [scales[each.variant] for each in issue.detectors] == [
            each.scale for each in issue.detectors
        ]


def test_several_windows_at_once_lose_nothing(journal):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: keep(Journal(), sound=SOUND + bytes([n])), range(16)))
    assert len(journal.entries()) == 16


def test_a_crash_in_the_middle_of_writing_loses_nothing(journal):
    entry_id = keep(journal)
    assert subprocess.run([sys.executable, "-c", CRASH, journal.path]).returncode == 9
    assert journal.sound(entry_id)[1] == SOUND


def test_deleting_erases_the_sound(journal, home):
    keep(journal, "Other", b"stays")
    journal.delete(keep(journal))
    assert [entry.song for entry in journal.entries()] == ["Other"]
    assert not any(MARK in path.read_bytes() for path in home.iterdir())


def test_a_deletion_can_be_undone_and_repeating_either_changes_nothing(journal):
    ids = [keep(journal), keep(journal, "Other", b"other")]
    before = journal.entries()
    rows = journal.delete(*ids)
    assert (journal.entries(), journal.delete(*ids).rows) == ([], [])
    for _ in range(2):
        journal.restore(rows)
    assert (journal.entries(), journal.sound(ids[0])[1]) == (before, SOUND)


def test_an_export_holds_everything_and_its_text_stays_text(journal):
    keep(journal, "=cmd|../../x")
    archive = exported(journal)
    sound, review, table = archive.namelist()
    assert sound.startswith("cmd-x/")
    assert (archive.read(sound), Review.model_validate_json(archive.read(review))) == (
        SOUND,
        REVIEW,
    )
    assert b"\n'=cmd|../../x," in archive.read(table)


def test_a_newer_or_damaged_journal_is_left_alone(journal):
    keep(journal)
    with closing(sqlite3.connect(journal.path)) as db:
        db.execute("PRAGMA user_version = 4")
    for content, cause in (
        (journal.path.read_bytes(), "newer"),
        (b"not a database" * 99, "left as it was"),
    ):
        journal.path.write_bytes(content)
        with pytest.raises(CoachError, match=cause):
            keep(journal, "Another", b"other")
        assert journal.path.read_bytes() == content


def test_keeping_a_take_again_corrects_its_song(journal):
    keep(journal, "grace", b"first")
    keep(journal, "Grase")
    keep(journal, "GRACE")
    assert songs(journal) == ["grace", "grace"]
    keep(journal, "Grace")
    assert songs(journal) == ["Grace", "Grace"]
    keep(journal, "Twinkle")
    assert songs(journal) == ["Grace", "Twinkle"]


@pytest.mark.parametrize("byte", [b"\xff", b"\0", b"}"])
@pytest.mark.parametrize("near", [b'"diagnoses"', b'"Flat (cents)"', b"+00:00"])
def test_a_damaged_take_is_named_and_the_rest_stay_usable(journal, near, byte):
    broken = keep(journal, "Broken")
    journal.path.write_bytes(journal.path.read_bytes().replace(near, byte + near[1:]))
    keep(journal, "Whole", b"whole")
    (entry,), (damaged,) = journal.read()
    assert (entry.song, damaged.id) == ("Whole", broken)
    assert damaged.name == f"a take of Broken kept on {entry.kept_at:%Y-%m-%d}"
    archive = exported(journal)
    assert archive.read(f"damaged/{broken}.flac") == SOUND
    assert damaged.name in archive.read("damaged.txt").decode()
    rows = journal.delete(broken)
    assert journal.read() == ([entry], [])
    journal.restore(rows)
    assert journal.read() == ([entry], [damaged])


def test_a_damaged_byte_anywhere_in_a_row_costs_no_other_take(journal):
    ids = [keep(journal, song, song.encode() * 999) for song in ("First", "Second", "Third")]
    whole, chance, n_damaged = journal.path.read_bytes(), random.Random(0), 0
    start = whole.index(f"{ids[1]}Second".encode())
    for at in [*range(start - 14, start + 60), *chance.sample(range(start, start + 600), 20)]:
        changed = whole[at] ^ chance.randrange(1, 256)
        journal.path.write_bytes(whole[:at] + bytes([changed]) + whole[at + 1 :])
        entries, damaged = journal.read()
        assert {"First", "Third"} <= {entry.song for entry in entries}
        assert len(entries) + len(damaged) == 3
        assert sum(name.endswith(".json") for name in exported(journal).namelist()) == len(entries)
        keep(journal, "Fourth", b"later")
        assert songs(journal).count("Fourth") == 1
        n_damaged += len(damaged)
    assert n_damaged > 40


def test_an_export_holds_one_take_in_memory_at_a_time(journal):
    for n in range(20):
        keep(journal, sound=flac_holding(bytes([n]) * 500_000))
    tracemalloc.start()
    size_bytes = sum(map(len, export(journal)))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < size_bytes / 4
