"""The practice window for one finding: hear it fixed, do the exercise, and sing it again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from app.jobs.measuring import SungTo
from app.jobs.reviews import Measured, SpanReviews
from app.state.server_run import server_run
from app.state.visit import state
from app.state.voice_range import VoiceRange
from app.widgets import (
    common,
    exercise_panel,
    keep_form,
    retake_panel,
    song_panel,
    take_panel,
)
from app.widgets.messages import reporting, show_message
from coach.audio.take import Take
from coach.issues.finding import Finding
from coach.practice.lessons.pitch_correction import is_mendable, mend
from coach.practice.lessons.weak_phrase import weak_span
from coach.practice.retake.verdict import compare
from coach.schema import N_SLOTS
from coach.wording.cards import heading
from coach.wording.warnings import HEALTH_CAUTIONS


@dataclass
class PracticeWindow:
    issue: str = ""


def open_on(issue: str) -> None:
    take_panel.take_state(PracticeWindow).issue = issue


def show(reviews: SpanReviews, measured: Measured) -> None:
    findings = measured.result.findings[:N_SLOTS]
    issue = take_panel.take_state(PracticeWindow).issue
    if finding := next((each for each in findings if each.issue == issue), None):
        title = f"Practise: {heading(finding)}"
        dialog = st.dialog(title, width="large", on_dismiss=lambda: open_on(""))
        dialog(_window)(reviews, measured, replace(finding, range_midi=state(VoiceRange).midi))


def _window(reviews: SpanReviews, measured: Measured, finding: Finding) -> None:
    analysis = measured.result.performance
    exercise_panel.finding_text("practice_finding", measured, finding)
    with st.container(key="mended"):
        fixed = partial(mend, analysis=analysis, finding=finding)
        if is_mendable(finding) and (both := reviews.with_voice(fixed)):
            st.subheader("Hear it fixed", anchor=False)
            labels = ("As you sang it", "Your voice, tuned by the computer")
            common.side_by_side(zip(labels, both, strict=True))
    with st.container(key="drill"):
        st.subheader("Do the exercise", anchor=False)
        exercise_panel.show("practice_exercise", measured, finding)
        st.caption(HEALTH_CAUTIONS[1])
    st.subheader("Sing it again", anchor=False)
    retake_panel.bring_in(reviews, _bring, weak_span(analysis, finding))
    show_message()
    again = server_run().takes.get(take_panel.current().retake_key)
    if again and take_panel.checked(again):
        _compared(measured, again, finding.issue)


def _forget_retake() -> None:
    server_run().takes.forget(take_panel.current().retake_key)


@reporting()
def _bring(
    load: Callable[[], Take], size_bytes: int, _: str | None, sung_to: SungTo | None = None
) -> None:
    _forget_retake()
    take_panel.current().retake_key = take_panel.add_take(load, size_bytes, sung_to)


def _compared(first: Measured, again: SpanReviews, issue: str) -> None:
    second = song_panel.measured(
        again, retake_panel.song_for(again, first, song_panel.chosen_song())
    )
    retake_panel.changes(compare(first.result, second.result, issue), again)
    with st.container(horizontal=True):
        if st.button("Review the new take in full"):
            take_panel.keep_only_retake()
            st.rerun()
        keep_form.keep_button(again.sound, second, second.result.review, "the new take ")
