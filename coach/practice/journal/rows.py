"""Changes to the journal's tables, each within a transaction that its caller holds."""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any

from coach.errors import CoachError
from coach.practice.journal.database import DAMAGE
from coach.practice.journal.setup import File, Settings, Setup, SungTo

MAX_NAME_CHARS = 100  # heuristic: fits a menu
SETUP = "settings, melody_name, melody, backing_name, backing"
GONE = "That {} has been deleted from the journal."
_IN_USE = " UNION ".join(
    f"SELECT {column} FROM {table} WHERE {column} NOT NULL"
    for table, columns in (
        ("songs", ("melody", "backing")),
        ("assignments", ("melody", "backing")),
        ("filed", ("sung_to",)),
        ("practice", ("sound",)),
    )
    for column in columns
)
# A finished page keeps the demonstration that it was finished with.
_IN_USE += """ UNION SELECT coalesce(json_extract(edits, '$.demonstration'), '')
    FROM filed WHERE json_valid(edits)"""

# A song that was added from a file has that file's SHA-256 as the first key of its settings. It is
# no part of `Settings`, so that a student's or a misfiled take's copy of the song does not stay.
_MARK = re.compile(r'^\{"added_from":"([0-9a-f]{64})",')
_IS_ADDED = """coalesce(settings GLOB '{"added_from":*', 0)"""

Rows = list[tuple[str, tuple[Any, ...]]]  # each with its table


def tidy_name(name: str, what: str) -> str:
    """One spelling for names that look alike: a Mac's file names part accents from letters."""
    printable = name.encode(errors="replace").decode().replace("\0", " ")
    name = unicodedata.normalize("NFC", " ".join(printable.split()))
    if not name:
        raise CoachError(f"Give the {what} a name, so that its takes can be set side by side.")
    if len(name) > MAX_NAME_CHARS:
        raise CoachError(f"The {what}'s name is over the limit of {MAX_NAME_CHARS} characters.")
    return name


def spelt_as(name: str, known: Iterable[str]) -> str:
    return next((each for each in known if each.casefold() == name.casefold()), name)


def unused(name: str, known: Iterable[str]) -> str:
    """The name, with a number if it is in use."""
    taken = {each.casefold() for each in known}
    numbered = (f"{name[: MAX_NAME_CHARS - len(f' ({n})')]} ({n})" for n in count(2))
    return next(each for each in chain([name], numbered) if each.casefold() not in taken)


def singers(db: sqlite3.Connection) -> list[str]:
    return [str(name) for (name,) in db.execute("SELECT name FROM singers")]


def songs(db: sqlite3.Connection, singer: str) -> list[str]:
    found = db.execute("SELECT name FROM songs WHERE singer = ?", (singer,))
    return [str(name) for (name,) in found]


def place_of(db: sqlite3.Connection, take: str) -> tuple[str, str] | None:
    row = db.execute("SELECT singer, song FROM filed WHERE take = ?", (take,)).fetchone()
    return row and (str(row[0]), str(row[1]))


def file_take(db: sqlite3.Connection, take: str, singer: str, song: str) -> tuple[str, str]:
    """Under names as the journal already spells them. What is new inherits from where it was."""
    was = place_of(db, take) or ("", "")
    if singer != was[0] and singer.casefold() == was[0].casefold():
        for table in ("singers", "songs", "filed", "practice"):
            column = "name" if table == "singers" else "singer"
            query = f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?"
            db.execute(query, (singer, was[0]))
        was = (singer, was[1])
    singer = spelt_as(singer, singers(db))
    if singer == was[0] and song != was[1] and song.casefold() == was[1].casefold():
        for table, column in (("songs", "name"), ("filed", "song"), ("practice", "song")):
            query = f"UPDATE OR REPLACE {table} SET {column} = ? WHERE singer = ? AND {column} = ?"
            db.execute(query, (song, *was))
    place = singer, spelt_as(song, songs(db, singer))
    db.execute("INSERT OR IGNORE INTO singers (name) VALUES (?)", (singer,))
    inherited = f"SELECT ?, ?, {SETUP} FROM songs WHERE singer = ? AND name = ?"
    if db.execute(f"INSERT OR IGNORE INTO songs {inherited}", (*place, *was)).rowcount:
        mark(db, place, "")
    db.execute("INSERT OR IGNORE INTO songs (singer, name) VALUES (?, ?)", place)
    db.execute("INSERT OR IGNORE INTO filed (take, singer, song) VALUES (?, ?, ?)", (take, *place))
    db.execute("UPDATE filed SET singer = ?, song = ? WHERE take = ?", (*place, take))
    return place


