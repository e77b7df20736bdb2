"""The singer's saved takes, in one SQLite file. Nothing is written until a take is kept."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pydantic import AwareDatetime, FiniteFloat, TypeAdapter

from coach.errors import CoachError
from coach.practice.measures import stored_id
from coach.schema import Review
from coach.storage import data_folder

FORMAT = 1  # SQLite's user_version
_WAIT_S = 30.0  # for another window to finish writing
_TABLE = """CREATE TABLE takes (
    id TEXT PRIMARY KEY, song TEXT NOT NULL, kept_at TEXT NOT NULL, review TEXT NOT NULL,
    measures TEXT NOT NULL, tracks TEXT NOT NULL, flac BLOB NOT NULL)"""
_INSERT = "INSERT OR IGNORE INTO takes VALUES (?, ?, ?, ?, ?, ?, ?)"

_MEASURES = TypeAdapter(dict[str, FiniteFloat])
_MOMENT = TypeAdapter(AwareDatetime)
# Python reports damage that SQLite quotes in its own message as a UnicodeDecodeError.
_DAMAGE = (sqlite3.DatabaseError, ValueError)

Row = tuple[str, str, str, str, str, str, bytes]


@dataclass(frozen=True)
class Entry:
    id: str
    song: str
    kept_at: datetime
    review: Review
    measures: dict[str, float]  # by id: see `coach.practice.measures`


@dataclass(frozen=True)
class Damaged:
    """A take whose row cannot be read."""

    id: str
    name: str  # from whatever is left of it


@dataclass(frozen=True)
class Journal:
    path: Path = field(default_factory=lambda: data_folder() / "journal.sqlite")

    @contextmanager
    def _open(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction: all of it is stored, or after a crash none."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path, _WAIT_S, isolation_level=None)) as db:
                db.text_factory = _text_or_bytes
                db.execute("PRAGMA secure_delete = ON")
                if not self.path.stat().st_size:
                    db.execute("PRAGMA auto_vacuum = FULL")
                empty = db.execute("PRAGMA user_version").fetchone()[0] == 0
                db.execute("BEGIN IMMEDIATE" if writing or empty else "BEGIN")
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise CoachError(f"{self.path} is from a newer Vocal Coach. Update to open it.")
                if version == 0:
                    db.execute(_TABLE)
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                yield db
                if writing or empty:  # SQLite refuses to commit once it has met a damaged row
                    db.execute("COMMIT")
        except (*_DAMAGE, sqlite3.Error, OSError) as error:
            raise CoachError(
                f"The journal at {self.path} could not be used, and was left as it was: {error}."
            ) from None

    def keep(
        self, song: str, review: Review, measures: dict[str, float], tracks: str, flac: bytes
    ) -> str:
        """Keeping the same review of the same sound again only corrects its song's name."""
        if not (song := " ".join(song.split())):
            raise CoachError("Give the song a name, so that its takes can be set side by side.")
        text = review.model_dump_json()
        entry_id = hashlib.sha256(text.encode() + flac).hexdigest()[:16]
        with self._open() as db:
            songs = {each: _column(db, "song", each) for each in _ids(db)}
        with self._open(writing=True) as db:
            alike = [each for each, name in songs.items() if name.casefold() == song.casefold()]
            if entry_id in alike:  # only the capitals were corrected, so that is for all its takes
                renamed = alike
            else:
                song, renamed = songs[alike[0]] if alike else song, [entry_id]
            now = datetime.now(UTC).isoformat()
            db.execute(_INSERT, (entry_id, song, now, text, json.dumps(measures), tracks, flac))
            for each in renamed:
                db.execute("UPDATE takes SET song = ?1 WHERE id = ?2 AND song != ?1", (song, each))
        return entry_id

    def entries(self) -> list[Entry]:
        """Those that can be read, oldest first."""
        return self.read()[0]

    def read(self) -> tuple[list[Entry], list[Damaged]]:
        """Row by row, so that damage to one take hides no other."""
        entries, damaged = list[Entry](), list[Damaged]()
        if self.path.exists():
            with self._open() as db:
                for entry_id in _ids(db):
                    try:
                        entries.append(_entry(db, entry_id))
                    except _DAMAGE:
                        damaged.append(Damaged(entry_id, _describe(db, entry_id)))
        return sorted(entries, key=lambda entry: entry.kept_at), damaged

    def sound(self, entry_id: str) -> tuple[str, bytes]:
        """The timeline's tracks, and the FLAC."""
        with self._open() as db:
            query = "SELECT tracks, CAST(flac AS BLOB) FROM takes WHERE id = ?"
            row = db.execute(query, (entry_id,)).fetchone()
        if row is None:
            raise CoachError("That take has been deleted from the journal.")
        return row[0], row[1] or b""

    def revise(self, entry_id: str, measures: dict[str, float]) -> None:
        """The review stays as it was written."""
        with self._open(writing=True) as db:
            query = "UPDATE takes SET measures = ? WHERE id = ?"
            db.execute(query, (json.dumps(measures), entry_id))

    def delete(self, *entry_ids: str) -> list[Row]:
        """Their bytes are overwritten, not only unlisted. The rows returned are the only copy."""
        with self._open(writing=True) as db:
            found = (db.execute("SELECT * FROM takes WHERE id = ?", (each,)) for each in entry_ids)
            rows = [row for cursor in found for row in cursor]
            db.executemany("DELETE FROM takes WHERE id = ?", [(each,) for each in entry_ids])
        return rows

    def restore(self, rows: list[Row]) -> None:
        """Undo a deletion."""
        with self._open(writing=True) as db:
            db.executemany(_INSERT, rows)


def _text_or_bytes(stored: bytes) -> str | bytes:
    """Damaged text stays as it is, so that its row can still be deleted and restored."""
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored


def _ids(db: sqlite3.Connection) -> list[str]:
    """From the index, which touches no row."""
    return [str(each) for (each,) in db.execute("SELECT id FROM takes ORDER BY id").fetchall()]


def _entry(db: sqlite3.Connection, entry_id: str) -> Entry:
    query = "SELECT song, kept_at, review, measures FROM takes WHERE id = ?"
    row = db.execute(query, (entry_id,)).fetchone()
    if row is None or not all(isinstance(each, str) for each in row):
        raise ValueError("not text")
    song, kept_at, review, measures = row
    return Entry(
        entry_id,
        song,
        _MOMENT.validate_python(kept_at),
        Review.model_validate_json(review),
        {stored_id(key): value for key, value in _MEASURES.validate_json(measures).items()},
    )


def _column(db: sqlite3.Connection, column: str, entry_id: str) -> str:
    """As much of it as can be read."""
    with suppress(*_DAMAGE):
        query = f"SELECT CAST({column} AS BLOB) FROM takes WHERE id = ?"
        for (stored,) in db.execute(query, (entry_id,)).fetchall():
            return bytes(stored or b"").decode(errors="replace")
    return ""


def _describe(db: sqlite3.Connection, entry_id: str) -> str:
    song, day = _column(db, "song", entry_id), _column(db, "kept_at", entry_id)[:10]
    return f"a take of {song} kept on {day}" if song and day else f"take {entry_id}"
