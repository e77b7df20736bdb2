"""The take that the pages share: bringing it, waiting for its check, and choosing a span."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from app.jobs.measuring import Recorded, SungTo
from app.jobs.music import Playing
from app.jobs.reviews import WHOLE, Measured, Span, SpanReviews
from app.state.page import Once, page_state, widget_value
from app.state.server_run import server_run
from app.state.visit import T, state, visit
from app.widgets import common, in_view, intake, sounds
from app.widgets.messages import MESSAGE, reporting, show_message
from coach import CoachError
from coach.audio.take import Take
from coach.listening.check import MIN_SOUND_S
from coach.notation import clock, parse_clock

_REFUSAL = Once[tuple[str, str | None]]("refusal")  # its title and its cause
_SPAN_PROBLEM = Once[str]("span problem")


@dataclass
class CurrentTake:
    key: str = ""
    span: Span = WHOLE
    example_id: str | None = None  # if it is one of the benchmark's recordings
    retake_key: str = ""
    page_states: dict[type, Any] = field(default_factory=dict)
    song_states: dict[type, Any] = field(default_factory=dict)
    earlier: "CurrentTake | None" = None  # comes back if this take or span is refused


@dataclass
class PutAside:
    takes: dict[str, CurrentTake] = field(default_factory=dict)  # with a model's replies, by key
    waiting: set[str] = field(default_factory=set)  # keys that made way for another song


@dataclass
class _PartsAsked:
    count: int = 0


def current() -> CurrentTake:
    return state(CurrentTake)


def take_state(kind: type[T]) -> T:
    """A page's state that goes when the take goes."""
    return state(kind, current().page_states)


def song_state(kind: type[T]) -> T:
    """A page's state that passes to a retake, and to no other take: that may be of another song."""
    return state(kind, current().song_states)


def add_take(load: Callable[[], Take], size_bytes: int = 0, sung_to: SungTo | None = None) -> str:
    """Starts its review, and gives its key. It goes when its visitor goes."""
    visit().take_keys.add(key := server_run().takes.add(visit().share, load, size_bytes, sung_to))
    return key


def _keys(take: CurrentTake | None) -> set[str]:
    return {take.key, take.retake_key} | _keys(take.earlier) if take else set()


def _become(take: CurrentTake) -> None:
    aside = state(PutAside).takes
    for old in filter(None, (current().earlier, current())):
        if server_run().takes.with_replies(old.key):
            aside[old.key] = replace(old, retake_key="", earlier=None)
    paid_for = {key for key in aside if server_run().takes.with_replies(key)}
    unneeded = _keys(current()) - _keys(take) - paid_for - state(PutAside).waiting
    visit().states[CurrentTake] = take
    server_run().takes.forget(*unneeded)
    if any(unneeded):
        sounds.forget()


def _try(take: CurrentTake) -> None:
    """The review on screen is put aside, and not lost, until this one's is ready."""
    shown = shown_reviews()
    earlier = (
        replace(current(), earlier=None) if shown and shown.plain.result else current().earlier
    )
    _become(replace(take, earlier=earlier))


def _go_back() -> None:
    _become(current().earlier or CurrentTake())


def return_to(take: CurrentTake) -> None:
    state(PutAside).waiting -= _keys(take)
    _become(take)


def clear() -> None:
    server_run().takes.forget(current().key)
    _become(CurrentTake())


def make_way() -> CurrentTake:
    """Empties the page, and erases nothing. `return_to` takes what this gives."""
    take = current()
    state(PutAside).waiting |= _keys(take)
    _become(CurrentTake())
    return take


def let_go(take: CurrentTake) -> None:
    """Erases one that made way."""
    state(PutAside).waiting -= _keys(take)
    server_run().takes.forget(*_keys(take))


def keep_only_retake() -> None:
    _become(CurrentTake(current().retake_key, song_states=current().song_states))


@reporting()
def bring(
    load: Callable[[], Take], size_bytes: int, example_id: str | None, sung_to: SungTo | None = None
) -> None:
    _try(CurrentTake(add_take(load, size_bytes, sung_to), example_id=example_id))


@reporting()
def bring_again(reviews: SpanReviews, sung_to: SungTo | None) -> None:
    """The same take and span, with other music or none."""
    key = add_take(reviews.sound.load, 0, sung_to)
    _try(replace(current(), key=key, retake_key="", page_states={}))


@reporting()
def give_music(sung_to: SungTo) -> None:
    """To a take that has none. Its last review goes, since it may be of the record's singer."""
    if (shown := server_run().takes.get(current().key)) and not shown.sound.sung_to:
        key = add_take(shown.sound.load, 0, sung_to)
        _become(replace(current(), key=key, retake_key="", page_states={}, earlier=None))


def choose_span(span: Span) -> None:
    _try(replace(current(), span=span))


def span_dragged(span: dict[str, float]) -> None:
    choose_span((round(span["start_s"], 2), round(span["end_s"], 2)))


def show(playing: Playing | None = None) -> SpanReviews | None:
    intake.show(bring, playing)
    return brought()


