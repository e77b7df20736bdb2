"""The take that the pages share: bringing it, waiting for its check, and choosing a span."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from app.reviews import WHOLE, Measured, Span, SpanReviews
from app.take_store import TAKES
from app.views import intake, widgets
from app.views.state import T, reporting, show_message, state
from coach import CoachError
from coach.audio.take import Take, check_span
from coach.notation import clock, parse_clock


@dataclass
class CurrentTake:
    key: str = ""
    span: Span = WHOLE
    example_id: str | None = None  # if it is one of the benchmark's recordings
    retake_key: str = ""
    page_states: dict[type, Any] = field(default_factory=dict)
    song_states: dict[type, Any] = field(default_factory=dict)


def current() -> CurrentTake:
    return state(CurrentTake)


def take_state(kind: type[T]) -> T:
    """A page's state that goes when the take goes."""
    return state(kind, current().page_states)


def song_state(kind: type[T]) -> T:
    """A page's state that passes to a retake, and to no other take: that may be of another song."""
    return state(kind, current().song_states)


def clear() -> None:
    TAKES.forget(current().key, current().retake_key)
    st.session_state.states[CurrentTake] = CurrentTake()


def keep_only_retake() -> None:
    TAKES.forget(current().key)
    retake = CurrentTake(current().retake_key, song_states=current().song_states)
    st.session_state.states[CurrentTake] = retake


def bring(load: Callable[[], Take], size_bytes: int, example_id: str | None) -> None:
    clear()  # first, so that the last review cannot pass for that of a refused take
    with reporting():
        current().key, current().example_id = TAKES.add(load, size_bytes), example_id


def choose_span(span: Span) -> None:
    current().span = span


def span_dragged(span: dict[str, float]) -> None:
    choose_span((round(span["start_s"], 2), round(span["end_s"], 2)))


def show() -> SpanReviews | None:
    intake.show(bring, clear)
    reviews = TAKES.get(current().key, current().span)
    if current().key and reviews is None:
        clear()
        st.session_state.message = "Your last take was cleared from memory. Bring it again."
    show_message()
    return reviews


@contextmanager
def results(reviews: SpanReviews | None, *, buttons: bool = True) -> Iterator[Measured | None]:
    """Where a take's results go. Unless they are ready, the last go at once, with any sound."""
    ready = reviews and reviews.plain.done
    place = st.container() if ready else st.empty()
    measured = checked(reviews) if reviews else None
    with place if ready else place.container():
        if reviews and buttons and not measured:
            with st.container(horizontal=True):
                take_buttons(reviews)
        yield measured


def checked(reviews: SpanReviews) -> Measured | None:
    """Waits for the analysis, and shows the cause if the take cannot be coached."""
    refusal = partial(st.error, title="This take could not be coached")
    measured = widgets.wait_for(reviews.plain, refusal)
    if reviews.sound.flac and not measured:
        st.audio(reviews.sound.flac, format="audio/flac")
    return measured


def take_buttons(reviews: SpanReviews) -> None:
    if reviews.sound.flac:
        with st.popover("Review a part"), st.form("span", border=False):
            st.text_input("From (m:ss)", placeholder="0:00", key="span_from")
            st.text_input("To (m:ss)", placeholder=clock(reviews.sound.duration_s), key="span_to")
            st.form_submit_button("Review this part", on_click=_span_typed)
    if reviews.span != WHOLE:
        st.button("Back to the whole take", on_click=choose_span, args=(WHOLE,))
    st.button("Clear this take", on_click=clear)


@reporting()
def _span_typed() -> None:
    texts = (st.session_state.span_from.strip(), st.session_state.span_to.strip())
    try:
        start_s, end_s = (parse_clock(text) if text else None for text in texts)
    except ValueError:
        raise CoachError("Write times as m:ss, such as 1:15, or seconds, such as 75.5.") from None
    check_span(start_s, end_s)
    choose_span((start_s, end_s))
