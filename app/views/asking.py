"""Asking language models: the options, the notice before anything is sent, and the wait."""

import time
from concurrent.futures import FIRST_COMPLETED, wait
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app.calls import FINISHED, Call, Question
from app.studio import Job, Visit
from app.tasks import Task
from app.views import access
from app.views.state import remembered, studio, visitor
from coach import CoachError
from coach.coaches.catalogue import ModelSpec
from coach.coaches.plan import MAX_WINDOWS, plan_windows
from coach.listening.analysis import Analysis


def options(specs: list[ModelSpec], analysis: Analysis) -> tuple[int, bool]:
    """How many windows to send, and whether to send our measurements too."""
    me = visitor()
    st.toggle(
        "Also give the model our measurements",
        **remembered("with_measurements", me.with_measurements),
        help="It can then repeat them without hearing anything, so its claims get no marks.",
    )
    most = min(
        max((plan_windows(spec, analysis).available for spec in specs), default=1), MAX_WINDOWS
    )
    windows = min(me.windows, most)
    if most > 1:
        st.number_input(
            "Windows to send (the take is longer than a model hears, and each window is a call)",
            1,
            most,
            **remembered("windows", windows),
            width=520,
        )
    return windows, me.with_measurements


def offer(visit: Visit, job: Job, questions: list[Question], label: str) -> None:
    """Says where the audio will go. Only this button sends it."""
    assert job.outcome
    calls = {}
    st.text(f"Take: {job.outcome.review.take.name}")
    for question in questions:
        plan = plan_windows(question.spec, job.outcome.analysis, question.windows)
        calls[question.id] = len(plan.windows)
        st.text(f"{plan.notice()} Licence: {question.spec.licence}.")
    states = [access.readiness(question.spec) for question in questions]
    blocked = not all(state.ready or state.downloads for state in states)

    def send() -> None:
        for question in [] if blocked else questions:
            earlier = job.calls.get(question.id)
            if earlier and not earlier.error:  # a double click must not pay twice
                continue
            try:
                key = access.spend(question.spec, calls[question.id])
            except CoachError as error:
                visitor().message = str(error)
            else:
                studio().ask(visit, job.span, job, question, key)

    st.button(label, type="primary", on_click=send, disabled=blocked)


def cancel_button(calls: list[Call]) -> None:
    def cancel() -> None:
        for call in calls:
            call.cancel()

    st.button("Cancel", on_click=cancel)


def wait_for(task: Task[Any]) -> None:
    """Shows a task's progress, with a way to stop it, and reruns the page when it is over."""
    place = st.empty()
    st.button("Cancel", on_click=task.cancel)
    while not task.future.done():
        place.progress(task.share, task.stage)
        wait([task.future], 0.2)
    st.rerun()


def any_pending(stages: list[str]) -> bool:
    return any(stage != FINISHED for stage in stages)


def follow(
    calls: list[Call], shown: list[str], place: DeltaGenerator, *, named: bool = True
) -> None:
    """Call last. Shows the wait, and reruns the page once a call leaves its `shown` stage."""
    if not any_pending(shown):
        return
    while [call.stage for call in calls] == shown:
        pending = [call for call in calls if not call.future.done()]
        lines = [
            f"{call.question.spec.name}: {call.stage}"
            + (f", {time.monotonic() - call.began_s:.0f} s" if call.began_s else "")
            for call in pending
        ]
        # Any Streamlit call lets a click, such as Cancel, interrupt this loop.
        place.text("\n".join(lines) if named else "The models are listening.")
        wait([call.future for call in pending], 0.2, FIRST_COMPLETED)
    st.rerun()
