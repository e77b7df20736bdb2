"""What the pages share: bringing a take, waiting for its check, and choosing a span."""

import re
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import PurePath

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.studio import WHOLE, Job, Span, Visit
from app.views import intake
from app.views.state import bring, choose_span, clear, studio, visitor
from coach import CoachError
from coach.audio.take import check_span
from coach.notation import clock, parse_clock


def bring_take() -> Visit | None:
    intake.show(bring, clear)
    me = visitor()
    visit = studio().visit(me.key)
    if me.key and visit is None:
        clear()
        me.message = "Your last take was cleared from memory. Bring it again to review it."
    show_message()
    return visit


def show_message() -> None:
    me, notice = visitor(), st.empty()
    if me.message:
        notice.warning(me.message)
        me.message = ""


def body_for(visit: Visit | None) -> Callable[[], DeltaGenerator]:
    """Where a take's results go. Unless they are ready, the last go at once, with any sound."""
    if visit is None or not studio().job(visit, visitor().span).future.done():
        return st.empty().container
    container = st.container()
    return lambda: container


def checked(visit: Visit, span: Span | None = None) -> Job:
    """Waits for the analysis, and shows the cause if the take cannot be coached."""
    job, place = studio().job(visit, span or visitor().span), st.empty()
    while not job.future.done():
        place.progress(job.progress, job.stage)
        wait([job.future], timeout=0.15)
    place.empty()
    if job.outcome is None:
        with place.container():
            st.error(job.error, title="This take could not be coached")
            if visit.flac:
                st.audio(visit.flac, format="audio/flac")
    return job


def file_stem(take_name: str) -> str:
    return re.sub(r"[^\w-]+", "-", PurePath(take_name).stem)[:60].strip("-") or "take"


def take_buttons(visit: Visit) -> None:
    if visit.flac:
        _span_form(visit)
    if visitor().span != WHOLE:
        st.button("Back to the whole take", on_click=choose_span, args=(WHOLE,))
    st.button("Clear this take", on_click=clear)


def _span_form(visit: Visit) -> None:
    with st.popover("Review a part"), st.form("span", border=False):
        st.text_input("From (m:ss)", placeholder="0:00", key="span_from")
        st.text_input("To (m:ss)", placeholder=clock(visit.duration_s), key="span_to")
        st.form_submit_button("Review this part", on_click=_span_typed)


def _span_typed() -> None:
    texts = (st.session_state.span_from.strip(), st.session_state.span_to.strip())
    try:
        start_s, end_s = (parse_clock(text) if text else None for text in texts)
        check_span(start_s, end_s)
    except ValueError:
        visitor().message = "Write times as m:ss, such as 1:15, or as seconds, such as 75.5."
    except CoachError as error:
        visitor().message = str(error)
    else:
        choose_span((start_s, end_s))


def span_dragged(span: dict[str, float]) -> None:
    choose_span((round(span["start_s"], 2), round(span["end_s"], 2)))
