"""One assignment's takes in the journal."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pydantic import BaseModel

from coach.errors import CoachError
from coach.issues.preferences import Preferences
from coach.practice.classroom.edits import Edits
from coach.practice.classroom.names import told_apart
from coach.practice.classroom.passages import SungPhrase
from coach.practice.classroom.table import Row, in_order, unnamed
from coach.practice.journal.assignments import (
    Assignment,
    all_assignments,
    assignment_setup,
    save_assignment,
)
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import is_current
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal
from coach.schema import Review

_WRITING = threading.RLock()  # a take is measured again while the teacher types


class Marked(NamedTuple):
    """All that is kept of one take."""

    review: Review
    phrases: list[SungPhrase]
    measures: dict[str, float]
    tracks: str
    flac: bytes


class _Sheet(BaseModel):
    """The document that the journal holds beside a take."""

    edits: Edits = Edits()
    phrases: list[SungPhrase] = []
    measured_with: str = ""
    handed_in_as: str = ""  # the take itself can be renamed


def fingerprint(setup: Setup) -> str:
    digest = hashlib.sha256(setup.settings.model_dump_json().encode())
    for each in (setup.melody, setup.backing):
        digest.update(hashlib.sha256(each.data if each else b"").digest())
    return digest.hexdigest()[:16]


def _measured_with(setup_id: str, is_this_song: bool) -> str:
    return setup_id + "+" * is_this_song


def _sheet(entry: Entry) -> _Sheet | None:
    try:
        return _Sheet.model_validate(entry.edits)
    except ValueError:
        return None


def row_of(entry: Entry) -> Row:
    row = Row(entry.singer, entry.review.take.name, unnamed(entry.review), entry_id=entry.id)
    if sheet := _sheet(entry):
        return replace(row, phrases=sheet.phrases, edits=sheet.edits)
    return replace(row, error="Your changes to this review cannot be read.")


@dataclass(frozen=True)
class Book:
    assignment: Assignment
    journal: Journal = field(default_factory=Journal)

    @property
    def setup(self) -> Setup:
        return assignment_setup(self.journal, self.assignment.id)

    def change(self, name: str, setup: Setup) -> str:
        """Its takes follow a new name. Gives its id."""
        save_assignment(self.journal, name, setup, self.assignment.id)
        if name != self.assignment.name:
            self.journal.move([entry.id for entry in self._entries()], song=name)
        return self.assignment.id

    def _entries(self) -> list[Entry]:
        return self.journal.entries(assignment=self.assignment.id)

    def takes(self) -> list[Row]:
        """Every one, by student and then oldest first."""
        return in_order(map(row_of, self._entries()))

    def students(self) -> list[str]:
        """The names that a new take must not get: theirs, and that of the journal's owner."""
        return [DEFAULT_SINGER, *(entry.singer for entry in self._entries())]

    def rows(self) -> list[Row]:
        """Each student's latest take, with the score of the one handed in before it."""
        own = self._entries()
        latest = {entry.singer: entry for entry in own}
        before = {e.singer: e for e in own if e is not latest[e.singer] and _is_comparable(e)}
        ids = {entry.id for entry in own}
        wanted = {name for name in latest if set(self.journal.ids(name)) - ids} - before.keys()
        for earlier in reversed(all_assignments(self.journal)):
            if wanted and earlier.made_at < self.assignment.made_at:
                found = self.journal.entries(assignment=earlier.id)
                before |= {e.singer: e for e in found if e.singer in wanted and _is_comparable(e)}
                wanted -= before.keys()

        def row(entry: Entry) -> Row:
            if not (last := before.get(entry.singer)):
                return row_of(entry)
            song = "" if last.assignment == entry.assignment else last.song
            if Preferences.of(last.review) != Preferences.of(entry.review):
                song = f"{last.song}, judged with other settings"
            return replace(row_of(entry), score_before=last.review.score, song_before=song)

        return [row(latest[name]) for name in sorted(latest, key=str.casefold)]

    def stale(self, setup_id: str) -> list[Row]:
        """Those last measured with other settings, or by an earlier release."""
        with _WRITING:
            entries = self._entries()
        return [
            row_of(entry)
            for entry in entries
            if (sheet := _sheet(entry))
            and (
                sheet.measured_with != _measured_with(setup_id, sheet.edits.is_this_song)
                or not is_current(entry.measures)
            )
        ]

    def keep(self, student: str, marked: Marked, setup_id: str) -> None:
        """A take that is here already stays as the teacher left it. No other joins a student who
        has one: only the teacher can tell a second take from a second Anna."""
        review, _, measures, tracks, flac = marked
        with _WRITING:
            for each in self._entries():
                name = (_sheet(each) or _Sheet()).handed_in_as or each.review.take.name
                take = each.review.take.model_copy(update={"name": name})
                if take == review.take and self.journal.sound(each.id)[1] == flac:
                    return
            (student,) = told_apart([student], self.students())
            song, key = self.assignment.name, self.assignment.id
            entry_id = self.journal.keep(
                song, review, measures, tracks, flac, singer=student, assignment=key
            )
            changes = {"phrases": marked.phrases, "measured_with": setup_id}
            changes |= {"handed_in_as": review.take.name}
            self._change(entry_id, lambda sheet: sheet.model_copy(update=changes))

    def revise(self, row: Row, marked: Marked, setup_id: str) -> None:
        """`row` is the take as it was when measuring began."""
        made = _measured_with(setup_id, row.edits.is_this_song)
        changes = {"phrases": marked.phrases, "measured_with": made}
        with _WRITING:
            self.journal.revise(row.entry_id, marked.measures, marked.review, marked.tracks)
            self._change(row.entry_id, lambda sheet: sheet.model_copy(update=changes))

    def edit(self, entry_id: str, change: Callable[[Edits], Edits]) -> Edits:
        """Gives them as they are saved."""
        return self._change(
            entry_id, lambda old: old.model_copy(update={"edits": change(old.edits)})
        ).edits

    @staticmethod
    def held_still() -> AbstractContextManager[object]:
        """Meanwhile no take is added, edited or measured again."""
        return _WRITING

    def _change(self, entry_id: str, change: Callable[[_Sheet], _Sheet]) -> _Sheet:
        with _WRITING:
            entry = next((each for each in self._entries() if each.id == entry_id), None)
            if not entry:
                raise CoachError("That take has been deleted from the journal.")
            if not (sheet := _sheet(entry)):
                raise CoachError("Your changes to this review cannot be read, and were left alone.")
            self.journal.edit(entry_id, (sheet := change(sheet)).model_dump(mode="json"))
            return sheet


def _is_comparable(entry: Entry) -> bool:
    row = row_of(entry)
    return row.score is not None and not row.is_other_song and is_current(entry.measures)
