"""The Class page: a teacher's assignment, her students' takes, and what she sends back."""

from functools import partial
from pathlib import Path

import streamlit as st

from app.class_route import pages_path
from app.views import (
    class_assignment,
    class_listening,
    class_review,
    components,
    intake,
    journal_changes,
    widgets,
)
from app.views.class_state import SECTIONS, ClassState, Lesson
from app.views.state import bound, reporting, show_message, showing_errors, state
from coach.audio.decoding import decode_take, load_take
from coach.notation import counted
from coach.practice.classroom.book import Book
from coach.practice.classroom.folder import files_in, is_litter
from coach.practice.classroom.names import file_stems
from coach.practice.classroom.passages import hardest
from coach.practice.classroom.table import Row, class_passages, spreadsheet
from coach.practice.journal import Journal
from coach.practice.journal_rows import MAX_NAME_CHARS, tidy_name
from visualizers.class_table import table_view

_POLL_S = 1.0  # heuristic
_HARD_SHOWN = 5  # heuristic: a lesson has time for no more


def show() -> None:
    page = state(ClassState)
    st.title("Class", anchor=False)
    st.caption(
        "Set a song, drop in your students' takes, and send each one a page. The takes and your "
        "comments are kept in the journal on this machine."
    )
    journal_changes.undo_button()
    show_message()
    assignments = {each.id: each for each in reversed(Journal().assignments())}
    if page.is_new or not assignments:
        class_assignment.show_new(can_go_back=bool(assignments))
        return
    if page.assignment not in assignments:
        page.assignment = next(iter(assignments))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {
            key: f"{each.name} · {each.made_at.astimezone():%d %b %Y, %H:%M}"
            for key, each in assignments.items()
        }
        tied = bound(page, "assignment")
        st.selectbox("Assignment", list(labels), format_func=labels.__getitem__, **tied)
        st.button("New assignment", on_click=setattr, args=(page, "is_new", True))
    book = Book(assignments[page.assignment])
    tied = bound(page, "section")
    st.segmented_control("Show", SECTIONS, required=True, label_visibility="collapsed", **tied)
    lesson = page.lesson(book)
    with st.container():
        if lesson:
            _background(lesson)
    with st.container():
        if st.session_state.pop("class_jump", False):
            widgets.scroll_to("section")
    with st.container(key=f"class_{SECTIONS.index(page.section)}"):
        if not lesson or page.section == SECTIONS[-1]:
            class_assignment.show_saved(book, lesson)
        else:
            draw = (_overview, class_listening.show, class_review.show)
            draw[SECTIONS.index(page.section)](lesson)


def _background(lesson: Lesson) -> None:
    batch, was_busy = lesson.batch, lesson.batch.busy
    n_stale = batch.measure_again(lesson.book, lesson.scheme, lesson.setup_id)
    n_done = batch.n_done
    busy = n_done < len(batch.jobs)
    st.fragment(_progress, run_every=_POLL_S if busy else None)(lesson, n_done)
    _failures(lesson)
    if n_stale and not (busy or was_busy):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"Still measured with the earlier set-up: {counted(n_stale, 'take')}.")
            st.button("Measure again", on_click=batch.try_again)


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
    if not (failed := lesson.batch.failed):
        return
    with st.container(border=True):
        st.warning(f"{counted(len(failed), 'file').capitalize()} could not be reviewed.")
        for cause in dict.fromkeys(job.work.error for job in failed):
            st.text(f"{', '.join(job.file for job in failed if job.work.error == cause)}: {cause}")
        st.button("Dismiss", on_click=lesson.batch.dismiss)


def _overview(lesson: Lesson) -> None:
    rows = lesson.book.rows()
    with st.expander("Add takes", expanded=not rows):
        _intake(lesson)
    if not rows:
        return
    with st.expander("Correct names"):
        _names(lesson.book)
    # The table comes last, since on a phone forty students are a long way down.
    with st.container():
        _hard_passages(lesson, rows)
    st.subheader("Students", anchor=False)
    _downloads(lesson, rows)
    components.class_view(table_view(rows), on_event=class_review.open_on)


def _downloads(lesson: Lesson, rows: list[Row]) -> None:
    with st.container(horizontal=True):
        path = pages_path(lesson.book.assignment.id)
        st.link_button("Download every page", path, type="primary")
        pages = [f"{stem}.html" for stem in file_stems([row.student for row in rows])]
        sheet, name = spreadsheet(rows, pages), f"{lesson.book.assignment.name}.csv"
        widgets.download("Download the spreadsheet", sheet, name, "class.csv")
    st.caption(
        "A page is one file that plays in a browser, and shows no other student. The zip holds "
        "everyone's, so send each student only their own."
    )


def _intake(lesson: Lesson) -> None:
    add = partial(lesson.batch.add, lesson.book, lesson.scheme, lesson.setup_id)

    @reporting()
    def dropped(files: list[tuple[bytes, str]]) -> None:
        wanted = ((data, name) for data, name in files if not is_litter(Path(name).name))
        add([(name, partial(decode_take, data, name)) for data, name in wanted])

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
                files = files_in(Path(folder).expanduser())
                add([(name, partial(load_take, path)) for name, path in files.items()])
                st.rerun()


def _hard_passages(lesson: Lesson, rows: list[Row]) -> None:
    st.subheader("Passages that most of the class gets wrong", anchor=False)
    if not lesson.scheme.song.melody:
        st.caption(class_listening.NEEDS_MELODY)
        return
    shown = hard = hardest(found := class_passages(rows))
    if not hard:
        shown = sorted((each for each in found if each.wrong), key=lambda each: -len(each.wrong))[
            :1
        ]
        nearest = " This comes nearest:" * bool(shown)
        st.caption(f"None: no line goes wrong for more than half of those who sang it.{nearest}")
    for each in shown[:_HARD_SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            hear = partial(class_listening.open_on, each)
            st.button("Hear it", f"hear {each.name}", on_click=hear)
            st.text(f"{each.label}. {each.summary}", width="stretch")
    if len(hard) > _HARD_SHOWN:
        st.caption(f"These are the worst of {len(hard)}. **{SECTIONS[1]}** marks them all.")


def _names(book: Book) -> None:
    takes = sorted(book.takes(), key=lambda row: row.file.casefold())
    with st.form("class_names", border=False, width=640):
        st.caption("Two takes under one name are one student's, and the table shows the later.")
        typed = {}
        for row in takes:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text(row.file, width="stretch")
                typed[row.entry_id] = st.text_input(
                    f"Student who sang {widgets.unmarked(row.file)}",
                    row.student,
                    max_chars=MAX_NAME_CHARS,
                    key=f"name {row.entry_id} {row.student}",
                    label_visibility="collapsed",
                    width=190,
                )
        if st.form_submit_button("Save the names"):
            with showing_errors():
                names = {key: tidy_name(name, "student") for key, name in typed.items()}
                for row in (each for each in takes if names[each.entry_id] != each.student):
                    book.journal.move([row.entry_id], singer=names[row.entry_id])
                st.rerun()
