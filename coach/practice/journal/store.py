"""Singers, and their songs and takes. Nothing is written until something is kept."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from coach.errors import CoachError
from coach.practice.journal import class_lists, practice_rows, rows
from coach.practice.journal.database import DEFAULT_SINGER, copy_path, transaction
from coach.practice.journal.entries import Damaged, Entry, read_entries
from coach.practice.journal.repair import erase_from, repairing
from coach.practice.journal.rows import SETUP, tidy_name
from coach.practice.journal.setup import Setup, SungTo
from coach.practice.journal.undo import Place, Removed, follow
from coach.schema import Review
from coach.storage import data_folder, write_whole

T = TypeVar("T")


@dataclass(frozen=True)
class Journal:
    """Singers and songs go by their names, in which capitals make no difference."""

    path: Path = field(default_factory=lambda: data_folder() / "journal.sqlite")

    def select(self, query: str, *values: str) -> list[Any]:
        if not self.path.exists():
            return []
        with transaction(self.path) as db:
            return db.execute(query, values).fetchall()

    def change(self, do: Callable[[sqlite3.Connection], T]) -> T:
        """In one transaction, which may replace or delete damaged rows."""

        def attempt() -> T:
            with transaction(self.path, writing=True) as db:
                return do(db)

        return repairing(self.path, attempt)

    def keep(
        self,
        song: str,
        review: Review,
        measures: dict[str, float],
        tracks: str,
        flac: bytes,
        *,
        singer: str = DEFAULT_SINGER,
        assignment: str | None = None,
        setup: Setup | None = None,
        sung_to: SungTo | None = None,
    ) -> str:
        """Keeping the same review of the same sound again only files it under these names.

        The song remembers `setup`. With none, it keeps what it had, or takes the assignment's.
        """
        singer, song = tidy_name(singer, "singer"), tidy_name(song, "song")
        text, now = review.model_dump_json(), datetime.now(UTC).isoformat()
        entry_id = take_id(review, flac, assignment)

        def store(db: sqlite3.Connection) -> None:
            rows.insert(
                db, "takes", (entry_id, song, now, text, json.dumps(measures), tracks, flac)
            )
            place = rows.file_take(db, entry_id, singer, song)
            if assignment:
                rows.assign(db, entry_id, assignment, place)
            if setup:
                rows.remember(db, *place, setup)
            if sung_to:
                rows.put_sung_to(db, entry_id, sung_to)
            rows.sweep(db)

        self.change(store)
        if not assignment:
            with suppress(OSError):  # the take itself is safe
                write_whole(self._last_kept, entry_id.encode(), private=True)
        return entry_id

    def entries(self, singer: str | None = None, assignment: str | None = None) -> list[Entry]:
        """Those that can be read, oldest first."""
        return self.read(singer, assignment)[0]

    def read(
        self, singer: str | None = None, assignment: str | None = None
    ) -> tuple[list[Entry], list[Damaged]]:
        """With those that cannot be read: the singer's, or else everyone's."""
        if not self.path.exists():
            return [], []
        with transaction(self.path) as db:
            entries, damaged = read_entries(db, singer, assignment)
        own = self.ids(singer) if singer and damaged else []
        return entries, [each for each in damaged if not singer or each.id in own]

    def sound(self, entry_id: str) -> tuple[str, bytes]:
        """The timeline's tracks, and the FLAC."""
        query = "SELECT tracks, CAST(flac AS BLOB) FROM takes WHERE id = ?"
        for tracks, flac in self.select(query, entry_id):
            return tracks, flac or b""
        raise CoachError(rows.GONE.format("take"))

    def sung_to(self, entry_id: str, *, own_only: bool = False) -> SungTo | None:
        """What was played for this take, or else its assignment's backing."""
        query = """SELECT sung_to, backing, semitones, in_step
            FROM filed LEFT JOIN assignments ON id = assignment WHERE take = ?"""
        for own, shared, semitones, in_step in self.select(query, entry_id):
            if sha256 := own if own_only else own or shared:
                with transaction(self.path) as db:
                    return SungTo(rows.get_file(db, sha256), semitones or 0, bool(in_step))
        return None

    def revise(
        self,
        entry_id: str,
        measures: dict[str, float],
        review: Review | None = None,
        tracks: str | None = None,
    ) -> None:
        """After measuring again. What is not given stays, as do the id and the teacher's edits."""
        query = """UPDATE takes SET measures = ?, review = coalesce(?, review),
            tracks = coalesce(?, tracks) WHERE id = ?"""
        text = review and review.model_dump_json()
        with transaction(self.path, writing=True) as db:
            db.execute(query, (json.dumps(measures), text, tracks, entry_id))

    def edit(self, entry_id: str, edits: Mapping[str, Any], file: bytes = b"") -> None:
        """Replaces the teacher's edits, which may be any JSON object and may name a `file`."""
        text = json.dumps(dict(edits), allow_nan=False)
        with transaction(self.path, writing=True) as db:
            query = "UPDATE filed SET edits = ? WHERE take = ?"
            if not db.execute(query, (text, entry_id)).rowcount:
                raise CoachError(rows.GONE.format("take"))
            if file:
                rows.put_file(db, file)
                rows.sweep(db)

    def refile(self, entry: Entry, take: str, song: str, singer: str) -> None:
        """Gives one take these names. Under another singer or a known song, it was misfiled."""
        if take != entry.review.take.name:
            info = entry.review.take.model_copy(update={"name": tidy_name(take, "take")})
            text = entry.review.model_copy(update={"take": info}).model_dump_json()
            with transaction(self.path, writing=True) as db:
                db.execute("UPDATE takes SET review = ? WHERE id = ?", (text, entry.id))
        songs = self.songs(entry.singer)
        misfiled = singer != entry.singer or rows.spelt_as(song, songs) in songs
        self.move([entry.id], singer=singer, song=song, misfiled=misfiled)

    def move(
        self,
        entry_ids: Iterable[str],
        *,
        singer: str | None = None,
        song: str | None = None,
        misfiled: bool = False,
        songs: Iterable[Place] = (),
    ) -> None:
        """To another singer, another song, or both. A name in use is joined.

        To move all of a song's takes renames it, also for Undo, unless they were `misfiled`.
        Added or practised `songs` move even if they have no take.
        """
        singer = None if singer is None else tidy_name(singer, "singer")
        song = None if song is None else tidy_name(song, "song")
        moved: dict[Place, Place] = {}
        with transaction(self.path, writing=True) as db:
            for each in entry_ids:
                if was := rows.place_of(db, each):
                    moved[was] = rows.file_take(db, each, singer or was[0], song or was[1])
                    practice_rows.follow_take(db, each, moved[was])
            for was in (each for each in songs if each not in moved):
                whose = rows.spelt_as(singer or was[0], rows.singers(db))
                others = (each for each in rows.songs(db, whose) if (whose, each) != was)
                moved[was] = whose, rows.unused(song or was[1], others)
            sung = db.execute("SELECT singer, song FROM filed").fetchall()
            for was, now in moved.items():
                if not (misfiled or was in sung):
                    rows.rename_added(db, was, now)
                    practice_rows.follow_song(db, was, now)
                rows.hand_on_range(db, was[0], now[0])
            rows.sweep(db)
            renamed = {
                was: now for was, now in moved.items() if was[1] not in rows.songs(db, was[0])
            }
        if not misfiled:
            follow(self.path, lambda place: renamed.get(place, place))

    def place_of(self, entry_id: str) -> Place | None:
        return next(
            iter(self.select("SELECT singer, song FROM filed WHERE take = ?", entry_id)), None
        )

    def ids(self, singer: str, song: str | None = None) -> list[str]:
        """Of a singer's or a song's takes, damaged ones too. Move them all to rename either."""
        singer = rows.spelt_as(singer, self.singers())
        found = self.select("SELECT take, song FROM filed WHERE singer = ?", singer)
        return [take for take, name in found if song in (None, name)]

    def singers(self) -> list[str]:
        found = self.select("SELECT name FROM singers")
        return sorted((str(name) for (name,) in found), key=str.casefold)

    def last_singer(self) -> str:
        """Who last kept a take here, which neither a class nor an import changes."""
        with suppress(OSError, ValueError):
            if place := self.place_of(self._last_kept.read_text("ascii")):
                return place[0]
        query = """SELECT singer FROM filed JOIN takes ON id = take WHERE assignment IS NULL
            ORDER BY kept_at DESC LIMIT 1"""
        return next((str(singer) for (singer,) in self.select(query)), DEFAULT_SINGER)

    @property
    def _last_kept(self) -> Path:
        """Holds a take's id, and so follows a singer who is renamed and names none who is gone."""
        return self.path.with_suffix(".last-kept")

    def songs(self, singer: str = DEFAULT_SINGER) -> list[str]:
        found = self.select("SELECT name FROM songs WHERE singer = ?", singer)
        return sorted((str(name) for (name,) in found), key=str.casefold)

    def places(self) -> list[tuple[str, str]]:
        """Every singer's songs."""
        found = self.select("SELECT singer, name FROM songs ORDER BY singer, name COLLATE NOCASE")
        return [(str(singer), str(name)) for singer, name in found]

    def rename_singer(self, singer: str, name: str) -> None:
        singer = rows.spelt_as(singer, self.singers())
        self.move(self.ids(singer), singer=name, songs=[(singer, s) for s in self.songs(singer)])
        name = rows.spelt_as(tidy_name(name, "singer"), self.singers())
        self.change(lambda db: class_lists.rename(db, singer, name))
        follow(self.path, lambda place: (name, place[1]) if place[0] == singer else place)

    def range_midi(self, singer: str) -> tuple[int, int] | None:
        """The lowest and highest notes that the singer finds comfortable."""
        query = "SELECT low_midi, high_midi FROM singers WHERE name = ? AND low_midi < high_midi"
        return next(iter(self.select(query, singer)), None)

    def set_range(self, singer: str, range_midi: tuple[int, int] | None) -> None:
        with transaction(self.path, writing=True) as db:
            query = "UPDATE singers SET low_midi = ?, high_midi = ? WHERE name = ?"
            db.execute(
                query, (*(range_midi or (None, None)), rows.spelt_as(singer, rows.singers(db)))
            )

    def setup(self, singer: str, song: str) -> Setup | None:
        """None for a song of format 1, which was kept without one."""
        query = f"SELECT {SETUP} FROM songs WHERE singer = ? AND name = ?"
        return self.select_setup(query, singer, song)

    def select_setup(self, query: str, *values: str) -> Setup | None:
        if not self.path.exists():
            return None
        with transaction(self.path) as db:
            return rows.get_setup(db, db.execute(query, values).fetchone())

    def delete(
        self, *entry_ids: str, assignments: Iterable[str] = (), songs: Iterable[Place] = ()
    ) -> Removed:
        """Their bytes are overwritten, not only unlisted. The rows returned are the only copy.

        An assignment's takes stay with their singers, unless they are named too. An added or
        practised song goes only if it is among `songs`, and its takes and tries go with it.
        """
        lessons, places = list(assignments), list(songs)
        entry_ids += tuple(each for place in places for each in self.ids(*place))

        def remove(db: sqlite3.Connection) -> Removed:
            removed = practice_rows.remove(db, entry_ids, places)
            for each in entry_ids:
                removed += rows.remove(db, "takes", "id = ?", each)
                removed += rows.remove(db, "filed", "take = ?", each)
            for place in places:
                removed += rows.remove(db, "songs", "singer = ? AND name = ?", *place)
            for each in lessons:
                removed += rows.remove(db, "assignments", "id = ?", each)
                removed += rows.remove(db, "classes", "assignment = ?", each)
            return Removed(self.path, removed + rows.sweep(db))

        removed = self.change(remove)
        # A deleted take must not live on in the copy that the migration made.
        with suppress(CoachError, OSError):  # the journal's own deletion is done
            if (copy := copy_path(self.path)).exists() and not erase_from(copy, entry_ids):
                copy.unlink()
        return removed

    def restore(self, removed: Removed) -> None:
        """Undo a deletion."""
        self.change(removed.put_back)


def take_id(review: Review, flac: bytes, assignment: str | None = None) -> str:
    about = review.model_dump_json().encode() + flac + (assignment or "").encode()
    return hashlib.sha256(about).hexdigest()[:16]
