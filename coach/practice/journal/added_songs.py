"""Released songs that a singer has added. Each stays in the journal with or without a take."""

import sqlite3

from coach.practice.journal import rows
from coach.practice.journal.database import transaction
from coach.practice.journal.rows import MAX_NAME_CHARS, spelt_as, tidy_name, unused
from coach.practice.journal.setup import Settings, Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.undo import Place


def add_song(journal: Journal, singer: str, name: str, setup: Setup, added_from: str) -> Place:
    """`added_from` is the SHA-256 of its file. It replaces no song: a name in use is numbered."""
    singer = tidy_name(singer, "singer")
    name = tidy_name(name.strip()[:MAX_NAME_CHARS] or "Song", "song")

    def store(db: sqlite3.Connection) -> Place:
        spelt = spelt_as(singer, rows.singers(db))
        place = spelt, unused(name, rows.songs(db, spelt))
        rows.add_song(db, place, setup, added_from)
        return place

    return journal.change(store)


def added_songs(journal: Journal, singer: str | None = None) -> dict[Place, str]:
    """Each with the SHA-256 of the file that it was added from."""
    if not journal.path.exists():
        return {}
    with transaction(journal.path) as db:
        found = rows.added(db)
    return {p: each for p, each in found.items() if (singer or p[0]).casefold() == p[0].casefold()}


def has_music(journal: Journal, place: Place, sha256: str) -> bool:
    query = "SELECT 1 FROM songs WHERE singer = ? AND name = ? AND backing = ?"
    return bool(journal.select(query, *place, sha256))


def kept_chart(journal: Journal, place: Place) -> bytes | None:
    """The song's melody file, without the cost of reading its music."""
    query = "SELECT melody FROM songs WHERE singer = ? AND name = ? AND melody NOT NULL"
    for (sha256,) in journal.select(query, *place):
        with transaction(journal.path) as db:
            return rows.get_file(db, sha256)
    return None


def keep_chart(journal: Journal, place: Place, chart: bytes) -> None:
    def store(db: sqlite3.Connection) -> None:
        query = "UPDATE songs SET melody = ? WHERE singer = ? AND name = ?"
        db.execute(query, (rows.put_file(db, chart), *place))
        rows.sweep(db)

    journal.change(store)


def keep_settings(journal: Journal, place: Place, was: Settings, now: Settings) -> None:
    """Only those that differ, since a kept take or another window may have changed the rest."""
    changed = {name: value for name, value in now if value != getattr(was, name)}

    def store(db: sqlite3.Connection) -> None:
        query = "SELECT settings, NULL, NULL, NULL, NULL FROM songs WHERE singer = ? AND name = ?"
        if kept := rows.get_setup(db, db.execute(query, place).fetchone()):
            rows.put_settings(db, place, kept.settings.model_copy(update=changed))

    journal.change(store)
