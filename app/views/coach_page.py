"""The Coach page: a take goes in, and one model's review comes out."""

from dataclasses import replace
from typing import Any

import streamlit as st

from app.calls import Call, Question
from app.studio import Job, Outcome, Visit
from app.views import (
    asking,
    benchmark_data,
    components,
    journal_page,
    picker,
    practice,
    song_panel,
    take_panel,
)
from app.views.state import studio, visitor
from benchmark_bridge.scorecard import scored_as
from coach import Review
from coach.coaches.catalogue import ModelSpec
from coach.taxonomy import CATEGORY_OF
from visualizers.experts import with_similar
from visualizers.report import build_report
from visualizers.view import View, build_view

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
    st.title("Vocal Coach", anchor=False)
    st.caption(
        "Sing, and get five things to work on, each with a moment you can hear and an exercise. "
        "Your take is saved only if you keep it in your journal, and is sent on only if you ask a "
        "hosted model."
    )
    visit = take_panel.bring_take()
    spec = picker.choose_one()
    song_panel.show()
    body = take_panel.body_for(visit)
    if visit is None:
        with body():
            _introduction()
        return
    job = take_panel.checked(visit)
    with body():
        _result(visit, job, spec)


def _result(visit: Visit, job: Job, spec: ModelSpec) -> None:
    outcome, calls, stages = job.outcome and song_panel.guided(visit, job), [], []
    review = outcome.review if outcome else None
    with st.container(border=bool(outcome) and spec.backend != "acoustic"):
        if outcome and spec.backend != "acoustic":
            question = Question(spec, *asking.options([spec], outcome.analysis))
            call, review = job.calls.get(question.id), None
            if call:
                calls, stages = [call], [call.stage]
                review = call.review and _with_guide(call.review, outcome)
            _ask(visit, job, question, call)
        waiting = st.empty()
    library = benchmark_data.library()
    if outcome and review:
        view = build_view(outcome.tracks, review, scored_as(spec))
        shown = _with_actions(view, outcome.review, is_ours=spec.backend == "acoustic")
        if library and library.recordings:
            shown = with_similar(shown, benchmark_data.search(library), visitor().example_id)
        components.review(job.id, shown, visit.flac, _chosen)
    with st.container(horizontal=True):
        if outcome and review:
            _downloads(visit, view, review)
            journal_page.keep_button(visit, replace(outcome, review=review))
        take_panel.take_buttons(visit)
    with st.container():
        if outcome and review and library and not library.recordings:
            st.caption(
                "With the benchmark, each diagnosis also shows what trainers told other singers."
            )
            benchmark_data.offer_download()
    if outcome and visitor().practising:
        practice.show(visit, job, outcome)
    asking.follow(calls, stages, waiting)


def _with_guide(review: Review, outcome: Outcome) -> Review:
    """The notes and words are our measurement, whoever wrote the review."""
    own, warnings = outcome.review, [*outcome.analysis.remarks, *review.warnings]
    return review.model_copy(
        update={"melody": own.melody, "words": own.words, "warnings": warnings}
    )


def _with_actions(view: View, own: Review, *, is_ours: bool) -> View:
    """Practice rests on our measurement, so another model's card needs a finding of ours."""

    def actions(card: View) -> dict[str, str]:
        measured = any(each.issue == card["issue"] for each in own.diagnoses)
        is_fault = is_ours and card["severity"] != "polish"
        return ({"practise": "Practise this"} if measured else {}) | (
            {"on_purpose": "It was on purpose"} if is_fault else {}
        )

    return view | {"cards": [card | {"actions": actions(card)} for card in view["cards"]]}


def _ask(visit: Visit, job: Job, question: Question, call: Call | None) -> None:
    if call and call.error:
        st.error("The model gave no review.")
        st.text(call.error)
        for reply in call.raw_replies:
            with st.expander("Raw reply"):
                st.code(reply, language=None, wrap_lines=True)
    if call is None or call.error:
        asking.offer(visit, job, [question], "Ask again" if call else "Ask this model")
    elif call.review is None:
        asking.cancel_button([call])


def _chosen(event: dict[str, Any]) -> None:
    me = visitor()
    if "span" in event:
        take_panel.span_dragged(event["span"])
    elif event.get("practise") in CATEGORY_OF:
        me.practising = event["practise"]
    elif event.get("on_purpose") in CATEGORY_OF:
        me.on_purpose = [*dict.fromkeys([*me.on_purpose, event["on_purpose"]])]


def _introduction() -> None:
    for column, (title, text) in zip(st.columns(len(_STEPS)), _STEPS, strict=True):
        column.subheader(title, anchor=False)
        column.write(text)


def _downloads(visit: Visit, view: View, review: Review) -> None:
    stem, shared, span = take_panel.file_stem(review.take.name), studio(), visitor().span
    st.download_button(
        "Download report",
        lambda: shared.with_take(visit, span, lambda take: build_report(take, view)),
        f"{stem}-review.html",
        "text/html",
        help="One file with the review and its sound, to send to a teacher.",
        on_click="ignore",
        type="primary",
    )
    st.download_button(
        "Download JSON",
        review.model_dump_json(indent=2),
        f"{stem}-review.json",
        "application/json",
        on_click="ignore",
    )
