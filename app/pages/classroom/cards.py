"""A review's cards, as the teacher orders, rewords, rejects and adds them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from app.state.page import showing
from app.widgets.messages import reporting, showing_errors
from coach import CoachError, Review
from coach.notation import clock
from coach.practice.classroom.comments import reusing
from coach.practice.classroom.edits import Card, Edits, typed_moment
from coach.practice.classroom.names import told_apart
from coach.practice.classroom.table import Row

_MAX_HEADING_CHARS, _MAX_TEXT_CHARS = 80, 4_000  # heuristic

Edit = Callable[[Callable[[Edits], Edits]], Any]


def press(label: str, key: str, edit: Edit, change: Callable[[Edits], Edits], **how: Any) -> None:
    st.button(label, f"{label} {key}", on_click=reporting()(edit), args=(change,), **how)


def offer_again(row: Row, review: Review, comments: Sequence[Card], edit: Edit) -> None:
    labels = told_apart([f"{each.heading}: {each.text}" for each in comments])

    @reporting()
    def reuse(label: str | None) -> None:
        if label:
            edit(partial(reusing, review=review, comment=comments[labels.index(label)]))

    if comments:
        tied = showing(f"reuse {row.entry_id}", None, reuse)
        st.selectbox("Reuse one of your cards", labels, None, placeholder="Type or choose", **tied)


def show(row: Row, review: Review, edit: Edit) -> None:
    cards = row.edits.cards(review)
    for place, card in enumerate(cards):
        key = f"{row.entry_id} {card.key}"
        with st.container(border=True, gap="xsmall", key=f"card_{card.key}"):
            st.text(f"{place + 1}. {card.heading}{' (yours)' * card.hers}")
            with st.container(horizontal=True, gap="xsmall"):
                for label, steps in (("Up", -1), ("Down", 1)):
                    move = partial(Edits.moving, review=review, key=card.key, steps=steps)
                    press(label, key, edit, move, disabled=not 0 <= place + steps < len(cards))
                _writing("Reword", f"{key} {card!r}", card, review, edit)
                press("Reject", key, edit, partial(Edits.rejecting, key=card.key))
                if card.hers and not card.is_added:
                    press("Coach's words", key, edit, partial(Edits.unwriting, key=card.key))
            _put_aside(row, {card.key}, edit)
    for card in row.edits.every_card(review):
        if card not in cards:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"Rejected: {card.heading}")
                restore = partial(Edits.rejecting, key=card.key, rejected=False)
                press("Put back", f"{row.entry_id} {card.key}", edit, restore, type="tertiary")
    _put_aside(row, {each.key for each in row.edits.put_aside} - {c.key for c in cards}, edit)
    new = Card(key=row.edits.new_key(), heading="", text="")
    _writing("Add your own card", f"{row.entry_id} {new.key}", new, review, edit)


def _put_aside(row: Row, keys: set[str], edit: Edit) -> None:
    for place, card in enumerate(row.edits.put_aside):
        if card.key in keys:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.text(f"Your words, put aside: {card.heading}. {card.text}", width="stretch")
                key = f"{row.entry_id} {place} {hash(repr(card)):x}"
                press("Undo", key, edit, partial(Edits.bringing_back, card=card))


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
