"""One student's review, for the teacher to finish."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from app.pages.classroom.addresses import MAX_NOTE_CHARS, take_path
from app.pages.classroom.shared import JUMPED, SECTIONS, ClassState, Lesson
from app.state.visit import bound, state
from app.widgets import components, journal_changes
from app.widgets.messages import reporting, showing_errors
from coach import CoachError, Review
from coach.notation import clock
from coach.practice.classroom.book import Book
from coach.practice.classroom.edits import Card, Edits, typed_moment
from coach.practice.classroom.names import file_stems, told_apart
from coach.practice.classroom.table import Row
from visualizers.student_page import student_view
from visualizers.view import Tracks

_MAX_HEADING_CHARS, _MAX_TEXT_CHARS = 80, 4_000  # heuristic

Edit = Callable[[Callable[[Edits], Edits]], None]


def open_on(event: dict[str, Any]) -> None:
    state(ClassState).section, state(ClassState).class_take = SECTIONS[2], str(event.get("take"))
    JUMPED.put(True)


def show(lesson: Lesson) -> None:
    page, book = state(ClassState), lesson.book
    if not (takes := {row.entry_id: row for row in book.takes()}):
        st.info(f"No takes are in yet. Add them under **{SECTIONS[0]}**.")
        return
    if page.class_take not in takes:
        page.class_take = next(iter(takes))
    # Of two options with one label, Streamlit would always pick the same.
    apart = told_apart([f"{row.student} · {row.file}" for row in takes.values()])
    labels = dict(zip(takes, apart, strict=True))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tied = bound(page, "class_take")
        st.selectbox("Student", list(takes), format_func=labels.__getitem__, **tied)
        following = [*takes, next(iter(takes))][list(takes).index(page.class_take) + 1]
        st.button("Next student", on_click=setattr, args=(page, "class_take", following))
    row = takes[page.class_take]
    assert row.review

    def edit(change: Callable[[Edits], Edits]) -> None:
        book.edit(row.entry_id, change)

    with st.container():
        if row.error:
            st.text(row.error)
        _which_song(row, edit)
    own, shown = st.columns([2, 3], gap="medium")
    with own:
        _note(book, row)
        _cards(row, row.review, edit)
        what = f"the take of {labels[row.entry_id]}"
        journal_changes.delete_button("Delete this take", "Yes, delete it", what, [row.entry_id])
    with shown, showing_errors():
        st.caption("What the student will see")
        tracks, flac = book.journal.sound(row.entry_id)
        try:
            view = student_view(Tracks.model_validate_json(tracks), row, book.assignment.name)
        except ValueError:
            raise CoachError("This take is damaged. The others are not affected.") from None
        components.timeline(view | {"kind": "kept"}, flac, identity=row.entry_id)


def _press(label: str, key: str, edit: Edit, change: Callable[[Edits], Edits], **how: Any) -> None:
    st.button(label, f"{label} {key}", on_click=reporting()(edit), args=(change,), **how)


def _which_song(row: Row, edit: Edit) -> None:
    def saying(is_this_song: bool) -> Callable[[Edits], Edits]:
        return lambda old: old.model_copy(update={"is_this_song": is_this_song})

    with st.container(horizontal=True, vertical_alignment="center"):
        if row.edits.is_this_song:
            st.text("You said that it is this song. Its notes are matched as well as they can be.")
            _press("Let the coach decide", row.entry_id, edit, saying(False))
        elif row.is_other_song:
            st.text("The coach does not hear this song in the take, so it counted no notes.")
            _press("It is this song", row.entry_id, edit, saying(True), type="primary")


def _note(book: Book, row: Row) -> None:
    """Streamlit's own box sends nothing until it is left, and its download button does not wait."""
    components.class_note(
        {
            "take": row.entry_id,
            "note": row.edits.note,
            "url": take_path(book.assignment.id, row.entry_id),
            "page_name": f"{file_stems([row.student])[0]}-review.html",
            "max_chars": MAX_NOTE_CHARS,
        }
    )


def _cards(row: Row, review: Review, edit: Edit) -> None:
    cards = row.edits.cards(review)
    for place, card in enumerate(cards):
        key = f"{row.entry_id} {card.key}"
        with st.container(border=True, gap="xsmall", key=f"card_{card.key}"):
            st.text(f"{place + 1}. {card.heading}{' (yours)' * card.hers}")
            with st.container(horizontal=True, gap="xsmall"):
                for label, steps in (("Up", -1), ("Down", 1)):
                    move = partial(Edits.moving, review=review, key=card.key, steps=steps)
                    _press(label, key, edit, move, disabled=not 0 <= place + steps < len(cards))
                _writing("Reword", f"{key} {card!r}", card, review, edit)
                _press("Reject", key, edit, partial(Edits.rejecting, key=card.key))
                if card.hers and not card.is_added:
                    _press("Coach's words", key, edit, partial(Edits.unwriting, key=card.key))
            _put_aside(row, {card.key}, edit)
    for card in row.edits.every_card(review):
        if card not in cards:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"Rejected: {card.heading}")
                restore = partial(Edits.rejecting, key=card.key, rejected=False)
                _press("Put back", f"{row.entry_id} {card.key}", edit, restore, type="tertiary")
    _put_aside(row, {each.key for each in row.edits.put_aside} - {c.key for c in cards}, edit)
    new = Card(key=row.edits.new_key(), heading="", text="")
    _writing("Add your own card", f"{row.entry_id} {new.key}", new, review, edit)


def _put_aside(row: Row, keys: set[str], edit: Edit) -> None:
    for place, card in enumerate(row.edits.put_aside):
        if card.key in keys:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text(f"Your words, put aside: {card.heading}. {card.text}", width="stretch")
                key = f"{row.entry_id} {place} {hash(repr(card)):x}"
                _press("Undo", key, edit, partial(Edits.bringing_back, card=card))


def _writing(label: str, key: str, card: Card, review: Review, edit: Edit) -> None:
    """The key changes once it is saved, which closes it."""
    key = f"{hash(key):x}"
    with st.popover(label, key=f"open {key}"), st.form(f"card {key}", border=False):
        heading = st.text_input("Heading", card.heading, _MAX_HEADING_CHARS, f"heading {key}")
        text = st.text_area("What you hear", card.text, None, _MAX_TEXT_CHARS, f"text {key}")
        exercise = st.text_area("What to try", card.exercise, None, _MAX_TEXT_CHARS, f"try {key}")
        times = []
        if card.is_added:
            was = [(each.start_s, each.end_s) for each in card.regions]
            shown = (
                [f"{clock(s)}{f'{s % 1:.1f}'[1:]}".removesuffix(".0") for s in was[0]]
                if was
                else ["", ""]
            )
            with st.container(horizontal=True, wrap=False):
                for name, value in zip(("From (m:ss)", "To (m:ss)"), shown, strict=True):
                    times.append(st.text_input(name, value, key=f"{name} {key}").strip())
        refusal = st.empty()  # above the button, since a phone may show nothing below it
        if st.form_submit_button("Save this card", type="primary"):
            with refusal, showing_errors():
                if not heading.strip():
                    raise CoachError("Give the card a heading.")
                words = {"heading": heading, "text": text, "exercise": exercise}
                changes: dict[str, object] = {name: each.strip() for name, each in words.items()}
                changes |= {"regions": typed_moment(times, review.take.duration_s)} if times else {}
                if (new := card.model_copy(update=changes)) != card:
                    edit(partial(Edits.writing, card=new))
                st.rerun()