def assign(db: sqlite3.Connection, take: str, assignment: str, place: tuple[str, str]) -> None:
    """A song that remembers nothing takes the assignment's set-up."""
    query = f"SELECT {SETUP} FROM assignments WHERE id = ?"
    if not (setup := db.execute(query, (assignment,)).fetchone()):
        raise CoachError(GONE.format("assignment"))
    db.execute("UPDATE filed SET assignment = ? WHERE take = ?", (assignment, take))
    query = f"""UPDATE songs SET ({SETUP}) = (?, ?, ?, ?, ?)
        WHERE singer = ? AND name = ? AND settings IS NULL"""
    db.execute(query, (*setup, *place))


def hand_on_range(db: sqlite3.Connection, was: str, singer: str) -> None:
    """From a singer whose last take has just been moved, to one who has no range."""
    query = """UPDATE singers SET (low_midi, high_midi) =
        (SELECT low_midi, high_midi FROM singers WHERE name = ?1)
        WHERE name = ?2 AND low_midi IS NULL AND ?1 NOT IN (SELECT singer FROM filed)"""
    db.execute(query, (was, singer))


def put_file(db: sqlite3.Connection, data: bytes) -> str:
    """It replaces a damaged copy."""
    sha256 = hashlib.sha256(data).hexdigest()
    if db.execute("SELECT data FROM files WHERE sha256 = ?", (sha256,)).fetchone() != (data,):
        db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (sha256, data))
    return sha256


def has_file(db: sqlite3.Connection, sha256: str) -> bool:
    """Whole."""
    try:
        get_file(db, sha256)
    except (*DAMAGE, CoachError):
        return False
    return True


def get_file(db: sqlite3.Connection, sha256: str) -> bytes:
    row = db.execute("SELECT CAST(data AS BLOB) FROM files WHERE sha256 = ?", (sha256,)).fetchone()
    if row is None or hashlib.sha256(row[0] or b"").hexdigest() != sha256:
        raise CoachError("A melody or a backing in the journal is damaged. Bring it again.")
    return bytes(row[0])


def put_setup(db: sqlite3.Connection, setup: Setup) -> list[str | None]:
    """The values of the columns in `SETUP`."""
    values: list[str | None] = [setup.settings.model_dump_json()]
    for each in (setup.melody, setup.backing):
        values += [each.name, put_file(db, each.data)] if each else [None, None]
    return values


def get_setup(db: sqlite3.Connection, values: Sequence[Any] | None) -> Setup | None:
    if not values or values[0] is None:
        return None
    melody, backing = (
        File(str(name), get_file(db, sha256)) if sha256 else None
        for name, sha256 in (values[1:3], values[3:5])
    )
    try:
        return Setup(Settings.model_validate_json(values[0]), melody, backing)
    except ValueError:
        raise CoachError("A song's settings in the journal are damaged. Set them again.") from None


def remember(db: sqlite3.Connection, singer: str, song: str, setup: Setup) -> None:
    """An added song keeps its own tune and music, and takes only settings that are for those."""
    if (singer, song) not in added(db):
        query = f"UPDATE songs SET ({SETUP}) = (?, ?, ?, ?, ?) WHERE singer = ? AND name = ?"
        db.execute(query, (*put_setup(db, setup), singer, song))
    elif setup.backing and not setup.settings.tune:
        query = "SELECT 1 FROM songs WHERE singer = ? AND name = ? AND backing = ?"
        if db.execute(query, (singer, song, put_file(db, setup.backing.data))).fetchone():
            put_settings(db, (singer, song), setup.settings)


