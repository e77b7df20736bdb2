"""The class list, and the links by which its students hand in."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from app.pages.classroom import links
from app.pages.classroom.shared import Lesson
from app.widgets import common, file_reading, intake
from app.widgets.messages import reporting, showing_errors
from coach.notation import counted
from coach.practice.classroom.book import Book
from coach.practice.classroom.enrolling import copied, enrolled
from coach.practice.classroom.list_files import (
    MAX_LIST_MB,
    MAX_STUDENTS,
    Person,
    pasted,
    read_list,
)
from coach.practice.classroom.names import MAX_NAME_CHARS
from coach.practice.classroom.roll import change_students
from coach.practice.journal.assignments import all_assignments
from coach.practice.journal.class_export import all_lists
from coach.practice.journal.class_lists import Student

_READING = "class list"
_EARLIER_SHOWN = 5  # heuristic: a teacher's classes


def show(lesson: Lesson) -> None:
    with showing_errors():
        file_reading.finish(_READING)
    listed = lesson.book.listed()
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Class list", anchor=False)
        _list(lesson, listed.students)
    with right:
        st.subheader("Handing in from phones", anchor=False)
        links.show(lesson, listed)


def _add(lesson: Lesson, people: Sequence[Person]) -> None:
    earlier = [s for each in all_lists(lesson.book.journal).values() for s in each.students]
    with lesson.batch.lock:
        change = partial(enrolled, people=people, earlier=earlier)
        change_students(lesson.book, lesson.batch.inbox, change)


def _list(lesson: Lesson, students: list[Student]) -> None:
    def uploaded(data: bytes, name: str) -> None:
        read = partial(read_list, data, name)
        file_reading.start(_READING, read, len(data), partial(_add, lesson))

    with st.container():
        if students:
            st.text(f"{counted(len(students), 'student').capitalize()}: {_names(students)}.")
        else:
            st.caption("With a list, takes get the right names, and you see who has not handed in.")
            _earlier_lists(lesson)
    with st.expander("Add students", expanded=not students):
        with st.form(f"class_list {len(students)}", border=False):
            most = MAX_STUDENTS * 4 * MAX_NAME_CHARS  # with their addresses
            text = st.text_area("Names, one on each line", max_chars=most)
            if st.form_submit_button("Add these names", type="primary"):
                with showing_errors():
                    _add(lesson, pasted(text))
                    st.rerun()
        label = "Or your platform's spreadsheet"
        intake.uploader("class_list", label, uploaded, max_upload_size=MAX_LIST_MB)
        st.caption("CSV, XLSX or ODS. Only names, email addresses and the platform's ids are kept.")
    if students:
        _removing(lesson, students)


def _names(students: Sequence[Student]) -> str:
    return ", ".join(sorted((each.name for each in students), key=str.casefold))


def _earlier_lists(lesson: Lesson) -> None:
    @reporting()
    def use(students: list[Student]) -> None:
        with lesson.batch.lock:
            change_students(lesson.book, lesson.batch.inbox, lambda own: [*own] or copied(students))

    journal, offered = lesson.book.journal, set[str]()
    for each in reversed(all_assignments(journal)):
        students = Book(each, journal).listed().students
        if students and _names(students) not in offered and len(offered) < _EARLIER_SHOWN:
            offered.add(_names(students))
            label = f"Use the list of {common.unmarked(each.name)} ({len(students)})"
            st.button(label, f"use {each.id}", on_click=use, args=(students,))


def _removing(lesson: Lesson, students: list[Student]) -> None:
    names = {each.id: each.name for each in students}
    with st.expander("Remove students"), st.form(f"class_removing {len(names)}", border=False):
        gone = st.multiselect("Who", list(names), format_func=names.__getitem__)
        st.caption("Their links stop working. Their takes stay.")
        if st.form_submit_button("Remove from the list"):
            with showing_errors(), lesson.batch.lock:
                change_students(
                    lesson.book,
                    lesson.batch.inbox,
                    lambda own: [e for e in own if e.id not in gone],
                )
                st.rerun()
