"""An assignment's class list and its hand-in links, as the journal holds them."""

import secrets
import sqlite3
from collections.abc import Collection
from functools import partial

from pydantic import BaseModel, Field

SECRET = r"^[A-Za-z0-9_-]{22}$"
_new_secret = partial(secrets.token_urlsafe, 16)
_new_id = partial(secrets.token_hex, 8)


class Student(BaseModel):
    id: str = Field(default_factory=_new_id)
    name: str  # as a singer of the journal, so no two on a list are alike
    listed: str  # as the teacher gave it
    email: str = ""
    sender: str = ""  # the id that her platform puts in a file's name, such as "canvas 40112"
    secret: str = Field(default_factory=_new_secret, pattern=SECRET, repr=False)


class Phone(BaseModel):
    """Whoever typed a name at the shared code. They have a link to what they handed in, no more."""

    id: str = Field(default_factory=_new_id)
    typed: str
    code: str = Field(repr=False)  # that they came by
    secret: str = Field(default_factory=_new_secret, pattern=SECRET, repr=False)

    @property
    def sender(self) -> str:
        return f"phone {self.id}"

    @staticmethod
    def is_sender(sender: str) -> bool:
        return sender.startswith("phone ")


class ClassList(BaseModel):
    students: list[Student] = []
    phones: list[Phone] = []
    code: str = Field(default="", pattern=f"^$|{SECRET}", repr=False)  # no link works without one
    is_open: bool = False
    skipped: list[str] = []  # files of a download that are no takes

    def named(self, name: str) -> Student | None:
        return next((e for e in self.students if e.name.casefold() == name.casefold()), None)

    def open(self) -> None:
        self.code, self.is_open = self.code or _new_secret(), True

    def close(self) -> None:
        self.is_open = False

    def replace_code(self, senders: Collection[str]) -> None:
        """Phones among `senders` have handed in, and can still open their own reviews."""
        self.code = _new_secret()
        self.phones = [each for each in self.phones if each.sender in senders]

    def replace_links(self, ids: Collection[str], senders: Collection[str]) -> None:
        """Of these students. Phones among `senders` handed in as them, and lose theirs too."""
        for each in self.students:
            if each.id in ids:
                each.secret = _new_secret()
        self.phones = [each for each in self.phones if each.sender not in senders]


def parsed(text: str | bytes) -> ClassList | None:
    """None if it is damaged."""
    try:
        return ClassList.model_validate_json(text)
    except ValueError:
        return None


def read(db: sqlite3.Connection, assignment: str) -> ClassList | None:
    row = db.execute("SELECT list FROM classes WHERE assignment = ?", (assignment,)).fetchone()
    return parsed(row[0]) if row else None


def write(db: sqlite3.Connection, assignment: str, listed: ClassList) -> None:
    """Unless the assignment is gone."""
    query = "INSERT OR REPLACE INTO classes SELECT id, ? FROM assignments WHERE id = ?"
    db.execute(query, (listed.model_dump_json(), assignment))


def rename(db: sqlite3.Connection, was: str, name: str) -> None:
    """Every list follows a singer's new name, unless another on it has that name."""
    for assignment, text in db.execute("SELECT assignment, list FROM classes").fetchall():
        listed = parsed(text)
        if listed and (student := listed.named(was)) and listed.named(name) in (None, student):
            student.name = name
            write(db, assignment, listed)
