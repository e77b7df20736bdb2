"""The Ear test page: plant faults in your own take, and see which of them a model hears."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from app.jobs.reviews import SpanReviews
from app.jobs.work import LONG, Work
from app.state.visit import bound, state
from app.widgets import common, earlier_takes, model_calls, model_picker, take_panel
from benchmark_bridge.ear.ear_test import EarTest, notice
from benchmark_bridge.ear.plants import STRENGTHS, Excerpt
from benchmark_bridge.ear.results import EarResult
from benchmark_bridge.ear.trials import MAX_S, QUICK, cut_excerpt, make_trials
from coach.coaches import Options, make_coach
from coach.coaches.catalogue import ModelSpec
from visualizers import ear
from visualizers.charts import ear_chart

_MEANINGS = (
    ear.HEADLINE,
    "Planted faults that it did not name, or put in another place.",
    "Harmless changes, such as a codec or a room, that changed its first category.",
    "How well its regions cover the faults that it named, from 0 to 1 (IoU).",
)


@dataclass
class EarChoice:
    quick: bool = False


@dataclass
class EarTests:
    """Those of one span."""

    excerpt: Excerpt | None = None
    tests: dict[object, EarTest] = field(default_factory=dict)


def show() -> None:
    st.title("Ear test", anchor=False)
    st.caption(
        "Does a coach listen? We plant one fault at a time in your take, and make harmless "
        f"changes too. A good ear names the first and ignores the second. Up to {MAX_S:g} seconds "
        "are used."
    )
    reviews, spec = take_panel.show(), model_picker.choose_one()
    earlier_takes.offer(reviews)
    with take_panel.results(reviews) as checked:
        if reviews and checked:
            earlier_takes.recover(reviews)
            _test(reviews, spec)
            with st.container(horizontal=True):
                take_panel.take_buttons(reviews)
        elif not reviews:
            st.info(
                "Bring a take. A verse with words and some long notes has room for every fault."
            )


def start_test(test: EarTest, key: str | None) -> Work[EarResult]:
    def run(own: Work[EarResult]) -> EarResult:
        test.stop = own.stop
        return test.run(make_coach(test.spec, key, Options(), own.stop), own.advance)

    return Work(LONG, run)


def _test(reviews: SpanReviews, spec: ModelSpec) -> None:
    kept, heard = state(EarTests, reviews.page_states), reviews.first.result.performance
    if kept.excerpt is None:
        kept.excerpt = reviews.with_voice(lambda take: cut_excerpt(take, heard))
        reviews.page_bytes += kept.excerpt.take.samples.nbytes
    tied = bound(state(EarChoice), "quick")
    quick = st.toggle("Quick: one strength of each fault, not three", **tied)
    if (name := ("ear", spec.model_dump_json(), quick)) not in kept.tests:
        trials = make_trials(kept.excerpt, QUICK if quick else STRENGTHS)
        kept.tests[name] = EarTest(trials, spec)
    ear_test, work = kept.tests[name], reviews.asked.get(name)
    failed = partial(common.failure, "The test could not run.")
    with st.container():
        result = common.wait_for(work, failed, can_cancel=True) if work else None

    with st.container():  # always there, so that a new result takes the last one's place
        if ear_test.left:
            if result:
                st.warning("The test is not finished. What was answered is kept.")
                st.text(ear_test.shortfall)
            st.text(notice(spec, ear_test.trials, kept.excerpt.analysis, len(ear_test.heard)))
            begin = partial(start_test, ear_test)
            start = model_calls.paid_start(reviews.asked, name, spec, ear_test.left, begin)
            label = "Resume the test" if ear_test.heard else "Run the ear test"
            model_calls.start_button(label, [spec], start)
            if result and result.flips:
                st.subheader("So far", anchor=False)
    with st.container():
        if result and result.flips:
            _result(ear_test, result)
        elif result and not ear_test.left:
            st.text("\n".join(["No planted fault could be scored.", *result.warnings]))


def _result(ear_test: EarTest, result: EarResult) -> None:
    figures = ear.summary(result).items()
    for column, (name, value), meaning in zip(
        st.columns(4, border=True), figures, _MEANINGS, strict=True
    ):
        column.metric(name, value)
        column.caption(meaning)
    for warning in result.warnings:
        if warning != ear_test.shortfall:
            st.text(warning)
    chart, table = st.columns(2, gap="large")
    chart.plotly_chart(ear_chart(result), config=common.NO_TOOLBAR)
    table.dataframe(ear.rate_rows(result), hide_index=True, height="content")
    if pairs := {
        f"{each.title}: {each.outcome.partition('.')[0].lower()}": each
        for each in ear.pairs(ear_test, result)
    }:
        pair = pairs[st.selectbox("Listen to a trial", list(pairs))]
        st.text(pair.outcome)
        with st.container(key="trial_sounds"):
            common.side_by_side(pair.sounds())
    report = partial(ear.build_ear_report, ear_test, result)
    common.download("Download the ear test", report, result.take.name, "ear-test.html")
