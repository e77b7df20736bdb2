import io
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from coach import CoachError, Review
from coach.practice.journal import Journal
from tests.test_coach.test_review import FORMAT_1

REVIEW = Review.model_validate_json(FORMAT_1)
SOUND = b"a sound that must not outlive its entry" * 500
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


def test_nothing_is_written_until_a_take_is_kept(journal, home):
    assert (journal.entries(), home.exists()) == ([], False)
    assert keep(journal) == keep(journal, " grace ")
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
    assert not any(SOUND[:39] in path.read_bytes() for path in home.iterdir())


def test_a_deletion_can_be_undone_and_repeating_either_changes_nothing(journal):
    ids = [keep(journal), keep(journal, "Other", b"other")]
    before = journal.entries()
    rows = journal.delete(*ids)
    assert (journal.entries(), journal.delete(*ids)) == ([], [])
    for _ in range(2):
        journal.restore(rows)
    assert (journal.entries(), journal.sound(ids[0])[1]) == (before, SOUND)


def test_an_export_holds_everything_and_its_text_stays_text(journal):
    keep(journal, "=cmd|../../x")
    archive = zipfile.ZipFile(io.BytesIO(journal.export()))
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
        db.execute("PRAGMA user_version = 2")
    for content, cause in (
        (journal.path.read_bytes(), "newer"),
        (b"not a database" * 99, "left as it was"),
    ):
        journal.path.write_bytes(content)
        with pytest.raises(CoachError, match=cause):
            keep(journal, "Another")
        assert journal.path.read_bytes() == content
