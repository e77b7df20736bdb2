"""A teacher's assignments in the journal: a name and a set-up, which its students' songs share."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from coach.errors import CoachError
from coach.practice.journal import rows
from coach.practice.journal.database import transaction
from coach.practice.journal.entries import MOMENT
from coach.practice.journal.rows import SETUP, tidy_name
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal


@dataclass(frozen=True)
class Assignment:
    id: str
    name: str
    made_at: datetime


def all_assignments(journal: Journal) -> list[Assignment]:
    """Oldest first."""
    found = []
    for key, name, made_at in journal.select("SELECT id, name, made_at FROM assignments"):
        with suppress(ValueError):
            found.append(Assignment(str(key), str(name), MOMENT.validate_python(made_at)))
    return sorted(found, key=lambda each: each.made_at)


def save_assignment(
    journal: Journal, name: str, setup: Setup, assignment: str | None = None
) -> str:
    """A new one, or with its id a change, which its students' songs follow. Gives the id."""
    name, key = tidy_name(name, "assignment"), assignment or secrets.token_hex(8)
    with transaction(journal.path, writing=True) as db:
        query = "INSERT OR IGNORE INTO assignments (id, made_at) VALUES (?, ?)"
        db.execute(query, (key, datetime.now(UTC).isoformat()))
        values = rows.put_setup(db, setup)
        query = f"""UPDATE songs SET ({SETUP}) = (?, ?, ?, ?, ?)
            WHERE (singer, name) IN (SELECT singer, song FROM filed WHERE assignment = ?6)
            AND ({SETUP}) IS (SELECT {SETUP} FROM assignments WHERE id = ?6)"""
        db.execute(query, (*values, key))
        query = f"UPDATE assignments SET (name, {SETUP}) = (?, ?, ?, ?, ?, ?) WHERE id = ?"
        db.execute(query, (name, *values, key))
        rows.sweep(db)
    return key


def assignment_setup(journal: Journal, assignment: str) -> Setup:
    if setup := journal.select_setup(f"SELECT {SETUP} FROM assignments WHERE id = ?", assignment):
        return setup
    raise CoachError(rows.GONE.format("assignment"))
