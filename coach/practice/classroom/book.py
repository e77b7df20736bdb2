"""One assignment's takes and class list in the journal."""

import hashlib
import sqlite3
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from coach.errors import CoachError
from coach.issues.preferences import Preferences
from coach.practice.classroom.differences import differences
from coach.practice.classroom.edits import Edits
from coach.practice.classroom.names import told_apart
from coach.practice.classroom.passages import SungPhrase
from coach.practice.classroom.sheet import Sheet, State, sheet_of
from coach.practice.classroom.table import Row, in_order, unnamed
from coach.practice.journal import class_lists
from coach.practice.journal.assignments import (
    Assignment,
    all_assignments,
    assignment_setup,
    save_assignment,
)
from coach.practice.journal.class_lists import ClassList
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.entries import Entry
from coach.practice.journal.inbox import Waiting
from coach.practice.journal.measures import is_current
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal
from coach.schema import Region, Review

_WRITING = threading.RLock()  # a take is measured again while the teacher types
_UNREADABLE = "Your changes to this review cannot be read"


class Marked(NamedTuple):
    """All that is kept of one take."""

    review: Review
    phrases: list[SungPhrase]
    measures: dict[str, float]
    tracks: str
    flac: bytes
    demonstration: bytes = b""  # as MP3
    demonstrated: Sequence[Region | None] = ()

    @property
    def shown(self) -> dict[str, object]:
        """What its page takes from its sheet."""
        sha256 = hashlib.sha256(self.demonstration).hexdigest() if self.demonstration else ""
        return {"demonstration": sha256, "demonstrated": list(self.demonstrated)}


class Filed(NamedTuple):
    """A take without its review, which takes far longer to read."""

    take: str
    student: str
    sheet: Sheet

    def state(self, listed: ClassList) -> State:
        is_moved = self.sheet.released_to != _id_of(self.student, listed)
        return "finished" if self.sheet.state == "released" and is_moved else self.sheet.state


def _id_of(name: str, listed: ClassList) -> str:
    return student.id if (student := listed.named(name)) else ""


def fingerprint(setup: Setup) -> str:
    digest = hashlib.sha256(setup.settings.model_dump_json().encode())
    for each in (setup.melody, setup.backing):
        digest.update(hashlib.sha256(each.data if each else b"").digest())
    return digest.hexdigest()[:16]


def _measured_with(setup_id: str, is_this_song: bool) -> str:
    return setup_id + "+" * is_this_song


def row_of(entry: Entry, listed: ClassList | None = None) -> Row:
    row = Row(entry.singer, entry.review.take.name, unnamed(entry.review), entry_id=entry.id)
    if not (sheet := sheet_of(entry.edits)):
        return replace(row, error=f"{_UNREADABLE}.")
    state = Filed(entry.id, entry.singer, sheet).state(listed) if listed else sheet.state
    return replace(row, phrases=sheet.phrases, edits=sheet.edits, sheet=sheet, state=state)


