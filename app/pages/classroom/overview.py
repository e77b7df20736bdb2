"""The class at a glance: who has handed in, the next step, hard passages and the table."""

from collections import Counter
from functools import partial

import streamlit as st

from app.pages.classroom import files, listening, naming, review
from app.pages.classroom.addresses import feedback_path, pages_path, spreadsheet_path, take_path
from app.pages.classroom.downloads import going_back, why_not_yet
from app.pages.classroom.shared import LISTEN, Lesson
from app.widgets import components
from app.widgets.messages import reporting
from coach.notation import counted
from coach.practice.classroom.passages import hardest, nearest_to_hard
from coach.practice.classroom.platforms import FEEDBACK
from coach.practice.classroom.roll import called
from coach.practice.classroom.table import Row, class_passages
from coach.practice.journal.class_lists import ClassList
from visualizers.class_table import table_view

_HARD_SHOWN = 5  # heuristic: a lesson has time for no more


def show(lesson: Lesson) -> None:
    unreviewed = lesson.batch.rows()  # first, so that a take that is just arriving is not missed
    book, rows = lesson.book, lesson.book.rows()
    listed, takes = book.listed(), book.takes()
    everyone = called(listed, [*rows, *unreviewed])
    with st.expander("Add takes", expanded=not (rows or unreviewed)):
        files.show_intake(lesson, listed)
    with st.container():
        files.show_skipped(listed)
        naming.ask(lesson, listed, takes)
    with st.container():
        if rows or unreviewed:
            _next_step(lesson, listed, everyone, takes)
    with st.container():
        if rows:
            naming.correct(book, listed, takes)
    # The table comes last, since on a phone forty students are a long way down.
    with st.container():
        if rows:
            _hard_passages(lesson, rows)
    if everyone:
        st.subheader("Students", anchor=False)
        with st.container():
            if rows or unreviewed:
                _downloads(lesson, listed, takes)
        shown = table_view(everyone)
        shown["notes"] = {e.entry_id: take_path(book.assignment.id, e.entry_id) for e in takes}
        components.class_view(shown, on_event=review.open_on)


def _next_step(lesson: Lesson, listed: ClassList, everyone: list[Row], takes: list[Row]) -> None:
    book, states = lesson.book, Counter(row.state for row in everyone)
    n_listed = len(listed.students)
    came = f"{n_listed - states['not handed in']} of {n_listed} have handed in. " * bool(n_listed)
    counts = [f"{states[e]} {e}" for e in ("to check", "finished", "released") if states[e]]
    st.text(came + f"Reviews: {', '.join(counts)}." * bool(counts))
    due = [row.entry_id for row in everyone if row.state == "to check"]
    ready = [(row.entry_id, row.student) for row in takes if review.can_release(row, listed)]
    with st.container(horizontal=True):
        if due:
            check = partial(review.open_on, {"take": due[0]})
            st.button("Check the next review", on_click=check, type="primary")
        if ready:
            st.button(
                f"Release {counted(len(ready), 'finished review')}",
                f"release {hash(tuple(ready)):x}",
                "Each student can then open theirs at their own link.",
                reporting()(partial(book.release, ready)),
                type="secondary" if due else "primary",
            )
    if behind := [row for row in takes if row.would_differ]:
        with st.container(border=True):
            names = ", ".join(dict.fromkeys(row.student for row in behind))
            st.text(
                f"These finished pages stay as they are, but would differ if reopened: {names}."
            )
            ids = [row.entry_id for row in behind]
            with st.container(horizontal=True):
                st.button("See how", on_click=review.open_on, args=({"take": ids[0]},))
                key = f"reopen {hash(tuple(ids)):x}"
                st.button("Reopen them", key, on_click=reporting()(partial(book.reopen, ids)))


def _downloads(lesson: Lesson, listed: ClassList, takes: list[Row]) -> None:
    key, wait = lesson.book.assignment.id, why_not_yet(lesson.book, lesson.setup_id)
    with st.container(horizontal=True):
        st.link_button("Download every page", pages_path(key), disabled=bool(wait))
        st.link_button("Download the spreadsheet", spreadsheet_path(key), disabled=bool(wait))
        for platform in FEEDBACK:
            if any(row.sheet.sender.startswith(f"{platform} ") for row in takes):
                label = f"Download the finished pages for {platform.title()}"
                is_empty = not going_back(takes, listed, platform)
                st.link_button(label, feedback_path(key, platform), disabled=is_empty)
    st.caption(
        wait
        or "A page is one file that plays in a browser, and shows no other student. “Every page” "
        "includes those that you have not checked. Send each student only their own."
    )


def _hard_passages(lesson: Lesson, rows: list[Row]) -> None:
    st.subheader("Passages that most of the class gets wrong", anchor=False)
    if not lesson.scheme.song.melody:
        st.caption(listening.NEEDS_MELODY)
        return
    shown = hard = hardest(found := class_passages(rows))
    if not hard:
        shown = nearest_to_hard(found)
        nearest = " This comes nearest:" * bool(shown)
        st.caption(f"None: no line goes wrong for more than half of those who sang it.{nearest}")
    for each in shown[:_HARD_SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            hear = partial(listening.open_on, each)
            st.button("Hear it", f"hear {each.name}", on_click=hear)
            st.text(f"{each.label}. {each.summary}", width="stretch")
    if len(hard) > _HARD_SHOWN:
        st.caption(f"These are the worst of {len(hard)}. **{LISTEN}** marks them all.")
