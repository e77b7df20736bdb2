"""Deleted rows, which wait in memory for Undo and meanwhile follow any change of name."""

import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from weakref import WeakSet

from coach.practice.journal import rows

Place = tuple[str, str]  # a singer and a song
_PLACED = ("filed", "practice")  # their second and third columns are a place


class Removed:
    def __init__(self, path: Path, removed: rows.Rows) -> None:
        self.path, self.rows = path, removed
        # Where each take was, and what that place is called today.
        self.places = {row[1:3]: (str(row[1]), str(row[2])) for t, row in removed if t in _PLACED}
        self.places |= {row[:2]: (str(row[0]), str(row[1])) for t, row in removed if t == "songs"}
        with _LOCK:
            _WAITING.add(self)

    def __bool__(self) -> bool:
        return bool(self.rows)

    def put_back(self, db: sqlite3.Connection) -> None:
        places = {was: _as_spelt(db, *now) for was, now in self.places.items()}
        singers = {was[0]: now[0] for was, now in places.items()}
        for table, row in self.rows:
            if table in _PLACED:
                row = (row[0], *places[row[1:3]], *row[3:])
            elif table == "songs":
                row = (*places.get(row[:2], row[:2]), *row[2:])
            elif table == "singers":
                row = (singers.get(row[0], row[0]), *row[1:])
            rows.insert(db, table, row)
        db.execute("INSERT OR IGNORE INTO singers (name) SELECT singer FROM filed")
        for table in _PLACED:
            query = f"INSERT OR IGNORE INTO songs (singer, name) SELECT singer, song FROM {table}"
            db.execute(query)
        db.execute("INSERT OR IGNORE INTO singers (name) SELECT singer FROM songs")


_WAITING, _LOCK = WeakSet[Removed](), threading.Lock()  # of every page of the app


def follow(path: Path, renamed: Callable[[Place], Place]) -> None:
    with _LOCK:
        for each in (each for each in _WAITING if each.path == path):
            each.places = {was: renamed(now) for was, now in each.places.items()}


def _as_spelt(db: sqlite3.Connection, singer: str, song: str) -> Place:
    singer = rows.spelt_as(singer, rows.singers(db))
    return singer, rows.spelt_as(song, rows.songs(db, singer))
