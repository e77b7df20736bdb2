"""The Class page: a teacher's assignment, her students' takes, and what she sends back."""

import streamlit as st

from app.pages.classroom import assignment, files, listening, overview, review, students
from app.pages.classroom.shared import (
    JUMPED,
    LISTEN,
    REVIEWS,
    SECTIONS,
    SET_UP,
    STUDENTS,
    TABLE,
    ClassState,
)
from app.state.visit import bound, state
from app.widgets import in_view, journal_changes
from app.widgets.messages import show_message
from coach.practice.classroom.book import Book
from coach.practice.classroom.names import told_apart
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.store import Journal

_DRAW = {
    TABLE: overview.show,
    LISTEN: listening.show,
    REVIEWS: review.show,
    STUDENTS: students.show,
}


def show() -> None:
    page = state(ClassState)
    st.title("Class", anchor=False)
    st.caption(
        "Set a song, gather your students' takes, and send each one a page. The takes and your "
        "comments are kept in the journal on this machine."
    )
    journal_changes.undo_button()
    show_message()
    assignments = {each.id: each for each in reversed(all_assignments(Journal()))}
    if page.is_new or not assignments:
        assignment.show_new(can_go_back=bool(assignments))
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
            files.show_work(lesson)
    with st.container():
        if JUMPED.take():
            in_view.reveal("section", words=page.section)
    with st.container(key=f"class_{SECTIONS.index(page.section)}"):
        if not lesson or page.section == SET_UP:
            assignment.show_saved(book, lesson)
        else:
            _DRAW[page.section](lesson)
