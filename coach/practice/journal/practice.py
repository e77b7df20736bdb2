"""Tries and goals in the journal. A song that has any stays, with or without a take."""

import secrets
import sqlite3

from coach.errors import CoachError
from coach.practice.journal import practice_rows, rows
from coach.practice.journal.database import transaction
from coach.practice.journal.rows import MAX_NAME_CHARS, spelt_as, tidy_name, unused
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import Goal, Practised, Record
from coach.practice.journal.undo import Place


def practised(journal: Journal, singer: str | None = None) -> tuple[list[Practised], int]:
    """Oldest first, with the number that are damaged."""
    if not journal.path.exists():
        return [], 0
    with transaction(journal.path) as db:
        return practice_rows.read(db, singer)


def practised_songs(journal: Journal, singer: str | None = None) -> list[Place]:
    if not journal.path.exists():
        return []
    with transaction(journal.path) as db:
        found = practice_rows.places(db)
    return [each for each in found if (singer or each[0]).casefold() == each[0].casefold()]


def keep_record(
    journal: Journal, place: Place, record: Record, *, flac: bytes = b"", take: str | None = None
) -> None:
    """A run-through is named by its `take`, and is stored once however often it is given."""

    def store(db: sqlite3.Connection) -> None:
        if place[1] not in rows.songs(db, place[0]):
            raise CoachError(rows.GONE.format("song"))
        _add(db, place, record, rows.put_file(db, flac) if flac else None, take)

    journal.change(store)


def begin_song(journal: Journal, singer: str, name: str, setup: Setup, goal: Goal) -> Place:
    """It replaces no song: a name in use is numbered."""
    singer = tidy_name(singer, "singer")
    name = tidy_name(name.strip()[:MAX_NAME_CHARS] or "Song", "song")

    def store(db: sqlite3.Connection) -> Place:
        spelt = spelt_as(singer, rows.singers(db))
        place = spelt, unused(name, rows.songs(db, spelt))
        practice_rows.make_song(db, place)
        rows.remember(db, *place, setup)
        _add(db, place, goal)
        return place

    return journal.change(store)


def sound_of(journal: Journal, sha256: str) -> bytes:
    with transaction(journal.path) as db:
        return rows.get_file(db, sha256)


def forget_sounds(journal: Journal, place: Place) -> None:
    """The tries' results stay."""

    def forget(db: sqlite3.Connection) -> None:
        db.execute("UPDATE practice SET sound = NULL WHERE singer = ? AND song = ?", place)
        rows.sweep(db)

    journal.change(forget)


def _add(
    db: sqlite3.Connection,
    place: Place,
    record: Record,
    sound: str | None = None,
    take: str | None = None,
) -> None:
    key, (singer, song) = f"run-{take}" if take else secrets.token_hex(8), place
    new = Practised(id=key, singer=singer, song=song, take=take, sound=sound, record=record)
    practice_rows.add(db, new)
