"""Kept takes, as they are read from the journal's rows."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import FiniteFloat, TypeAdapter

from coach.practice.journal import rows
from coach.practice.journal.database import DAMAGE, DEFAULT_SINGER, salvage, take_ids
from coach.practice.journal.export_format import Moment
from coach.practice.journal.measures import stored_id
from coach.schema import Review

_MEASURES = TypeAdapter(dict[str, FiniteFloat])
MOMENT = TypeAdapter[datetime](Moment)
_EDITS = TypeAdapter(dict[str, Any])


@dataclass(frozen=True)
class Entry:
    id: str
    song: str
    kept_at: datetime
    review: Review
    measures: dict[str, float]  # by id: see `coach.practice.journal.measures`
    singer: str = DEFAULT_SINGER
    assignment: str | None = None  # its id
    edits: dict[str, Any] = field(default_factory=dict)  # the teacher's own


@dataclass(frozen=True)
class Damaged:
    """A take, or a part of the journal, that cannot be read."""

    id: str
    name: str  # from whatever is left of it


def read_entries(
    db: sqlite3.Connection, singer: str | None, assignment: str | None
) -> tuple[list[Entry], list[Damaged]]:
    """Oldest first. Row by row, so that damage to one take hides no other."""
    entries, damaged = list[Entry](), list[Damaged]()
    for entry_id in take_ids(db):
        try:
            entries += _entry(db, entry_id, singer, assignment)
        except DAMAGE:
            damaged.append(Damaged(entry_id, _describe(db, entry_id)))
    return sorted(entries, key=lambda entry: entry.kept_at), damaged


def _entry(
    db: sqlite3.Connection, entry_id: str, wanted_singer: str | None, wanted: str | None
) -> list[Entry]:
    """Empty if it is another singer's, or another assignment's."""
    query = """SELECT singer, song, coalesce(edits, '{}'), coalesce(id, '')
        FROM filed LEFT JOIN assignments ON id = assignment WHERE take = ?"""
    singer, song, edits, assignment = _texts(db, query, entry_id)
    is_theirs = (wanted_singer or singer).casefold() == singer.casefold()
    if not is_theirs or wanted not in (None, assignment):
        return []
    query = "SELECT kept_at, review, measures FROM takes WHERE id = ?"
    kept_at, review, measures = _texts(db, query, entry_id)
    entry = Entry(
        entry_id,
        song,
        MOMENT.validate_python(kept_at),
        Review.model_validate_json(review),
        {stored_id(key): value for key, value in _MEASURES.validate_json(measures).items()},
        singer,
        assignment or None,
        _EDITS.validate_json(edits),
    )
    return [entry]


def _texts(db: sqlite3.Connection, query: str, entry_id: str) -> list[str]:
    row = db.execute(query, (entry_id,)).fetchone()
    if row is None or not all(isinstance(each, str) for each in row):
        raise ValueError("not text")
    return list(row)


def _describe(db: sqlite3.Connection, entry_id: str) -> str:
    song, day = salvage(db, "song", entry_id), salvage(db, "kept_at", entry_id)[:10]
    with suppress(*DAMAGE):
        song = (rows.place_of(db, entry_id) or ("", song))[1]
    return f"a take of {song} kept on {day}" if song and day else f"take {entry_id}"