@dataclass(frozen=True)
class Book:
    assignment: Assignment
    journal: Journal = field(default_factory=Journal)

    @property
    def setup(self) -> Setup:
        return assignment_setup(self.journal, self.assignment.id)

    def change(self, name: str, setup: Setup) -> str:
        """Its takes follow a new name, but a finished page keeps the old. Gives its id."""
        if (was := self.assignment.name) != name:
            for each in (each for each in self.filed() if each.sheet.is_finished):
                self._change(each.take, lambda old: old.having(title=old.title or was))
        save_assignment(self.journal, name, setup, self.assignment.id)
        if name != was:
            self.journal.move([entry.id for entry in self._entries()], song=name)
        return self.assignment.id

    def listed(self) -> ClassList:
        query = "SELECT list FROM classes WHERE assignment = ?"
        found = self.journal.select(query, self.assignment.id)
        return (class_lists.parsed(found[0][0]) if found else None) or ClassList()

    def change_list(self, change: Callable[[ClassList], None]) -> None:
        def store(db: sqlite3.Connection) -> None:
            change(listed := class_lists.read(db, self.assignment.id) or ClassList())
            class_lists.write(db, self.assignment.id, listed)

        self.journal.change(store)

    def _entries(self) -> list[Entry]:
        """In the order in which they came, since reviews end in any order."""

        def arrived_s(entry: Entry) -> float:
            at_s = entry.edits.get("arrived_s")
            return at_s if at_s and isinstance(at_s, float) else entry.kept_at.timestamp()

        return sorted(self.journal.entries(assignment=self.assignment.id), key=arrived_s)

    def filed(self) -> list[Filed]:
        """Those that can be read, oldest first."""
        query = "SELECT take, singer, coalesce(edits, '{}') FROM filed WHERE assignment = ?"
        found = (
            Filed(str(take), str(singer), sheet)
            for take, singer, text in self.journal.select(query, self.assignment.id)
            if (sheet := sheet_of(text))
        )
        return sorted(found, key=lambda each: each.sheet.arrived_s)

    def takes(self) -> list[Row]:
        """Every one, by student and then oldest first."""
        listed = self.listed()
        return in_order(row_of(each, listed) for each in self._entries())

    def rows(self) -> list[Row]:
        """Each student's latest take, with the score of the one handed in before it."""
        own, listed = self._entries(), self.listed()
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
                return row_of(entry, listed)
            song = "" if last.assignment == entry.assignment else last.song
            if Preferences.of(last.review) != Preferences.of(entry.review):
                song = f"{last.song}, judged with other settings"
            return replace(row_of(entry, listed), score_before=last.review.score, song_before=song)

        return [row(latest[name]) for name in sorted(latest, key=str.casefold)]

    def stale(self, setup_id: str) -> list[Row]:
        """Those last measured with other settings, or by an earlier release."""
        with _WRITING:
            entries = self._entries()
        return [
            row
            for entry, row in zip(entries, map(row_of, entries), strict=True)
            if not row.error
            and (
                row.sheet.measured_with != _measured_with(setup_id, row.edits.is_this_song)
                or not is_current(entry.measures)
            )
        ]

    def keep(self, waiting: Waiting, marked: Marked, setup_id: str) -> None:
        """A take that is here already stays as the teacher left it. No other joins a student who
        has one, unless the list or its sender says so: a second take may be a second Anna."""
        review, _, measures, tracks, flac, *_ = marked
        with _WRITING:
            entry_id = ""
            for each in self._entries():
                name = each.edits.get("handed_in_as") or each.review.take.name
                take = each.review.take.model_copy(update={"name": name})
                if take == review.take and self.journal.sound(each.id)[1] == flac:
                    if each.edits:
                        return
                    entry_id = each.id  # a crash came before its sheet
            song, key, student = self.assignment.name, self.assignment.id, self._name_for(waiting)
            entry_id = entry_id or self.journal.keep(
                song, review, measures, tracks, flac, singer=student, assignment=key
            )
            how = waiting.model_dump(include={"arrived_s", "sender", "in_step_with"})
            how |= {"arrival": waiting.id, "handed_in_as": review.take.name}
            how |= {"phrases": marked.phrases, "measured_with": setup_id} | marked.shown
            self._change(entry_id, lambda sheet: sheet.having(**how), marked.demonstration)

    def _name_for(self, waiting: Waiting) -> str:
        filed, listed = self.filed(), self.listed()
        if student := listed.named(waiting.student):
            return student.name
        own = {e.student for e in filed if waiting.sender and e.sheet.sender == waiting.sender}
        if waiting.student in own:
            return waiting.student
        if len(own) == 1 and not listed.named(name := own.pop()):  # she has corrected it meanwhile
            return name
        taken = [*(each.student for each in filed), *(each.name for each in listed.students)]
        return told_apart([waiting.student], [DEFAULT_SINGER, *taken])[0]

    def revise(self, row: Row, marked: Marked, setup_id: str) -> None:
        """`row` is the take as it was when measuring began. If it is finished, its page stays."""
        made = _measured_with(setup_id, row.edits.is_this_song)
        changes: dict[str, object] = {"phrases": marked.phrases, "measured_with": made}
        with _WRITING:
            if not (now := self._sheet(row.entry_id)).is_finished:
                self.journal.revise(row.entry_id, marked.measures, marked.review, marked.tracks)
                changes |= marked.shown
                self._change(row.entry_id, lambda old: old.having(**changes), marked.demonstration)
                return
            assert row.review
            found = list(differences(now.edits, row.review, unnamed(marked.review)))
            if marked.shown["demonstration"] != now.demonstration:
                found.append(
                    "play your present demonstration"
                    if marked.demonstration
                    else "play no demonstration"
                )
            changes |= {"is_behind": True, "differences": found}
            self._change(row.entry_id, lambda old: old.having(**changes))
            self.journal.revise(row.entry_id, marked.measures)

    def edit(self, entry_id: str, change: Callable[[Edits], Edits]) -> Edits:
        """Gives them as they are saved."""

        def edited(old: Sheet) -> Sheet:
            if (edits := change(old.edits)) != old.edits and old.is_finished:
                raise CoachError("That review is finished. Reopen it to change it.")
            return old.having(edits=edits)

        return self._change(entry_id, edited).edits

    def finish(self, entry_id: str, seen: str, setup_id: str) -> None:
        """Only as she saw it: `seen` is that of the row that was drawn."""
        with _WRITING:
            if self._sheet(entry_id).is_finished:
                return
            if any(row.entry_id == entry_id for row in self.stale(setup_id)):
                raise CoachError("Not finished: this take has yet to be measured with the set-up.")
            if not any(row.entry_id == entry_id and row.seen == seen for row in self.takes()):
                raise CoachError("Not finished: this review has just changed. Look at it again.")
            self._change(entry_id, lambda old: old.having(state="finished"))

    def reopen(self, entry_ids: Collection[str]) -> None:
        for each in entry_ids:
            self._change(each, Sheet.reopened)

    def release(self, takes: Collection[tuple[str, str]]) -> None:
        """Each id comes with its student, as she saw them. Only what is finished is released."""
        with _WRITING:
            listed = self.listed()
            for each in self.filed():
                if (each.take, each.student) in takes and each.sheet.is_finished:
                    whose = _id_of(each.student, listed)
                    self._change(
                        each.take, partial(Sheet.having, state="released", released_to=whose)
                    )

    @staticmethod
    def held_still() -> AbstractContextManager[object]:
        """Meanwhile no take is added, edited or measured again."""
        return _WRITING

    def _sheet(self, entry_id: str) -> Sheet:
        query = "SELECT coalesce(edits, '{}') FROM filed WHERE take = ? AND assignment = ?"
        if not (found := self.journal.select(query, entry_id, self.assignment.id)):
            raise CoachError("That take has been deleted from the journal.")
        if not (sheet := sheet_of(found[0][0])):
            raise CoachError(f"{_UNREADABLE}, and were left alone.")
        return sheet

    def _change(self, entry_id: str, change: Callable[[Sheet], Sheet], file: bytes = b"") -> Sheet:
        """`file` is the demonstration that the sheet names."""
        with _WRITING:
            sheet = change(self._sheet(entry_id))
            self.journal.edit(entry_id, sheet.model_dump(mode="json"), file)
            return sheet


def _is_comparable(entry: Entry) -> bool:
    row = row_of(entry)
    return row.score is not None and not row.is_other_song and is_current(entry.measures)
