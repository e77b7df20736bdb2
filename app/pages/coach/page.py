"""The Coach page: a take goes in, and one model's review comes out."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from app.jobs.reviews import SpanReviews
from app.pages.coach import line_sounds, practice, song_card
from app.state.visit import bound
from app.widgets import (
    benchmark_data,
    common,
    components,
    earlier_takes,
    in_view,
    keep_form,
    model_calls,
    model_picker,
    music_panel,
    song_memory,
    song_panel,
    take_panel,
    waiting_takes,
)
from benchmark_bridge.scorecard import scored_as
from coach import Review
from coach.coaches import Options
from coach.coaches.catalogue import ModelSpec
from coach.issues import ISSUES
from coach.wording.warnings import talk_in
from visualizers.experts import with_similar
from visualizers.playback import other_mix
from visualizers.report import build_report
from visualizers.view import View, build_view

_STEPS = {
    "1. Sing": "A verse of any song, as high or low as suits you. Sing alone, or to music, "
    "which is best heard through headphones.",
    "2. Listen": "The coach checks your notes, timing, words, breath and tone, and plays you "
    "the very moments that it means.",
    "3. Practise": "Each point comes with a short exercise on your own notes, and a way to tell "
    "that it worked. Then sing it again.",
}


@dataclass
class _ReportChoice:
    report_talk: bool = False


def show() -> None:
    st.title("Vocal Coach", anchor=False)
    st.caption(
        "Sing, and learn what to work on first. A take, which is one recording of you, is saved "
        "only if you keep it, and is sent on only if you choose an online model."
    )
    song_card.finish_adding()
    song_memory.picker()
    waiting_takes.offer()
    with st.container():
        reviews = _bringing()
    with st.expander("Ask an AI model instead", key="model_panel"):
        spec = model_picker.choose_one()
        earlier_takes.offer(reviews)
    with take_panel.results(reviews) as checked:
        if reviews and checked:
            if spec.abilities.prompted:
                earlier_takes.recover(reviews)
            _result(reviews, spec)
        elif not (reviews or song_memory.added_song()):
            for column, (title, text) in zip(st.columns(len(_STEPS)), _STEPS.items(), strict=True):
                column.subheader(title, anchor=False)
                column.write(text)


def _bringing() -> SpanReviews | None:
    """The ways to sing or bring a take, and what it is sung to."""
    playing = music_panel.ready()
    if added := song_memory.added_song():
        song_card.show(*added, playing)
        music_place = st.container()
        song_card.uploader(added[1])
        reviews = take_panel.brought()
        song_panel.show()
    else:
        song_card.offer()
        reviews = take_panel.show(playing)
        song_panel.show()
        music_place = st.container()
    with music_place:  # last, since it waits for the music
        music_panel.show(playing, reviews)
    return reviews


def _result(reviews: SpanReviews, spec: ModelSpec) -> None:
    measured, prompted = song_panel.measured(reviews), spec.abilities.prompted
    with st.container(border=prompted):
        options = model_calls.choose_options([spec], reviews) if prompted else Options()
        calls = model_calls.Calls(reviews, [spec], options, song_panel.chosen_song())
        if (call := calls.made.get(spec.id)) and call.error:
            with in_view.noticed(call.id):
                common.failure("The model gave no review.", call.error)
            for reply in call.raw_replies:
                st.expander("Raw reply").code(reply, language=None, wrap_lines=True)
        calls.controls("Ask again" if call else "Ask this model")
    review = (call.result if call else None) if prompted else measured.result.review
    library = benchmark_data.library()
    if review:
        # A language model marks no lines, so ours serve.
        lined = review.model_copy(update={"phrases": measured.result.review.phrases})
        view = build_view(measured.tracks, lined, scored_as(spec))
        shown = _with_actions(view, measured.result.review, is_ours=spec.abilities.measures)
        if library and library.recordings:
            example_id = take_panel.current().example_id
            shown = with_similar(shown, benchmark_data.search(library), example_id)
        components.timeline(
            shown,
            reviews.sound.flac,
            partial(_chosen, reviews),
            identity=reviews.plain.id,
            other=reviews.first.other,
            clips=line_sounds.clips(reviews, measured),
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        take_panel.take_buttons(reviews)
        if review and talk_in(review.excluded):
            about = "The report has silence in its place, unless you turn this on."
            tied = bound(take_panel.take_state(_ReportChoice), "report_talk")
            st.toggle("Keep the talk in the report", help=about, **tied)
    with st.container():
        if review:
            _for_researchers(review, lacks_benchmark=bool(library and not library.recordings))
    with st.container(horizontal=True, horizontal_alignment="center", key="keeping"):
        if review:
            keep_form.keep_button(reviews.sound, measured, review)
            _report(reviews, view, review)
    practice.show(reviews, measured)
    calls.follow()


def _with_actions(view: View, own: Review, *, is_ours: bool) -> View:
    """Practice rests on our measurement, so another model's card needs a finding of ours."""

    def actions(card: View) -> dict[str, str]:
        measured = any(each.issue == card["issue"] for each in own.diagnoses)
        is_fault = is_ours and card["severity"] != "polish"
        return ({"practise": "Practise this"} if measured else {}) | (
            {"on_purpose": "It was on purpose"} if is_fault else {}
        )

    return view | {"cards": [card | {"actions": actions(card)} for card in view["cards"]]}


def _chosen(reviews: SpanReviews, event: dict[str, Any]) -> None:
    if "line" in event:
        line_sounds.ask(reviews, event["line"])
    elif "span" in event:
        take_panel.span_dragged(event["span"])
    elif event.get("practise") in ISSUES:
        practice.open_on(event["practise"])
    elif event.get("on_purpose") in ISSUES:
        song_panel.set_on_purpose(event["on_purpose"], not event.get("is_undone"))


def _report(reviews: SpanReviews, view: View, review: Review) -> None:
    name, about = review.take.name, "One file with the review and its sound, to send to a teacher."
    heard = reviews.first.result.performance
    build = partial(build_report, keep_talk=take_panel.take_state(_ReportChoice).report_talk)
    report = partial(reviews.with_samples, lambda take: build(take, view, other_mix(take, heard)))
    common.download("Download report", report, name, "review.html", help=about)


def _for_researchers(review: Review, *, lacks_benchmark: bool) -> None:
    with st.expander("For researchers", key="research_panel"):
        text = review.model_dump_json(indent=2)
        common.download("Download JSON", text, review.take.name, "review.json")
        if lacks_benchmark:
            st.caption(
                "With the benchmark, each diagnosis also shows what trainers told other singers."
            )
            benchmark_data.offer_download()
