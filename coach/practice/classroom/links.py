"""Who holds a hand-in link, and what of the class is theirs to see."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from coach.errors import CoachError
from coach.practice.classroom.book import Book, Filed
from coach.practice.classroom.names import MAX_NAME_CHARS
from coach.practice.classroom.sheet import Sheet
from coach.practice.journal import class_lists
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.class_lists import SECRET, ClassList, Phone, Student
from coach.practice.journal.inbox import Waiting
from coach.practice.journal.store import Journal

MAX_PHONES = 300  # heuristic: a large choir, with some who scan twice
CLOSED = "Your teacher has closed this link, so you cannot hand in here."

_Standing = Literal["handed in", "failed", "released"]


class RefusedError(CoachError):
    """The one error whose message a student is shown. Any other may name the teacher's files."""

    def __init__(self, message: str, status: int = 409) -> None:
        super().__init__(message)
        self.status = status  # HTTP's


class Receipt(NamedTuple):
    take: str  # its id, if its review can be opened
    arrived_s: float
    state: _Standing
    is_typed: bool = False  # it is here only because someone typed this student's name


@dataclass(frozen=True)
class Holder:
    book: Book
    listed: ClassList
    who: Student | Phone | None  # None at the shared code

    @property
    def name(self) -> str:
        """A phone gets back what was typed, and so learns nothing about the list."""
        if isinstance(self.who, Student):
            return self.who.listed
        return self.who.typed if self.who else ""

    @property
    def sender(self) -> str:
        if isinstance(self.who, Student):
            return f"link {self.who.id}"
        return self.who.sender if self.who else ""

    @property
    def is_open(self) -> bool:
        is_outdated = isinstance(self.who, Phone) and self.who.code != self.listed.code
        return self.listed.is_open and not is_outdated

    def owns(self, student: str, sender: str) -> bool:
        """A name that was typed opens nothing: a phone has only what it sent."""
        if isinstance(self.who, Student):
            return student.casefold() == self.who.name.casefold()
        return bool(self.who) and sender == self.sender

    def takes(self) -> list[Filed]:
        filed = self.book.filed() if self.who else []
        return [each for each in filed if self.owns(each.student, each.sheet.sender)]

    def receipts(self, waiting: Sequence[Waiting]) -> list[Receipt]:
        """Oldest first. `waiting` was read before, so that a take on its way is not missed."""
        found = {
            each.id: self._receipt("", each, "failed" if each.error else "handed in")
            for each in waiting
            if self.owns(each.student, each.sender)
        }
        for each in self.takes():
            receipt = self._receipt("", each.sheet, "handed in")
            if each.state(self.listed) == "released":
                receipt = self._receipt(each.take, each.sheet, "released")
            found[each.sheet.arrival or each.take] = receipt
        return sorted(found.values(), key=lambda each: each.arrived_s)

    def _receipt(self, take: str, came: Waiting | Sheet, state: _Standing) -> Receipt:
        is_typed = came.sender != self.sender and Phone.is_sender(came.sender)
        return Receipt(take, came.arrived_s, state, is_typed)

    def may_open(self, take: str) -> bool:
        return any(e.take == take and e.state(self.listed) == "released" for e in self.takes())

    def join(self, typed: str) -> str:
        """At the shared code. Gives the secret of a new link, whatever the name."""
        name = " ".join("".join(filter(str.isprintable, " ".join(typed.split()))).split())
        if self.who:
            raise RefusedError("This link has its name already.")
        if not any(map(str.isalpha, name)) or len(name) > MAX_NAME_CHARS:
            raise RefusedError(f"Type your name, in up to {MAX_NAME_CHARS} letters.", 400)
        phone = Phone(typed=name, code=self.listed.code)

        def add(listed: ClassList) -> None:
            if not listed.is_open or listed.code != phone.code:
                raise RefusedError(CLOSED)
            if sum(each.code == phone.code for each in listed.phones) >= MAX_PHONES:
                raise RefusedError("This code is full. Ask your teacher for a new one.")
            listed.phones.append(phone)

        add(self.listed.model_copy(deep=True))  # a refusal need not wait for the journal
        self.book.change_list(add)
        return phone.secret


def holder_of(journal: Journal, secret: str) -> Holder | None:
    if not re.fullmatch(SECRET, secret):
        return None
    query = "SELECT assignment, list FROM classes WHERE instr(list, ?)"
    for key, text in journal.select(query, secret):
        listed = class_lists.parsed(text)
        assignment = next((each for each in all_assignments(journal) if each.id == key), None)
        if listed and listed.code and assignment:
            holders: list[Student | Phone | None] = [None, *listed.students, *listed.phones]
            for who in holders:
                if secrets.compare_digest(secret, who.secret if who else listed.code):
                    return Holder(Book(assignment, journal), listed, who)
    return None
