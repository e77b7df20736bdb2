"""The table `practice`, within a transaction that its caller holds."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from pydantic import TypeAdapter

from coach.practice.journal import rows
from coach.practice.journal.database import DAMAGE
from coach.practice.journal.export_format import StoredSong
from coach.practice.journal.rows import SETUP, spelt_as, tidy_name
from coach.practice.journal.tries import Practised, Record
from coach.practice.journal.undo import Place

_RECORD = TypeAdapter[Record](Record)
_OF_SONG = "singer = ? AND song = ?"


def read(db: sqlite3.Connection, singer: str | None) -> tuple[list[Practised], int]:
    """Oldest first, with the number of rows that are damaged."""
    found, n_rows = [], 0
    for key, whose, song, take, sound, text in db.execute("SELECT * FROM practice").fetchall():
        if (singer or str(whose)).casefold() == str(whose).casefold():
            n_rows += 1
            with suppress(*DAMAGE):
                about = {"id": key, "singer": whose, "song": song, "take": take, "sound": sound}
                found.append(Practised(**about, record=_RECORD.validate_json(text)))
    return sorted(found, key=lambda each: each.record.made_at), n_rows - len(found)


def places(db: sqlite3.Connection) -> list[Place]:
    found = db.execute("SELECT DISTINCT singer, song FROM practice").fetchall()
    return [(str(singer), str(song)) for singer, song in found]


def place_of(db: sqlite3.Connection, key: str) -> Place | None:
    row = db.execute("SELECT singer, song FROM practice WHERE id = ?", (key,)).fetchone()
    return row and (str(row[0]), str(row[1]))


def add(db: sqlite3.Connection, new: Practised) -> bool:
    """False if it was there already."""
    row = new.id, new.singer, new.song, new.take, new.sound, new.record.model_dump_json()
    return rows.insert(db, "practice", row)


def make_song(db: sqlite3.Connection, place: Place) -> None:
    db.execute("INSERT OR IGNORE INTO singers (name) VALUES (?)", place[:1])
    db.execute("INSERT OR IGNORE INTO songs (singer, name) VALUES (?, ?)", place)


def follow_take(db: sqlite3.Connection, take: str, place: Place) -> None:
    db.execute("UPDATE practice SET singer = ?, song = ? WHERE take = ?", (*place, take))


def follow_song(db: sqlite3.Connection, was: Place, now: Place) -> None:
    """An added song that could not be joined to another stays, and so do its tries."""
    if was in places(db) and was not in rows.added(db):
        inherited = f"SELECT ?, ?, {SETUP} FROM songs WHERE singer = ? AND name = ?"
        db.execute(f"INSERT OR IGNORE INTO songs {inherited}", (*now, *was))
        make_song(db, now)
        db.execute(f"UPDATE practice SET singer = ?, song = ? WHERE {_OF_SONG}", (*now, *was))


def remove(db: sqlite3.Connection, takes: Iterable[str], songs: Iterable[Place]) -> rows.Rows:
    return [
        *(row for take in takes for row in rows.remove(db, "practice", "take = ?", take)),
        *(row for place in songs for row in rows.remove(db, "practice", _OF_SONG, *place)),
    ]


def add_imported(
    db: sqlite3.Connection,
    found: list[Practised],
    songs: list[StoredSong],
    names: Mapping[str, str],
    sound: Callable[[str], bytes],
) -> int:
    """`names` has what each singer is called here. Gives the number that were new."""
    melodies = {(s.singer, s.name): s.setup.melody.sha256 for s in songs if s.setup.melody}
    by_song: dict[Place, list[Practised]] = {}
    for each in (each for each in found if each.singer in names):
        by_song.setdefault((each.singer, each.song), []).append(each)
    n_new = 0
    for was, own in by_song.items():
        known = next(filter(None, (place_of(db, each.id) for each in own)), None)
        singer, song = known or _namesake(db, names[was[0]], was[1], melodies.get(was))
        make_song(db, (singer, song))
        for each in own:
            if each.sound:
                rows.put_file(db, sound(each.sound))
            n_new += add(db, each.model_copy(update={"singer": singer, "song": song}))
    return n_new


def _namesake(db: sqlite3.Connection, singer: str, song: str, melody: str | None) -> Place:
    """The song that has that melody, which an import may have set beside another of its name."""
    singer = spelt_as(singer, rows.singers(db))
    song = spelt_as(tidy_name(song, "song"), rows.songs(db, singer))
    query = "SELECT name FROM songs WHERE singer = ? AND melody = ?"
    alike = [str(name) for (name,) in db.execute(query, (singer, melody))]
    return singer, song if song in alike or not alike else alike[0]
