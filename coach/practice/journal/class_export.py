"""What an export holds of a class: its list and links, its demonstrations, and files that wait."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from coach.audio.decoding import MAX_FILE_MB
from coach.practice.journal import class_lists, rows
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.class_lists import ClassList
from coach.practice.journal.database import transaction
from coach.practice.journal.export_format import FILES, Contents, StoredWaiting
from coach.practice.journal.export_reader import Unzipped
from coach.practice.journal.inbox import Inbox, Waiting
from coach.practice.journal.store import Journal


def _inbox(journal: Journal, assignment: str) -> Inbox:
    return Inbox.of(assignment, journal.path.parent)


def all_lists(journal: Journal) -> dict[str, ClassList]:
    found = journal.select("SELECT assignment, list FROM classes")
    return {key: listed for key, text in found if (listed := class_lists.parsed(text))}


def all_waiting(journal: Journal) -> list[tuple[str, Waiting]]:
    """Each with its assignment."""
    keys = (each.id for each in all_assignments(journal))
    return [(key, each) for key in keys for each in _inbox(journal, key).files()]


def waiting_sound(journal: Journal, assignment: str, waiting: Waiting) -> bytes:
    """Empty if it cannot be read."""
    with suppress(OSError):
        path = _inbox(journal, assignment).path_of(waiting)
        if path.is_file() and path.stat().st_size <= MAX_FILE_MB * 2**20:
            return path.read_bytes()
    return b""


def stored_file(journal: Journal, sha256: str) -> bytes:
    with transaction(journal.path) as db:
        return rows.get_file(db, sha256)


def demonstration_in(sheet: Mapping[str, Any]) -> str:
    """The SHA-256 of the one that a take's page plays."""
    return str(sheet.get("demonstration") or "")


def is_finished(sheet: Mapping[str, Any]) -> bool:
    return sheet.get("state") in ("finished", "released")


def add_demonstration(db: sqlite3.Connection, export: Unzipped, sheet: Mapping[str, Any]) -> None:
    if FILES + (sha256 := demonstration_in(sheet)) in export.names and not rows.has_file(
        db, sha256
    ):
        rows.put_file(db, export.file(sha256))


def add_lists(db: sqlite3.Connection, export: Unzipped, contents: Contents) -> None:
    """A list that is here stays, so that no link which was replaced works again."""
    for assignment, listed in contents.classes.items():
        if not class_lists.read(db, assignment):
            class_lists.write(db, assignment, listed)
    for each in contents.waiting:  # damage must show before anything is stored
        if each.sha256:
            export.file(each.sha256)


def not_here(journal: Journal, contents: Contents) -> Iterator[StoredWaiting]:
    """Those of an export's waiting files that neither wait here nor have been reviewed."""
    if not contents.waiting:
        return
    query = "SELECT assignment, json_extract(edits, '$.arrival') FROM filed WHERE json_valid(edits)"
    here = {*journal.select(query), *((key, each.id) for key, each in all_waiting(journal))}
    yield from (each for each in contents.waiting if (each.assignment, each.file.id) not in here)


def add_waiting(journal: Journal, export: Unzipped, contents: Contents) -> int:
    """Gives how many were new."""
    known = {each.id for each in all_assignments(journal)}
    new = [each for each in not_here(journal, contents) if each.assignment in known]
    for each in new:
        # No path of another machine is followed.
        file = each.file.model_copy(update={"path": ""})
        _inbox(journal, each.assignment).put(
            file, export.file(each.sha256) if each.sha256 else None
        )
    return len(new)
