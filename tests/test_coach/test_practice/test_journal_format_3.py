import sqlite3
from contextlib import closing

from coach.practice.journal.store import Journal
from tests.journals import everything
from tests.released import copy_release, releases_with


def stored(path):
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = {name: db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}
        return db.execute("PRAGMA user_version").fetchone()[0], rows


@releases_with("export.zip")
def test_format_2_is_read_as_it_is_and_then_gains_its_tables(release, home, missing):
    path = copy_release(release, home, missing) / "journal.sqlite"
    (_, rows), file, held = stored(path), path.read_bytes(), everything(Journal())
    assert Journal().select("SELECT count(*) FROM classes") and path.read_bytes() == file
    Journal().change(lambda db: None)
    version, migrated = stored(path)
    assert (version, everything(Journal())) == (3, held)
    assert "classes" in migrated and {name: migrated[name] for name in rows} == rows
