"""The Class page: a teacher's assignment, her students' takes, and what she sends back."""

from functools import partial

import streamlit as st

from app.pages.classroom import assignment as class_assignment
from app.pages.classroom import files as class_files
from app.pages.classroom import listening as class_listening
from app.pages.classroom import review as class_review
from app.pages.classroom.addresses import pages_path, spreadsheet_path, take_path
from app.pages.classroom.downloads import why_not_yet
from app.pages.classroom.shared import JUMPED, SECTIONS, ClassState, Lesson
from app.state.visit import bound, state
from app.widgets import common, components, in_view, journal_changes
from app.widgets.messages import show_message, showing_errors
from coach.practice.classroom.book import Book
from coach.practice.classroom.names import namesakes, told_apart
from coach.practice.classroom.passages import hardest, nearest_to_hard
from coach.practice.classroom.table import Row, class_passages, in_order
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.rows import MAX_NAME_CHARS, tidy_name
from coach.practice.journal.store import Journal
from visualizers.class_table import table_view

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
    assignments = {each.id: each for each in reversed(all_assignments(Journal()))}
    if page.is_new or not assignments:
        class_assignment.show_new(can_go_back=bool(assignments))
        return
    if page.assignment not in assignments:
        page.assignment = next(iter(assignments))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        made = [
            f"{e.name} · {e.made_at.astimezone():%d %b %Y, %H:%M}" for e in assignments.values()
        ]
        labels = dict(zip(assignments, told_apart(made), strict=True))
        tied = bound(page, "assignment")
        st.selectbox("Assignment", list(labels), format_func=labels.__getitem__, **tied)
        st.button("New assignment", on_click=setattr, args=(page, "is_new", True))
    book = Book(assignments[page.assignment])
    tied = bound(page, "section")
    st.segmented_control("Show", SECTIONS, required=True, label_visibility="collapsed", **tied)
    lesson = page.lesson(book)
    with st.container():
        if lesson:
            class_files.show_work(lesson)
    with st.container():
        if JUMPED.take():
            in_view.reveal("section", words=page.section)
    with st.container(key=f"class_{SECTIONS.index(page.section)}"):
        if not lesson or page.section == SECTIONS[-1]:
            class_assignment.show_saved(book, lesson)
        else:
            draw = (_overview, class_listening.show, class_review.show)
            draw[SECTIONS.index(page.section)](lesson)


def _overview(lesson: Lesson) -> None:
    unreviewed = lesson.batch.rows()  # first, so that a take that is just arriving is not missed
    rows = lesson.book.rows()
    with st.expander("Add takes", expanded=not (rows or unreviewed)):
        class_files.show_intake(lesson)
    with st.container():
        if rows:
            _names(lesson.book)
    # The table comes last, since on a phone forty students are a long way down.
    with st.container():
        if rows:
            _hard_passages(lesson, rows)
    if rows or unreviewed:
        st.subheader("Students", anchor=False)
        _downloads(lesson)
        shown = table_view(in_order([*rows, *unreviewed]))
        key = lesson.book.assignment.id
        shown["notes"] = {e.entry_id: take_path(key, e.entry_id) for e in lesson.book.takes()}
        components.class_view(shown, on_event=class_review.open_on)


def _downloads(lesson: Lesson) -> None:
    key, wait = lesson.book.assignment.id, why_not_yet(lesson.book, lesson.setup_id)
    with st.container(horizontal=True):
        st.link_button("Download every page", pages_path(key), type="primary", disabled=bool(wait))
        st.link_button("Download the spreadsheet", spreadsheet_path(key), disabled=bool(wait))
    st.caption(
        wait
        or "A page is one file that plays in a browser, and shows no other student. The zip holds "
        "everyone's, so send each student only their own."
    )


def _hard_passages(lesson: Lesson, rows: list[Row]) -> None:
    st.subheader("Passages that most of the class gets wrong", anchor=False)
    if not lesson.scheme.song.melody:
        st.caption(class_listening.NEEDS_MELODY)
        return
    shown = hard = hardest(found := class_passages(rows))
    if not hard:
        shown = nearest_to_hard(found)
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
    notice = st.empty()  # so that the form keeps its place, and stays open
    if alike := namesakes([row.student for row in takes]):
        notice.text(
            f"Files of one name are kept apart: {', '.join(alike)}. If that is a second take by "
            "the same student, give both one name under Correct names."
        )
    with st.expander("Correct names"), st.form("class_names", border=False, width=640):
        st.caption(
            "Two takes under one name are one student's. The table and the zip then have the "
            f"later, and the earlier stays under **{SECTIONS[2]}** with your note."
        )
        typed = {}
        for row in takes:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text(row.file, width="stretch")
                typed[row.entry_id] = st.text_input(
                    f"Student who sang {common.unmarked(row.file)}",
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
