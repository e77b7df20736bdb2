"""The Compare page: several models on one take, or several takes of one song."""

import secrets
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from app.calls import Call, Question
from app.studio import Job, Outcome, Visit
from app.views import asking, components, intake, picker, ranking_panel, take_panel
from app.views.state import remembered, studio, visitor
from benchmark_bridge.scorecard import scored_as
from coach import CoachError, Usage
from coach.coaches.catalogue import ModelSpec
from visualizers.comparison import (
    MAX_FILE_MB,
    MIN_MODELS,
    Comparison,
    Entry,
    build_comparison_view,
    open_comparison,
)
from visualizers.playback import to_mp3


def show() -> None:
    st.title("Compare", anchor=False)
    choice = remembered("comparing", visitor().comparing)
    if (
        st.segmented_control(
            "Compare", ["Models", "Takes"], required=True, label_visibility="collapsed", **choice
        )
        == "Takes"
    ):
        ranking_panel.show()
        return
    st.caption("One take and one span, reviewed by several models side by side.")
    me, visit = visitor(), take_panel.bring_take()
    specs = picker.choose_several()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.session_state.blind = me.blind
        st.toggle(
            "Blind: hide the names until I pick the most useful review",
            key="blind",
            on_change=_blind_changed,
        )
        with st.popover("Open a saved comparison"):
            intake.uploader("Saved comparison", _open, max_upload_size=MAX_FILE_MB)
    body = take_panel.body_for(visit)
    if me.saved:
        comparison, mp3 = me.saved
        with body():
            _draw(f"saved {me.uploads}", comparison, mp3, comparison.tracks.start_s)
            st.button("Close the saved comparison", on_click=_close)
    elif visit is None or len(specs) < MIN_MODELS:
        body().info("Bring a take and choose two to four models, or open a saved comparison.")
    else:
        job = take_panel.checked(visit)
        with body():
            _live(visit, job, specs)


def _live(visit: Visit, job: Job, specs: list[ModelSpec]) -> None:
    if job.outcome is None:
        with st.container(horizontal=True):
            take_panel.take_buttons(visit)
        return
    asked = [spec for spec in specs if spec.backend != "acoustic"]
    with st.container(border=True):
        settings = asking.options(asked, job.outcome.analysis)
        questions = {spec.id: Question(spec, *settings) for spec in asked}
        calls = {name: job.calls[q.id] for name, q in questions.items() if q.id in job.calls}
        stages = [call.stage for call in calls.values()]
        started = len(calls) == len(questions)
        identity = " ".join([job.id, *(spec.id for spec in specs), *(c.id for c in calls.values())])
        hidden = visitor().blind and identity not in visitor().picks
        open_questions = [
            q for name, q in questions.items() if name not in calls or calls[name].error
        ]
        if asking.any_pending(stages):
            asking.cancel_button(list(calls.values()))
        elif open_questions and not (started and hidden):
            asking.offer(
                visit, job, open_questions, "Ask the failed ones again" if started else "Compare"
            )
        waiting = st.empty()

    if started:
        entries = [_entry(spec, job.outcome, calls.get(spec.id)) for spec in specs]
        comparison = Comparison(
            take=job.outcome.review.take, tracks=job.outcome.tracks, entries=entries
        )
        _draw(identity, comparison, visit.flac, 0.0)
    with st.container(horizontal=True):
        if started and not hidden and not asking.any_pending(stages):
            _save_button(visit, comparison)
        take_panel.take_buttons(visit)
    asking.follow(list(calls.values()), stages, waiting, named=not hidden)


def _entry(spec: ModelSpec, outcome: Outcome, call: Call | None) -> Entry:
    if call is None:
        usage = Usage(elapsed_s=round(outcome.elapsed_s, 2), cost_usd=0.0)
        review = outcome.review.model_copy(update={"usage": usage})
        return Entry(name=spec.name, review=review, scored_as=scored_as(spec))
    return Entry(
        name=spec.name,
        scored_as=scored_as(spec),
        review=call.review,
        error=call.error,
        raw_replies=list(call.raw_replies),
        stage=call.stage,
    )


def _draw(identity: str, comparison: Comparison, sound: bytes, offset_s: float) -> None:
    me = visitor()
    shuffle = f"{me.shuffle} {identity}" if me.blind else None
    picked = me.picks.get(identity) if me.blind else None
    view = build_comparison_view(comparison, shuffle, picked)

    def chosen(event: dict[str, Any]) -> None:
        if "pick" in event:
            me.picks[identity] = int(event["pick"])
        else:
            take_panel.span_dragged(event["span"])

    components.comparison(view, sound, offset_s, chosen)


def _save_button(visit: Visit, comparison: Comparison) -> None:
    shared, span = studio(), visitor().span
    st.download_button(
        "Save this comparison",
        lambda: comparison.save(shared.with_take(visit, span, to_mp3)),
        f"{take_panel.file_stem(comparison.take.name)}-comparison.json",
        "application/json",
        help="One file with the sound and every review. It opens here with no network or key.",
        on_click="ignore",
        type="primary",
    )


def _blind_changed() -> None:
    me = visitor()
    me.blind, me.shuffle, me.picks = st.session_state.blind, secrets.token_hex(), {}


def _open(file: UploadedFile) -> None:
    try:
        visitor().saved = open_comparison(file.getvalue())
    except CoachError as error:
        visitor().message = str(error)


def _close() -> None:
    visitor().saved = None
