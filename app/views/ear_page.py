"""The Ear test page: plant faults in your own take, and see which of them a model hears."""

import streamlit as st

from app.studio import Job, Visit
from app.tasks import Task
from app.views import access, asking, picker, take_panel
from app.views.state import remembered, studio, visitor
from benchmark_bridge.ear.ear_test import EarTest, notice
from benchmark_bridge.ear.plants import STRENGTHS, Excerpt
from benchmark_bridge.ear.results import EarResult
from benchmark_bridge.ear.trials import MAX_S, cut_excerpt, make_trials
from coach import CoachError
from coach.coaches import coach_for
from coach.coaches.catalogue import ModelSpec
from visualizers import ear
from visualizers.charts import ear_chart
from visualizers.playback import to_flac

_MEANINGS = (
    ear.HEADLINE,
    "Planted faults that it did not name, or put in another place.",
    "Harmless changes, such as a codec or a room, that changed its first category.",
    "How well its regions cover the faults that it named, from 0 to 1 (IoU).",
)


def show() -> None:
    st.title("Ear test", anchor=False)
    st.caption(
        "Does a coach listen? We plant one fault at a time in your take, and make harmless "
        f"changes too. A good ear names the first and ignores the second. Up to {MAX_S:g} seconds "
        "are used."
    )
    visit, spec = take_panel.bring_take(), picker.choose_one()
    body = take_panel.body_for(visit)
    if visit is None:
        body().info(
            "Bring a take. A verse with words and some long notes has room for every fault."
        )
        return
    job = take_panel.checked(visit)
    with body():
        if job.outcome:
            _test(visit, job, spec)
        with st.container(horizontal=True):
            take_panel.take_buttons(visit)


def _test(visit: Visit, job: Job, spec: ModelSpec) -> None:
    assert job.outcome
    me, analysis = visitor(), job.outcome.analysis
    if job.excerpt is None:
        job.excerpt = studio().with_take(
            visit, job.span, lambda take: Excerpt(*cut_excerpt(take, analysis))
        )
    st.toggle("Quick: one strength of each fault, not three", **remembered("quick", me.quick))
    name = ("ear", spec.model_dump_json(), me.quick)
    if name not in job.ear_tests:
        job.ear_tests[name] = EarTest(
            make_trials(job.excerpt, STRENGTHS[1:2] if me.quick else STRENGTHS), spec
        )
    ear_test, task = job.ear_tests[name], job.tasks.get(name)
    if task and not task.future.done():
        asking.wait_for(task)
    if task and task.error:
        st.error("The test could not run.")
        st.text(task.error)
    if remaining := len(ear_test.trials.versions) - len(ear_test.heard):
        st.text(notice(spec, ear_test.trials, job.excerpt.analysis))

        def start() -> None:
            if name in job.tasks and not job.tasks[name].future.done():
                return  # a double click must not pay twice
            try:
                key = access.spend(spec, remaining)
            except CoachError as error:
                me.message = str(error)
                return
            new: Task[EarResult] = Task()
            ear_test.stop = new.stop
            job.tasks[name] = new.start(
                lambda own: ear_test.run(coach_for(spec, key, own.stop), own.advance)
            )

        state = access.readiness(spec)
        label = f"Make the remaining {remaining} calls" if ear_test.heard else "Run the ear test"
        st.button(
            label, type="primary", on_click=start, disabled=not (state.ready or state.downloads)
        )
    if task and task.result:
        _result(ear_test, task.result)


def _result(ear_test: EarTest, result: EarResult) -> None:
    figures = ear.summary(result).items()
    for column, (name, value), meaning in zip(
        st.columns(4, border=True), figures, _MEANINGS, strict=True
    ):
        column.metric(name, value)
        column.caption(meaning)
    for warning in result.warnings:
        st.text(warning)
    if result.flips:
        chart, table = st.columns(2, gap="large")
        chart.plotly_chart(ear_chart(result), config={"displayModeBar": False})
        table.dataframe(ear.rate_rows(result), hide_index=True, height="content")
    if pairs := {
        f"{each.title}: {each.outcome.partition('.')[0].lower()}": each
        for each in ear.pairs(ear_test, result)
    }:
        pair = pairs[st.selectbox("Listen to a trial", list(pairs))]
        st.text(pair.outcome)
        with st.container(key="trial_sounds"):
            for column, (label, take) in zip(st.columns(2), pair.sounds(), strict=True):
                column.caption(label.capitalize())
                column.audio(to_flac(take), format="audio/flac")
    st.download_button(
        "Download the ear test",
        lambda: ear.build_ear_report(ear_test, result),
        f"{take_panel.file_stem(result.take.name)}-ear-test.html",
        "text/html",
        on_click="ignore",
    )