def shown_reviews() -> SpanReviews | None:
    return server_run().takes.get(current().key, current().span)


def brought() -> SpanReviews | None:
    """The take on the page, after any message about bringing it."""
    if (reviews := shown_reviews()) is None and current().key:
        clear()
        MESSAGE.put("Your last take was cleared from memory. Bring it again.")
    show_message()
    return reviews


@contextmanager
def results(reviews: SpanReviews | None) -> Iterator[Measured | None]:
    """Where a take's results go. Unless they are ready, the last go at once, with any sound."""
    ready = reviews and reviews.plain.done
    place = st.container() if ready else st.empty()
    earlier = current().earlier
    measured = checked(reviews, _go_back, show_refusal=not earlier) if reviews else None
    if earlier and measured:
        _become(replace(current(), earlier=None))
    # A refusal is shown once, above the review that comes back. A take whose review broke down
    # was not refused, and stays: it may be the only copy.
    elif earlier and reviews and not reviews.plain.broke_down:
        what = "part" if earlier.key == current().key else "take"
        _REFUSAL.put((f"That {what} could not be coached", reviews.plain.error))
        _go_back()
        st.rerun()
    with place if ready else place.container():
        with st.empty():
            if measured and (refusal := _REFUSAL.take()):
                with st.container(key="refusal"):
                    st.error(refusal[1], title=refusal[0])
                    in_view.reveal("refusal")
                    st.text(f"Below is still your last take, {measured.result.review.take.name}.")
        if reviews and not measured:
            with st.container(horizontal=True):
                take_buttons(reviews)
        yield measured


def checked(
    reviews: SpanReviews, on_cancel: Callable[[], None] | None = None, *, show_refusal: bool = True
) -> Measured | None:
    """Waits for the analysis, and shows the cause if the take cannot be coached."""
    work, sound = reviews.plain, reviews.sound

    def failed(cause: str) -> None:
        if work.broke_down:
            st.error(f"{cause} Your take is still here.", title="The review broke off")
            st.button("Review it again", f"again {work.id}", on_click=reviews.try_again)
        elif show_refusal:
            st.error(cause, title="This take could not be coached")

    if measured := common.wait_for(work, failed, on_cancel=on_cancel):
        return measured
    playable = sound.load.wav if isinstance(sound.load, Recorded) else sound.flac
    if playable and (show_refusal or work.broke_down):
        sounds.player(playable)
    return None


def take_buttons(reviews: SpanReviews) -> None:
    if reviews.sound.flac:
        # A new key closes it, so that it covers neither the new review nor a refusal.
        key = f"part_{page_state(_PartsAsked).count}"
        with (
            st.container(key=key, width="content"),
            st.popover("Review a part", key=f"{key}_popover"),
            st.form("span", border=False),
        ):
            st.text_input("From (m:ss)", placeholder="0:00", key="span_from")
            st.text_input("To (m:ss)", placeholder=clock(reviews.sound.duration_s), key="span_to")
            if problem := _SPAN_PROBLEM.take():
                with in_view.noticed():
                    st.warning(problem)
            typed = partial(_span_typed, reviews.sound.duration_s)
            st.form_submit_button("Review this part", on_click=typed)
    if reviews.span != WHOLE:
        st.button("Back to the whole take", on_click=choose_span, args=(WHOLE,))
    earlier = current().earlier
    st.button(
        "Clear this take", on_click=_go_back if earlier and earlier.key != current().key else clear
    )


def _span_typed(duration_s: float) -> None:
    start, end = widget_value("span_from", ""), widget_value("span_to", "")
    try:
        choose_span(typed_span(start, end, duration_s))
    except CoachError as error:
        _SPAN_PROBLEM.put(str(error))
    else:
        page_state(_PartsAsked).count += 1


def typed_span(start: str, end: str, duration_s: float) -> Span:
    """Refuses one that could not be reviewed, while the form is still open."""
    start_s, end_s = (_typed_time(text.strip(), duration_s) for text in (start, end))
    from_s, to_s = start_s or 0.0, duration_s if end_s is None else min(end_s, duration_s)
    if from_s >= duration_s:
        raise CoachError(f"The take ends at {clock(duration_s)}. Choose an earlier start.")
    if to_s <= from_s:
        raise CoachError(f"The part must end after it starts, at {clock(from_s)}.")
    if to_s - from_s < MIN_SOUND_S:
        raise CoachError(
            f"That is only {to_s - from_s:.1f} seconds, and the coach needs {MIN_SOUND_S:g}. "
            "Write times as m:ss, such as 0:10."
        )
    return start_s, end_s


def _typed_time(text: str, duration_s: float) -> float | None:
    """A phone's number pad has no colon, so "1.15" is 1:15 if the take has such a minute."""
    dotted = re.fullmatch(r"([0-9]{1,2})[.,;]([0-5][0-9])", text)
    if dotted and 60 * int(dotted[1]) < duration_s:
        text = ":".join(dotted.groups())
    try:
        return parse_clock(text) if text else None
    except ValueError:
        raise CoachError("Write times as m:ss, such as 1:15, or seconds, such as 75.5.") from None
