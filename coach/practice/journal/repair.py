"""SQLite can neither delete nor replace a row with a broken page. A rebuilt file has none."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from coach.practice.journal.database import DAMAGE, BrokenPageError, connect, explained

T = TypeVar("T")
_PIECE_BYTES = 1024  # under one page


def repairing(path: Path, change: Callable[[], T]) -> T:
    """Makes a change that may meet such a row."""
    try:
        return change()
    except BrokenPageError:
        _rebuild(path)
    return change()


def erase_from(path: Path, take_ids: tuple[str, ...]) -> int:
    """For the copy that the migration made. Gives the number of takes that are left."""

    def erase() -> int:
        with explained(path), closing(connect(path)) as db:
            db.executemany("DELETE FROM takes WHERE id = ?", [(each,) for each in take_ids])
            return int(db.execute("SELECT count(*) FROM takes").fetchone()[0])

    return repairing(path, erase)


def readable_part(db: sqlite3.Connection, table: str, column: str, rowid: int) -> bytes:
    """Of one value, up to its broken page."""
    found = bytearray()
    with suppress(*DAMAGE), db.blobopen(table, column, rowid, readonly=True) as value:
        while piece := value.read(_PIECE_BYTES):
            found += piece
    return bytes(found)


def _rebuild(path: Path) -> None:
    """Every row stays, with as much of it as can be read. If one is missing, nothing is done."""
    with explained(path), closing(connect(path)) as old, closing(connect("")) as new:
        # No other window may write between the reading and the copying back.
        old.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        for setting in ("page_size", "auto_vacuum", "user_version"):
            new.execute(f"PRAGMA {setting} = {old.execute(f'PRAGMA {setting}').fetchone()[0]}")
        query = "SELECT name, sql FROM sqlite_master WHERE type = 'table'"
        for table, definition in old.execute(query).fetchall():
            new.execute(definition)
            for (rowid,) in old.execute(f"SELECT rowid FROM {table} NOT INDEXED").fetchall():
                row = _salvaged(old, table, rowid)
                new.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        new.backup(old)


def _salvaged(db: sqlite3.Connection, table: str, rowid: int) -> list[Any]:
    row = []
    for _, column, *_ in db.execute(f"PRAGMA table_info({table})").fetchall():
        try:
            row += db.execute(f"SELECT {column} FROM {table} WHERE rowid = ?", (rowid,)).fetchone()
        except DAMAGE:
            row.append(readable_part(db, table, column, rowid))
    return row
