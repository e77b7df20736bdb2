"""Files on their way into a class: dropped in, being reviewed, or failed."""

from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from app.pages.classroom.shared import SECTIONS, ClassState, Lesson
from app.state.server_run import server_run
from app.state.visit import brief_state, state
from app.widgets import in_view, intake
from app.widgets.messages import reporting, showing_errors
from coach.notation import counted
from coach.practice.classroom.folder import files_in, is_litter
from coach.practice.classroom.inbox import Inbox
from coach.practice.classroom.table import Row
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.store import Journal

_POLL_S = 1.0  # heuristic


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


def show_intake(lesson: Lesson) -> None:
    @reporting()
    def dropped(files: list[tuple[bytes, str]]) -> None:
        wanted = [(name, data) for data, name in files if not is_litter(Path(name).name)]
        lesson.batch.add(lesson.book, wanted)

    intake.many_uploader("class_files", "Your students' takes", dropped)
    st.caption(
        "Audio or phone video, all at once. Names come from the files, and can be corrected."
    )
    with st.form("class_folder", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            folder = st.text_input("Or a folder on the computer that runs Vocal Coach")
            asked = st.form_submit_button("Review this folder")
        if asked and (folder := folder.strip().strip("\"'")):
            with showing_errors():
                lesson.batch.add(lesson.book, list(files_in(Path(folder).expanduser()).items()))
                st.rerun()


def show_work(lesson: Lesson) -> None:
    batch, was_busy = lesson.batch, lesson.batch.busy
    stale = batch.advance(lesson.book, lesson.scheme, lesson.setup_id)
    n_done = batch.n_done
    busy = n_done < len(batch.jobs)
    st.fragment(_progress, run_every=_POLL_S if busy else None)(lesson, n_done)
    with st.container():
        if state(ClassState).section == SECTIONS[0]:
            _failures(lesson)
    if stale and not (busy or was_busy):
        _still_stale(lesson, stale)


def _progress(lesson: Lesson, n_drawn: int) -> None:
    batch = lesson.batch
    # The table fills as takes are done; the other sections are not disturbed until the last.
    if batch.n_done != n_drawn and (state(ClassState).section == SECTIONS[0] or not batch.busy):
        st.rerun()
    if batch.busy:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            done = f"Reviewed {batch.n_done} of {len(batch.jobs)}. You can leave this page."
            st.progress(batch.n_done / len(batch.jobs), done)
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
                st.text(f"Remove {files}? The files that you brought stay where they are.")
                st.button("Yes, remove", f"confirm {key}", on_click=remove, args=(failed,))


def _still_stale(lesson: Lesson, stale: list[Row]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(f"Still measured with the earlier set-up: {counted(len(stale), 'take')}.")
        st.button("Measure again", on_click=lesson.batch.measure_again)
    for row in stale:
        if cause := lesson.batch.why_unmeasured(row):
            st.text(f"{row.file}: {cause}")