def put_settings(db: sqlite3.Connection, place: tuple[str, str], settings: Settings) -> None:
    added_from = added(db).get(place, "")
    query = "UPDATE songs SET settings = ? WHERE singer = ? AND name = ?"
    db.execute(query, (settings.model_dump_json(), *place))
    mark(db, place, added_from)


def added(db: sqlite3.Connection) -> dict[tuple[str, str], str]:
    """The songs that stay without a take, each with the SHA-256 of the file that it came from."""
    found = db.execute(f"SELECT singer, name, settings FROM songs WHERE {_IS_ADDED}").fetchall()
    marks = ((str(singer), str(name), _MARK.match(str(text))) for singer, name, text in found)
    return {(singer, name): own[1] if own else "" for singer, name, own in marks}


def mark(db: sqlite3.Connection, place: tuple[str, str], added_from: str) -> None:
    """As added from that file, or with none as not added."""
    where, head = "WHERE singer = ? AND name = ?", f'"added_from":"{added_from}",'
    for (text,) in db.execute(f"SELECT settings FROM songs {where}", place).fetchall():
        if isinstance(text, str):
            text = "{" + head * bool(added_from) + _MARK.sub("{", text)[1:]
            db.execute(f"UPDATE songs SET settings = ? {where}", (text, *place))


def add_song(db: sqlite3.Connection, place: tuple[str, str], setup: Setup, added_from: str) -> None:
    db.execute("INSERT OR IGNORE INTO singers (name) VALUES (?)", place[:1])
    db.execute("INSERT OR IGNORE INTO songs (singer, name) VALUES (?, ?)", place)
    remember(db, *place, setup)
    mark(db, place, added_from)


def rename_added(db: sqlite3.Connection, was: tuple[str, str], now: tuple[str, str]) -> None:
    """After its takes have gone there. It stays as it was if that song has another tune."""
    if was == now or not (added_from := added(db).get(was)):
        return
    where = "WHERE singer = ? AND name = ?"
    db.execute("INSERT OR IGNORE INTO singers (name) VALUES (?)", now[:1])
    db.execute(f"UPDATE OR IGNORE songs SET singer = ?, name = ? {where}", (*now, *was))
    query = f"SELECT melody, backing FROM songs {where}"
    if db.execute(query, was).fetchone() == db.execute(query, now).fetchone():
        mark(db, was, "")
        mark(db, now, added_from)


def put_sung_to(db: sqlite3.Connection, take: str, music: SungTo) -> None:
    query = "UPDATE filed SET sung_to = ?, semitones = ?, in_step = ? WHERE take = ?"
    db.execute(query, (put_file(db, music.flac), music.semitones, music.in_step, take))


def remove(db: sqlite3.Connection, table: str, where: str, *values: str) -> Rows:
    rows = db.execute(f"SELECT * FROM {table} WHERE {where}", values).fetchall()
    db.execute(f"DELETE FROM {table} WHERE {where}", values)
    return [(table, row) for row in rows]


def sweep(db: sqlite3.Connection) -> Rows:
    """A song goes with its last take or try unless it was added; the rest with their last use."""
    unsung = """(singer, name) NOT IN
        (SELECT singer, song FROM filed UNION SELECT singer, song FROM practice)"""
    return [
        *remove(db, "songs", f"{unsung} AND NOT {_IS_ADDED}"),
        *remove(
            db, "singers", "name NOT IN (SELECT singer FROM filed UNION SELECT singer FROM songs)"
        ),
        *remove(
            db, "files", f"sha256 IN (SELECT sha256 FROM files EXCEPT SELECT * FROM ({_IN_USE}))"
        ),
    ]


def insert(db: sqlite3.Connection, table: str, row: Sequence[Any]) -> bool:
    """False if it was there already."""
    query = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})"
    return bool(db.execute(query, row).rowcount)
