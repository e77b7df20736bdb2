"""The journal's SQLite file: its tables, its transactions, and the steps between its formats."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from coach.errors import CoachError

FORMAT = 3  # SQLite's user_version
DEFAULT_SINGER = "Me"
# Python reports damage that SQLite quotes in its own message as a UnicodeDecodeError.
DAMAGE = (sqlite3.DatabaseError, ValueError)
_WAIT_S = 30.0  # for another window to finish writing

# As in format 1. Changing a row rewrites its sound, so what often changes is in `filed`, and `song`
# is only the name that a take was first kept under.
_TAKES = """takes (
    id TEXT PRIMARY KEY, song TEXT NOT NULL, kept_at TEXT NOT NULL, review TEXT NOT NULL,
    measures TEXT NOT NULL, tracks TEXT NOT NULL, flac BLOB NOT NULL)"""
_SETUP = "settings TEXT, melody_name TEXT, melody TEXT, backing_name TEXT, backing TEXT"
# `melody`, `backing` and `sung_to` name rows of `files`, so a class's backing is stored once.
_ADDED_IN_2 = (
    "singers (name TEXT PRIMARY KEY, low_midi INTEGER, high_midi INTEGER)",
    f"songs (singer TEXT, name TEXT, {_SETUP}, PRIMARY KEY (singer, name))",
    f"assignments (id TEXT PRIMARY KEY, name TEXT, made_at TEXT, {_SETUP})",
    """filed (
        take TEXT PRIMARY KEY, singer TEXT NOT NULL, song TEXT NOT NULL, assignment TEXT,
        edits TEXT, sung_to TEXT, semitones INTEGER, in_step INTEGER)""",
    "files (sha256 TEXT PRIMARY KEY, data BLOB NOT NULL)",
)
# This step only adds tables, so it makes no copy.
_ADDED_IN_3 = (
    "classes (assignment TEXT PRIMARY KEY, list TEXT NOT NULL)",
    """practice (
        id TEXT PRIMARY KEY, singer TEXT NOT NULL, song TEXT NOT NULL, take TEXT, sound TEXT,
        record TEXT NOT NULL)""",
)


class BrokenPageError(CoachError):
    """SQLite met a page of the file that it could not follow."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, sqlite3.Error, OSError) as error:
        is_broken = getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT")
        raise (BrokenPageError if is_broken else CoachError)(
            f"The journal at {path} could not be used, and was left as it was: {error}."
        ) from None


@contextmanager
def transaction(path: Path, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """All of it is stored, or after a crash none. Reading writes nothing, so a full disk serves."""
    with explained(path):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with closing(connect(path)) as db:
            if writing and not path.stat().st_size:
                db.execute("PRAGMA auto_vacuum = FULL")
            if writing and _format(db, path) < FORMAT:
                _upgrade(db, path)
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            if (found := _format(db, path)) < FORMAT:
                _add_tables(db, "TEMP TABLE", found, _songs_of_format_1(db) if found == 1 else {})
            yield db
            if writing:  # SQLite refuses to commit once it has met a damaged row
                db.execute("COMMIT")


def connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=_WAIT_S, isolation_level=None)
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
        if found == 1:
            _copy_format_1(path)
        with closing(connect(path)) as old:  # one that has met a damaged row cannot commit
            songs = _songs_of_format_1(old) if found == 1 else {}
        _add_tables(db, "TABLE", found, songs)
        db.execute(f"PRAGMA user_version = {FORMAT}")
    db.execute("COMMIT")


def _songs_of_format_1(db: sqlite3.Connection) -> dict[str, str]:
    return {each: salvage(db, "song", each) or "Unnamed song" for each in take_ids(db)}


def _add_tables(db: sqlite3.Connection, kind: str, found: int, songs: dict[str, str]) -> None:
    """Those that the format `found` lacks. `songs` has each take's, if that is format 1."""
    for added in ((_TAKES,), _ADDED_IN_2, _ADDED_IN_3)[found:]:
        for table in added:
            db.execute(f"CREATE {kind} {table}")
    if found != 1:
        return
    filed = [(take, DEFAULT_SINGER, song) for take, song in songs.items()]
    db.executemany("INSERT INTO filed (take, singer, song) VALUES (?, ?, ?)", filed)
    db.execute("INSERT INTO singers (name) SELECT DISTINCT singer FROM filed")
    db.execute("INSERT INTO songs (singer, name) SELECT DISTINCT singer, song FROM filed")


def copy_path(path: Path) -> Path:
    return path.with_suffix(".format-1.sqlite")


def _copy_format_1(path: Path) -> None:
    """Page for page, damage and all."""
    draft = path.with_suffix(".copying")
    try:
        for each in (draft, Path(f"{draft}-journal")):  # left by a crash
            each.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(connect(path)) as old, closing(connect(draft)) as copy:
            old.backup(copy)
        draft.replace(copy_path(path))
    finally:
        draft.unlink(missing_ok=True)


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
