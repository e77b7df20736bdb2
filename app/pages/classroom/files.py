"""Files on their way into a class: dropped in, being reviewed, or failed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from app.pages.classroom.shared import STUDENTS, TABLE, ClassState, Lesson
from app.state.page import Once
from app.state.server_run import server_run
from app.state.visit import brief_state, state
from app.widgets import in_view, intake
from app.widgets.messages import reporting, showing_errors
from coach.notation import counted
from coach.practice.classroom.gathering import Named, files_at, gather
from coach.practice.classroom.table import Row
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.class_lists import ClassList
from coach.practice.journal.inbox import Inbox
from coach.practice.journal.store import Journal

_POLL_S = 1.0  # heuristic
_WATCH_S = 2.0  # heuristic: between looks for a hand-in
# A rerun from the middle of the page's own run would lose the press that began it.
_IS_DRAWN = Once[bool]("the class's progress")


@dataclass
class _Undecided:
    """A download of several assignments, until she says which."""

    assignment: str = ""
    files: list[Named] = field(default_factory=list)
    tasks: list[str] = field(default_factory=list)


@dataclass
class _Deleted:
    inboxes: dict[Inbox, dict[str, bytes]] = field(default_factory=dict)  # only for Undo


def follow_deletions() -> None:
    """An assignment's waiting files leave the disk with it, and come back if that is undone."""
    held = brief_state(_Deleted).inboxes
    if not (held or Inbox.every()):
        return
    wanted = {Inbox.of(each.id) for each in all_assignments(Journal())}
    for inbox in Inbox.every() - wanted:
        held[inbox] = server_run().class_batches.of(inbox).take_out()
    for inbox in held.keys() & wanted:
        server_run().class_batches.of(inbox).put_back(held[inbox])
        del held[inbox]


def show_intake(lesson: Lesson, listed: ClassList) -> None:
    book, held = lesson.book, brief_state(_Undecided)

    def bring(files: list[Named], task: str = "") -> None:
        held.files, held.tasks, found = [], [], gather(files, book.assignment.name, task)
        if found.tasks:
            held.assignment, held.files, held.tasks = book.assignment.id, files, found.tasks
            return
        lesson.batch.add(book, found.takes)
        skipped = [f"{file} ({what})" for file, what in found.skipped.items()]
        if skipped != book.listed().skipped:
            book.change_list(lambda own: setattr(own, "skipped", skipped))

    @reporting()
    def dropped(files: list[tuple[bytes, str]]) -> None:
        bring([(name, data) for data, name in files])

    intake.many_uploader("class_files", "Your students' takes", dropped)
    st.caption("The zip from Moodle, Teams, Canvas or Google Classroom; or audio and video files.")
    with st.container():
        if held.tasks and held.assignment == book.assignment.id:
            _which_task(held, bring)
    with st.form("class_folder", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            folder = st.text_input("Or a folder or zip on the computer that runs Vocal Coach")
            asked = st.form_submit_button("Review this folder")
        if asked and (folder := folder.strip().strip("\"'")):
            with showing_errors():
                bring(files_at(Path(folder).expanduser()))
                st.rerun()
    label = "Let them hand in from their phones"
    label = label if listed.students else "Add a class list, or let them hand in from their phones"
    st.button(label, on_click=setattr, args=(state(ClassState), "section", STUDENTS))


def _which_task(held: _Undecided, bring: Callable[[list[Named], str], None]) -> None:
    with in_view.noticed(" ".join(held.tasks)), st.form("class_task"):
        label = "That download holds several assignments. Which is this one?"
        task = st.selectbox(label, held.tasks, None)
        if st.form_submit_button("Review these", type="primary") and task:
            with showing_errors():
                bring(held.files, task)
                st.rerun()


def show_skipped(listed: ClassList) -> None:
    if listed.skipped:
        with st.expander(f"Skipped in the last download: {counted(len(listed.skipped), 'file')}"):
            st.text("\n".join(listed.skipped))


def show_work(lesson: Lesson) -> None:
    batch, was_busy, n_changes = lesson.batch, lesson.batch.busy, lesson.batch.n_changes
    stale = batch.advance(lesson.book, lesson.scheme, lesson.setup_id)
    busy = batch.busy or batch.n_changes != n_changes
    may_come = server_run().hand_ins.url and lesson.book.listed().is_open
    every_s = _POLL_S if busy else _WATCH_S if may_come else None
    _IS_DRAWN.take()
    st.fragment(_progress, run_every=every_s)(lesson, n_changes)
    with st.container():
        if state(ClassState).section == TABLE:
            _failures(lesson)
    if stale and not (busy or was_busy):
        _still_stale(lesson, stale)


def _progress(lesson: Lesson, n_drawn: int) -> None:
    batch, jobs = lesson.batch, lesson.batch.jobs
    # The table fills as takes are done; a review is not disturbed until the last.
    is_counting = state(ClassState).section in (TABLE, STUDENTS)
    if batch.n_changes != n_drawn and (is_counting or not batch.busy) and _IS_DRAWN.is_waiting:
        st.rerun()
    _IS_DRAWN.put(True)
    if (n_done := sum(work.done for work in jobs)) < len(jobs):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(
                n_done / len(jobs), f"Reviewed {n_done} of {len(jobs)}. You can leave this page."
            )
            st.button("Stop", on_click=batch.cancel)


def _failures(lesson: Lesson) -> None:
    if not (failed := lesson.batch.failed()):
        return
    files = counted(len(failed), "file")
    with in_view.noticed(files), st.container(border=True):
        st.warning(f"{files.capitalize()} could not be reviewed.")
        for cause in dict.fromkeys(each.error for each in failed):
            st.text(f"{', '.join(each.file for each in failed if each.error == cause)}: {cause}")
        # Keyed by the files, so that a press never reaches one that failed after it was drawn.
        key = f"{hash(tuple(each.id for each in failed)):x}"
        with st.container(horizontal=True):
            retry, remove = reporting()(lesson.batch.retry), reporting()(lesson.batch.remove)
            st.button("Try again", f"retry {key}", on_click=retry, args=(failed,))
            with st.popover("Remove from the class", key=f"remove {key}"):
                st.text(
                    f"Remove {files}? Files that you brought stay where they are, but "
                    "one that came by a link has no other copy."
                )
                st.button("Yes, remove", f"confirm {key}", on_click=remove, args=(failed,))


def _still_stale(lesson: Lesson, stale: list[Row]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"Still measured with the earlier set-up: {counted(len(stale), 'take')}.")
        st.button("Measure again", on_click=lesson.batch.measure_again)
    for row in stale:
        if cause := lesson.batch.why_unmeasured(row):
            st.text(f"{row.file}: {cause}")
