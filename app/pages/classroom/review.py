"""One student's review, for the teacher to check, finish and release."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from app.pages.classroom import cards
from app.pages.classroom.addresses import MAX_NOTE_CHARS, take_path
from app.pages.classroom.downloads import demonstration_for
from app.pages.classroom.shared import JUMPED, REVIEWS, TABLE, ClassState, Lesson
from app.state.visit import bound, state
from app.widgets import components, journal_changes
from app.widgets.messages import reporting, showing_errors
from coach import CoachError
from coach.practice.classroom.book import Book
from coach.practice.classroom.comments import comments_for
from coach.practice.classroom.edits import Edits
from coach.practice.classroom.names import file_stems, told_apart
from coach.practice.classroom.table import Row
from coach.practice.journal.class_lists import ClassList
from visualizers.report import with_talk_noted
from visualizers.student_page import student_view
from visualizers.view import Tracks

_STATES = {
    "to check": "Not finished yet.",
    "finished": "Finished: this page will not change.",
    "released": "Released: the student can open it at their link.",
}


def open_on(event: dict[str, Any]) -> None:
    state(ClassState).section, state(ClassState).class_take = REVIEWS, str(event.get("take"))
    JUMPED.put(True)


def can_release(row: Row, listed: ClassList) -> bool:
    """Whether it is finished, and some link would open it."""
    has_link = listed.named(row.student) if listed.students else row.is_by_code
    return row.state == "finished" and bool(listed.code and has_link)


def show(lesson: Lesson) -> None:
    page, book = state(ClassState), lesson.book
    if not (takes := {row.entry_id: row for row in book.takes()}):
        st.info(f"No takes are in yet. Add them under **{TABLE}**.")
        return
    if page.class_take not in takes:
        page.class_take = next(iter(takes))
    act = reporting()(partial(_act, lesson, takes))
    # Of two options with one label, Streamlit would always pick the same.
    apart = told_apart([f"{row.student} · {row.file.rpartition('/')[2]}" for row in takes.values()])
    labels, row = dict(zip(takes, apart, strict=True)), takes[page.class_take]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tied = bound(page, "class_take")
        st.selectbox("Student", list(takes), format_func=labels.__getitem__, **tied)
        st.button("Next student", on_click=act, args=({"do": "next", "take": row.entry_id},))
    assert row.review
    edit, comments = (
        partial(book.edit, row.entry_id),
        comments_for(book.journal, row.entry_id, row.student),
    )
    with st.container():
        _standing(book, row, takes)
        if not row.sheet.is_finished:
            _which_song(row, edit)
    own, shown = st.columns([2, 3], gap="medium")
    with own:
        _note(book, row, comments.lines, act)
        with st.container():
            if not row.sheet.is_finished:
                cards.show(row, row.review, edit)
                cards.offer_again(row, row.review, comments.cards, edit)
        what = f"the take of {labels[row.entry_id]}"
        journal_changes.delete_button("Delete this take", "Yes, delete it", what, [row.entry_id])
    with shown, showing_errors():
        _preview(book, row)


def _act(lesson: Lesson, takes: dict[str, Row], event: dict[str, Any]) -> None:
    """Each press names the take that was on the screen, so a second one changes no other."""
    page, book, do, take = state(ClassState), lesson.book, event.get("do"), str(event.get("take"))
    if take not in takes:
        return
    at = list(takes).index(take)
    others = [*list(takes)[at + 1 :], *list(takes)[:at]] or [take]
    if do in ("next", "previous"):
        page.class_take = others[-(do == "previous")]
    elif do == "finish":
        book.finish(take, str(event.get("seen")), lesson.setup_id)
        due = [row.entry_id for row in book.rows() if row.state == "to check"]
        page.class_take = next((each for each in (*others, *due) if each in due), take)
        page.section = REVIEWS if due else TABLE
        JUMPED.put(True)
    elif do == "reopen":
        book.reopen([take])
    elif do == "reject":
        book.edit(take, partial(Edits.rejecting, key=str(event.get("card"))))
    elif do == "put back":
        book.edit(take, lambda old: old.model_copy(update={"rejected": old.rejected[:-1]}))


def _standing(book: Book, row: Row, takes: dict[str, Row]) -> None:
    latest = {each.student: each for each in takes.values()}
    n_due = sum(each.state == "to check" for each in latest.values())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(row.error or f"{_STATES[row.state]} Left to check: {n_due} of {len(latest)}.")
        if can_release(row, book.listed()):
            release = reporting()(partial(book.release, [(row.entry_id, row.student)]))
            st.button("Release", f"release {row.entry_id}", on_click=release)
        if row.sheet.is_finished:
            reopen = reporting()(partial(book.reopen, [row.entry_id]))
            about = "The student cannot open it until you release it again."
            about = about if row.state == "released" else ""
            st.button("Reopen", f"reopen {row.entry_id}", about or None, reopen)
    if row.sheet.differences:
        st.text(f"If you reopened it, it would {'; '.join(row.sheet.differences)}.")
    if latest[row.student] is not row:
        st.text("This student has handed in a later take.")
    if row.is_by_code:
        st.text(f"{row.came}. The phone that sent it can open this review once it is released.")
        if any(e.student == row.student and not e.is_by_code for e in takes.values()):
            st.warning("This student has also handed in another way. Check that it is one voice.")


def _preview(book: Book, row: Row) -> None:
    address = f"{take_path(book.assignment.id, row.entry_id)}&open=1"
    st.caption(f"What the student will see. [Open their page itself]({address})")
    (tracks, flac), shown = book.journal.sound(row.entry_id), demonstration_for(book, row)
    try:
        drawn = Tracks.model_validate_json(tracks)
        view = student_view(drawn, row, book.assignment.name, has_demonstration=bool(shown))
    except ValueError:
        raise CoachError("This take is damaged. The others are not affected.") from None
    view = with_talk_noted(view) | {"kind": "kept"}
    components.timeline(view, flac, identity=row.entry_id, demonstration=shown)


def _which_song(row: Row, edit: cards.Edit) -> None:
    def saying(is_this_song: bool) -> Callable[[Edits], Edits]:
        return lambda old: old.model_copy(update={"is_this_song": is_this_song})

    with st.container(horizontal=True, vertical_alignment="center"):
        if row.edits.is_this_song:
            st.text("You said that it is this song. Its notes are matched as well as they can be.")
            cards.press("Let the coach decide", row.entry_id, edit, saying(False))
        elif row.is_other_song:
            st.text("The coach does not hear this song in the take, so it counted no notes.")
            cards.press("It is this song", row.entry_id, edit, saying(True), type="primary")


def _note(book: Book, row: Row, comments: list[str], act: Callable[[Any], None]) -> None:
    """Streamlit's own box sends nothing until it is left, and none of its buttons would wait."""
    assert row.review
    components.class_note(
        {
            "take": row.entry_id,
            "note": row.edits.note,
            "url": take_path(book.assignment.id, row.entry_id),
            "page_name": f"{file_stems([row.student])[0]}-review.html",
            "max_chars": MAX_NOTE_CHARS,
            "is_finished": row.sheet.is_finished,
            "seen": row.seen,
            "cards": [card.key for card in row.edits.cards(row.review)],
            "comments": comments,
        },
        act,
    )
