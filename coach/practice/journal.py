"""The singer's saved takes, in one SQLite file. Nothing is written until a take is kept."""

import hashlib
import io
import json
import re
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from coach.errors import CoachError
from coach.practice.measures import measure_label, stored_id
from coach.schema import Review
from coach.storage import data_folder
from coach.textfiles import to_csv

FORMAT = 1  # SQLite's user_version
_WAIT_S = 30.0  # for another window to finish writing
_TABLE = """CREATE TABLE takes (
    id TEXT PRIMARY KEY, song TEXT NOT NULL, kept_at TEXT NOT NULL, review TEXT NOT NULL,
    measures TEXT NOT NULL, tracks TEXT NOT NULL, flac BLOB NOT NULL)"""
_INSERT = "INSERT OR IGNORE INTO takes VALUES (?, ?, ?, ?, ?, ?, ?)"

Row = tuple[str, str, str, str, str, str, bytes]


@dataclass(frozen=True)
class Entry:
    id: str
    song: str
    kept_at: datetime
    review: Review
    measures: dict[str, float]  # by id: see `coach.practice.measures`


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
                db.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            raise CoachError(
                f"The journal at {self.path} could not be used, and was left as it was: {error}."
            ) from None

    def keep(
        self, song: str, review: Review, measures: dict[str, float], tracks: str, flac: bytes
    ) -> str:
        """Keeping the same review of the same sound again adds nothing."""
        if not (song := " ".join(song.split())):
            raise CoachError("Give the song a name, so that its takes can be set side by side.")
        text = review.model_dump_json()
        entry_id = hashlib.sha256(f"{song.casefold()}\n{text}".encode() + flac).hexdigest()[:16]
        with self._open(writing=True) as db:
            known = (name for (name,) in db.execute("SELECT DISTINCT song FROM takes").fetchall())
            song = next((name for name in known if name.casefold() == song.casefold()), song)
            row = (
                entry_id,
                song,
                datetime.now(UTC).isoformat(),
                text,
                json.dumps(measures),
                tracks,
                flac,
            )
            db.execute(_INSERT, row)
        return entry_id

    def entries(self) -> list[Entry]:
        """Oldest first."""
        if not self.path.exists():
            return []
        with self._open() as db:
            rows = db.execute(
                "SELECT id, song, kept_at, review, measures FROM takes ORDER BY kept_at"
            ).fetchall()
        return [
            Entry(
                name,
                song,
                datetime.fromisoformat(at),
                Review.model_validate_json(review),
                {stored_id(key): value for key, value in json.loads(measures).items()},
            )
            for name, song, at, review, measures in rows
        ]

    def sound(self, entry_id: str) -> tuple[str, bytes]:
        """The timeline's tracks, and the FLAC."""
        with self._open() as db:
            row = db.execute("SELECT tracks, flac FROM takes WHERE id = ?", (entry_id,)).fetchone()
        if row is None:
            raise CoachError("That take has been deleted from the journal.")
        return row[0], row[1]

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

    def export(self) -> bytes:
        """A zip of each take's sound and review, and one table of all the measures."""
        file, entries = io.BytesIO(), self.entries()
        table: list[list[object]] = [["song", "kept_at", "take", "file", "measure", "value"]]
        with zipfile.ZipFile(file, "w") as archive:
            for entry in entries:
                folder = re.sub(r"[^\w-]+", "-", entry.song)[:60].strip("-") or "song"
                stem = f"{folder}/{entry.kept_at:%Y-%m-%d}-{entry.id}"
                archive.writestr(f"{stem}.flac", self.sound(entry.id)[1])
                archive.writestr(f"{stem}.json", entry.review.model_dump_json(indent=1))
                about = [entry.song, entry.kept_at.isoformat(), entry.review.take.name, stem]
                table += [[*about, measure_label(key), n] for key, n in entry.measures.items()]
            archive.writestr("measures.csv", b"\xef\xbb\xbf" + to_csv(table))
        return file.getvalue()
