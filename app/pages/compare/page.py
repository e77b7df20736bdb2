"""The Compare page: several models on one take, or several takes of one song."""

import secrets
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from app.jobs.reviews import Measured, SpanReviews
from app.jobs.work import Work
from app.pages.compare import ranking_panel, references
from app.state.page import widget_value
from app.state.visit import bound, state
from app.widgets import (
    common,
    components,
    earlier_takes,
    file_reading,
    intake,
    model_calls,
    model_picker,
    take_panel,
)
from app.widgets.take_panel import take_state
from benchmark_bridge.lineup import Contender
from benchmark_bridge.scorecard import scored_as
from coach import Review, Usage
from coach.audio.silencing import silenced
from coach.coaches.catalogue import ModelSpec
from coach.notation import number
from coach.wording.warnings import talk_in
from visualizers.comparison import (
    MAX_FILE_MB,
    MAX_MODELS,
    MIN_MODELS,
    Comparison,
    Entry,
    build_comparison_view,
    in_columns,
    is_blind,
    open_comparison,
)
from visualizers.playback import to_mp3


@dataclass
class CompareState:
    comparing: str = "Models"
    blind: bool = False
    shuffle: str = ""
    picks: dict[object, str] = field(default_factory=dict)  # a name, by what was compared
    shown: object = None  # which of those is on screen

    @property
    def seed(self) -> str | None:
        return f"{self.shuffle} {self.shown}" if self.blind else None


@dataclass
class OpenedFile:
    saved: tuple[Comparison, bytes] | None = None
    id: str = ""


def show() -> None:
    st.title("Compare", anchor=False)
    page = state(CompareState)
    tied = bound(page, "comparing")
    tied.update(required=True, label_visibility="collapsed")
    if st.segmented_control("Compare", ["Models", "Takes"], **tied) == "Takes":
        ranking_panel.show()
        return
    st.caption("One take and one span, reviewed by several models side by side.")
    reviews, choice = take_panel.show(), state(model_picker.ModelChoice)
    specs = model_picker.choose_several(f"Two to {number(MAX_MODELS)} models", choice, "compared")
    fixed = references.choose(len(specs))
    with st.container(horizontal=True, vertical_alignment="center"):
        tied = bound(page, "blind")
        tied.update(on_change=_blind_changed)
        st.toggle(
            "Blind: hide the names and measurements until I pick the most useful review",
            wrap=True,
            **tied,
        )
        with st.popover("Open a saved comparison"):
            intake.uploader("saved", "Saved comparison", _open, max_upload_size=MAX_FILE_MB)
        earlier_takes.offer(reviews)
    file_reading.finish("comparison")
    opened = take_state(OpenedFile)
    if (saved := opened.saved) or len(specs) + len(fixed) < MIN_MODELS:
        reviews = None
    with take_panel.results(reviews) as checked:
        if saved:
            page.shown = opened.id
            _draw(*saved, saved[0].tracks.start_s)
            st.button("Close the saved comparison", on_click=setattr, args=(opened, "saved", None))
        elif not reviews:
            st.info("Bring a take and choose two to four models, or open a saved comparison.")
        elif checked:
            earlier_takes.recover(reviews)
            _live(reviews, checked, specs, fixed)


def _live(
    reviews: SpanReviews, measured: Measured, specs: list[ModelSpec], fixed: list[Contender]
) -> None:
    page, take = state(CompareState), measured.result.review.take
    with st.container(border=True):
        options = model_calls.choose_options(specs, reviews)
        calls = model_calls.Calls(reviews, specs, options)
        heard = [spec for spec in specs if spec.id in calls.made or not spec.abilities.prompted]
        specs = heard if len(heard) + len(fixed) >= MIN_MODELS else specs
        page.shown = (
            reviews.plain.id,
            options,
            *sorted(spec.id for spec in specs),
            *(each.name for each in fixed),
        )
        picked = page.picks.get(page.shown)
        entries = [_entry(spec, measured, calls.made.get(spec.id)) for spec in specs]
        entries += [references.entry(each, take) for each in fixed]
        comparison = Comparison(take=take, tracks=measured.tracks, entries=entries)
        hidden = is_blind(comparison, page.seed, picked)
        failed = any(call.error for call in calls.made.values())
        label = "Ask the failed ones again" if failed and not calls.can_ask_more else "Compare"
        calls.controls(label, named=not hidden)
    if is_drawn := bool(calls.made) or not calls.can_ask_more:
        _draw(comparison, reviews.sound.flac, 0.0)
    with st.container(horizontal=True):
        if is_drawn and not hidden and not calls.pending:
            is_benchmark = bool(take_panel.current().example_id)
            talk = [] if is_benchmark else talk_in(measured.result.review.excluded)
            mp3 = partial(reviews.with_samples, lambda whole: to_mp3(silenced(whole, talk)))
            common.download(
                "Save this comparison",
                lambda: comparison.with_pick(picked).save(mp3()),
                take.name,
                "comparison.json",
                help="One file with the sound and every review. It opens with no network or key."
                + " Talk in the take is silenced." * bool(talk),
                type="primary",
            )
        take_panel.take_buttons(reviews)
    calls.follow(named=not hidden)


def _entry(spec: ModelSpec, measured: Measured, call: Work[Review] | None) -> Entry:
    entry = partial(Entry, name=spec.name, scored_as=scored_as(spec))
    if call is None and spec.abilities.prompted:
        return entry(error="It has not been asked yet.")
    if call is None:
        usage = Usage(elapsed_s=round(measured.elapsed_s, 2), cost_usd=0.0)
        return entry(review=measured.result.review.model_copy(update={"usage": usage}))
    stage, raw = "Finished" if call.done else call.stage, list(call.raw_replies)
    return entry(review=call.result, error=call.error, raw_replies=raw, stage=stage)


def _draw(comparison: Comparison, sound: bytes, offset_s: float) -> None:
    page = state(CompareState)
    shown, names = page.shown, [entry.name for entry in in_columns(comparison, page.seed)]
    view = build_comparison_view(comparison, page.seed, page.picks.get(shown))

    def chosen(event: dict[str, Any]) -> None:
        if "pick" in event:
            page.picks.setdefault(shown, names[int(event["pick"])])
        else:
            take_panel.span_dragged(event["span"])

    components.timeline(view, sound, chosen, offset_s)


def _blind_changed() -> None:
    """Turning it on starts a new round on what is shown. Turning it off keeps the pick."""
    page = state(CompareState)
    page.blind = widget_value("blind", False)
    if page.blind:
        page.shuffle = secrets.token_hex()
        page.picks.pop(page.shown, None)


def _open(data: bytes, _: str) -> None:
    opened = take_state(OpenedFile)

    def use(saved: tuple[Comparison, bytes]) -> None:
        opened.saved, opened.id = saved, secrets.token_hex()

    file_reading.start("comparison", partial(open_comparison, data), len(data), use)
