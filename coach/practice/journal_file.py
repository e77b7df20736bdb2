"""The journal's SQLite file: its tables, its transactions, and the step from format 1 to 2."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from coach.errors import CoachError

FORMAT = 2  # SQLite's user_version
DEFAULT_SINGER = "Me"
# Python reports damage that SQLite quotes in its own message as a UnicodeDecodeError.
DAMAGE = (sqlite3.DatabaseError, ValueError)
_WAIT_S = 30.0  # for another window to finish writing

# As in format 1. Changing a row rewrites its sound, so what often changes is in `filed`, and `song`
# is only the name that a take was first kept under.
_TAKES = """CREATE TABLE takes (
    id TEXT PRIMARY KEY, song TEXT NOT NULL, kept_at TEXT NOT NULL, review TEXT NOT NULL,
    measures TEXT NOT NULL, tracks TEXT NOT NULL, flac BLOB NOT NULL)"""
_SETUP = "settings TEXT, melody_name TEXT, melody TEXT, backing_name TEXT, backing TEXT"
# `melody`, `backing` and `sung_to` name rows of `files`, so a class's backing is stored once.
_ADDED_IN_2 = (
    "CREATE TABLE singers (name TEXT PRIMARY KEY, low_midi INTEGER, high_midi INTEGER)",
    f"CREATE TABLE songs (singer TEXT, name TEXT, {_SETUP}, PRIMARY KEY (singer, name))",
    f"CREATE TABLE assignments (id TEXT PRIMARY KEY, name TEXT, made_at TEXT, {_SETUP})",
    """CREATE TABLE filed (
        take TEXT PRIMARY KEY, singer TEXT NOT NULL, song TEXT NOT NULL, assignment TEXT,
        edits TEXT, sung_to TEXT, semitones INTEGER, in_step INTEGER)""",
    "CREATE TABLE files (sha256 TEXT PRIMARY KEY, data BLOB NOT NULL)",
)


@contextmanager
def transaction(path: Path, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """All of it is stored, or after a crash none."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        with closing(_connect(path)) as db:
            if not path.stat().st_size:
                db.execute("PRAGMA auto_vacuum = FULL")
            if _format(db, path) < FORMAT:
                _upgrade(db, path)
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield db
            if writing:  # SQLite refuses to commit once it has met a damaged row
                db.execute("COMMIT")
    except (*DAMAGE, sqlite3.Error, OSError) as error:
        raise CoachError(
            f"The journal at {path} could not be used, and was left as it was: {error}."
        ) from None


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, _WAIT_S, isolation_level=None)
    db.text_factory = _text_or_bytes
    db.execute("PRAGMA secure_delete = ON")
    return db


def _text_or_bytes(stored: bytes) -> str | bytes:
    """Damaged text stays as it is, so that its row can still be deleted and restored."""
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored


def _format(db: sqlite3.Connection, path: Path) -> int:
    if (found := int(db.execute("PRAGMA user_version").fetchone()[0])) > FORMAT:
        raise CoachError(f"{path} is from a newer Vocal Coach. Update to open it.")
    return found


def _upgrade(db: sqlite3.Connection, path: Path) -> None:
    db.execute("BEGIN IMMEDIATE")
    if (found := _format(db, path)) < FORMAT:  # or else another window was quicker
        if found:
            songs = _copy_format_1(path)
        else:
            songs = {}
            db.execute(_TAKES)
        for table in _ADDED_IN_2:
            db.execute(table)
        for take, song in songs.items():
            db.execute("INSERT OR IGNORE INTO singers (name) VALUES (?)", (DEFAULT_SINGER,))
            place = (DEFAULT_SINGER, song or "Unnamed song")
            db.execute("INSERT OR IGNORE INTO songs (singer, name) VALUES (?, ?)", place)
            db.execute("INSERT INTO filed (take, singer, song) VALUES (?, ?, ?)", (take, *place))
        db.execute(f"PRAGMA user_version = {FORMAT}")
    db.execute("COMMIT")


def copy_path(path: Path) -> Path:
    return path.with_suffix(".format-1.sqlite")


def _copy_format_1(path: Path) -> dict[str, str]:
    """Page for page, damage and all. Gives each take's song.

    It reads on a connection of its own, since one that has met a damaged row cannot commit.
    """
    draft = path.with_suffix(".copying")
    try:
        for each in (draft, Path(f"{draft}-journal")):  # left by a crash
            each.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(_connect(path)) as old:
            with closing(_connect(draft)) as copy:
                old.backup(copy)
            draft.replace(copy_path(path))
            return {each: salvage(old, "song", each) for each in take_ids(old)}
    finally:
        draft.unlink(missing_ok=True)


def erase_from_copy(path: Path, ids: Sequence[str]) -> None:
    """A deleted take must not live on in the copy that the migration made."""
    if not (copy := copy_path(path)).exists():
        return
    with suppress(*DAMAGE, sqlite3.Error, OSError):  # the journal's own deletion is done
        with closing(_connect(copy)) as db:
            db.executemany("DELETE FROM takes WHERE id = ?", [(each,) for each in ids])
            is_empty = not take_ids(db)
        if is_empty:
            copy.unlink()


def take_ids(db: sqlite3.Connection) -> list[str]:
    """From the index, which touches no row."""
    return [str(each) for (each,) in db.execute("SELECT id FROM takes ORDER BY id").fetchall()]


def salvage(db: sqlite3.Connection, column: str, take: str) -> str:
    """As much of one column of a take as can be read."""
    with suppress(*DAMAGE):
        query = f"SELECT CAST({column} AS BLOB) FROM takes WHERE id = ?"
        for (stored,) in db.execute(query, (take,)).fetchall():
            return bytes(stored or b"").decode(errors="replace")
    return ""
