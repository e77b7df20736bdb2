"""The Coach page: a take goes in, and its review comes out."""

import re
from concurrent.futures import wait
from pathlib import PurePath

import streamlit as st

from app.studio import WHOLE, Job, Outcome, Visit
from app.views import components, intake
from app.views.state import choose_span, clear, studio, visitor
from coach import CoachError
from coach.notation import clock, parse_clock
from coach.take import check_span

_STEPS = (
    (
        "1. Sing",
        "A verse of any song, in any key. Your voice alone gives the fullest review, so play any "
        "backing through headphones.",
    ),
    (
        "2. Listen",
        "The coach measures pitch, rhythm, diction, breath, tone, technique and expression. Press "
        "any finding to hear that very moment.",
    ),
    (
        "3. Practise",
        "Each finding comes with a short exercise on your own notes, and a way to tell that it "
        "worked. Then sing it again.",
    ),
)


def show() -> None:
    st.html(f"<style>{components.asset('page.css')}</style>")
    st.title("Vocal Coach", anchor=False)
    st.caption(
        "Sing, and get five things to work on, each with a moment you can hear and an exercise. "
        "Your take stays in this server's memory: it is never saved or sent on."
    )
    intake.show()

    me = visitor()
    visit = studio().visit(me.key)
    if me.key and visit is None:
        clear()
        me.message = "Your last take was cleared from memory. Bring it again to review it."
    notice, body = st.empty(), st.empty()
    if me.message:
        notice.warning(me.message)
        me.message = ""
    if visit is None:
        with body.container():
            _introduction()
        return

    job = studio().job(visit, me.span)
    while not job.future.done():
        body.progress(job.progress, job.stage)
        wait([job.future], timeout=0.15)
    with body.container():
        _result(visit, job)


def _introduction() -> None:
    for column, (title, text) in zip(st.columns(len(_STEPS)), _STEPS, strict=True):
        column.subheader(title, anchor=False)
        column.write(text)


def _result(visit: Visit, job: Job) -> None:
    if job.outcome:
        components.review(job.id, job.outcome.view, visit.flac, _span_dragged)
    else:
        st.error(job.error, title="This take could not be coached")
        if visit.flac:
            st.audio(visit.flac, format="audio/flac")
    with st.container(horizontal=True):
        if job.outcome:
            _downloads(visit, job.outcome)
        if visit.flac:
            _span_form(visit)
        if visitor().span != WHOLE:
            st.button("Back to the whole take", on_click=choose_span, args=(WHOLE,))
        st.button("Clear this take", on_click=clear)


def _downloads(visit: Visit, outcome: Outcome) -> None:
    stem = re.sub(r"[^\w-]+", "-", PurePath(outcome.review.take.name).stem)[:60].strip("-")
    shared, span = studio(), visitor().span
    st.download_button(
        "Download report",
        lambda: shared.report(visit, span, outcome),
        f"{stem or 'take'}-review.html",
        "text/html",
        help="One file with the review and its sound, to send to a teacher.",
        on_click="ignore",
        type="primary",
    )
    st.download_button(
        "Download JSON",
        outcome.review.model_dump_json(indent=2),
        f"{stem or 'take'}-review.json",
        "application/json",
        on_click="ignore",
    )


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


def _span_dragged(span: dict[str, float]) -> None:
    choose_span((round(span["start_s"], 2), round(span["end_s"], 2)))
