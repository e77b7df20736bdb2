"""Whose each take is: questions about those that the class list left in doubt, and corrections."""

import streamlit as st

from app.pages.classroom.shared import REVIEWS, STUDENTS, Lesson
from app.widgets import common
from app.widgets.messages import showing_errors
from coach.practice.classroom.book import Book
from coach.practice.classroom.matching import likely
from coach.practice.classroom.names import namesakes
from coach.practice.classroom.platforms import is_run_together
from coach.practice.classroom.roll import answer
from coach.practice.classroom.table import Row
from coach.practice.journal.class_lists import ClassList
from coach.practice.journal.rows import MAX_NAME_CHARS, tidy_name


def ask(lesson: Lesson, listed: ClassList, takes: list[Row]) -> None:
    doubtful = {row.student: row for row in takes if not listed.named(row.student)}
    if not (listed.students and doubtful):
        return
    present, answers = {row.student for row in takes}, {}
    with st.form("class_questions"):
        st.markdown("**Whose are these?**")
        st.caption(
            f"They match nobody on your list for certain. You can hear them under **{REVIEWS}**."
        )
        for name, row in doubtful.items():
            labels = {
                each.name: " · ".join(
                    filter(None, (each.name, each.email, "has handed in" * (each.name in present)))
                )
                for each in (*likely(name, row.file, listed.students), *listed.students)
            } | {name: f"A new student: {name}"}
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(row.came, width="stretch")
                answers[name] = st.selectbox(
                    f"Who is {common.unmarked(name)}",
                    list(labels),
                    None,
                    labels.__getitem__,
                    f"whose {row.entry_id}",
                    placeholder="Choose the student",
                    label_visibility="collapsed",
                    width=340,
                )
        if st.form_submit_button("Save the answers", type="primary"):
            with showing_errors(), lesson.batch.lock:
                answer(lesson.book, lesson.batch.inbox, {k: v for k, v in answers.items() if v})
                st.rerun()


def correct(book: Book, listed: ClassList, takes: list[Row]) -> None:
    takes = sorted(takes, key=lambda row: row.file.casefold())
    notice = st.empty()  # so that the form keeps its place, and stays open
    if not listed.students and (alike := namesakes([*{row.student for row in takes}])):
        notice.text(
            f"Files of one name are kept apart: {', '.join(alike)}. If that is a second take by "
            "the same student, give both one name under Correct names."
        )
    elif not listed.students and any(is_run_together(e.student, e.sheet.sender) for e in takes):
        notice.text(
            f"Canvas runs names together. For the real ones, add its gradebook under {STUDENTS}."
        )
    with st.expander("Correct names"), st.form("class_names", border=False, width=640):
        st.caption(
            "Two takes under one name are one student's. The table and the zip then have the "
            f"later, and the earlier stays under **{REVIEWS}** with your note."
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
