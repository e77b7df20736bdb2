"""Asking language models: the options, the notice before anything is sent, and the wait."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass
from typing import Any

import streamlit as st

from app.jobs.reviews import Question, SpanReviews
from app.jobs.work import HOSTED_MODELS, Work
from app.state.visit import bound, state, visit
from app.widgets import access, common, take_panel
from app.widgets.messages import reporting
from coach import Review
from coach.coaches import Options
from coach.coaches.catalogue import ModelSpec
from coach.coaches.windows import MAX_WINDOWS, plan_windows
from coach.notation import counted
from coach.reference.song import NO_SONG, Song
from coach.wording.warnings import talk_in


@dataclass
class PromptChoice:
    with_measurements: bool = False


@dataclass
class TakeChoice:
    windows: int = 1  # each is a paid call, so a new take starts from one again
    send_talk: bool = False


def choose_options(specs: list[ModelSpec], reviews: SpanReviews) -> Options:
    with_measurements = st.toggle(
        "Also give the model our measurements",
        **bound(state(PromptChoice), "with_measurements"),
        help="It can then repeat them without hearing anything, so its claims get no marks.",
    )
    heard = reviews.first.result.performance
    needed = [plan_windows(spec, heard).available for spec in specs if spec.abilities.prompted]
    most = min(max(needed, default=1), MAX_WINDOWS)
    choice = take_panel.take_state(TakeChoice)
    windows = min(choice.windows, most)
    if most > 1:
        label = "Windows to send (the take is longer than a model hears, and each window is a call)"
        st.number_input(label, 1, most, **bound(choice, "windows", windows), width=520)
    is_benchmark = bool(take_panel.current().example_id)  # every model must hear the same
    if (has_talk := bool(talk_in(reviews.first.result.review.excluded))) and not is_benchmark:
        about = "For rap, or for singing that the coach took for talk."
        st.toggle("Send the talk too", help=about, **bound(choice, "send_talk"))
    keep_talk = has_talk and (is_benchmark or choice.send_talk)
    return Options(windows, with_measurements, keep_talk=keep_talk)


def paid_start(
    works: dict[object, Work[Any]],
    name: object,
    spec: ModelSpec,
    n_calls: int,
    start: Callable[[str | None], Work[Any]],
) -> Callable[[], None]:
    """A callback that calls `start` with the key. A double click starts, and pays for, one."""
    shown = works.get(name)

    @reporting()
    def begin() -> None:
        if works.get(name) is shown and access.can_start([spec]):
            works[name] = start(access.spend(spec, n_calls))
            visit().works.add(works[name])

    return begin


def start_button(label: str, specs: list[ModelSpec], on_click: Callable[[], object]) -> None:
    def clicked() -> None:
        on_click()

    st.button(
        label, type="primary", on_click=clicked, disabled=not (can := access.can_start(specs))
    )
    if not can:  # a server may have stopped since the picker was drawn
        access.watch(specs)


def _cancel(works: list[Work[Any]]) -> None:
    for work in works:
        work.cancel()


class Calls:
    """A page's calls to the prompted ones among `specs`, as they stood when it was drawn."""

    def __init__(
        self, reviews: SpanReviews, specs: list[ModelSpec], options: Options, song: Song = NO_SONG
    ) -> None:
        self._reviews = reviews
        self._questions = [Question(s, options, song) for s in specs if s.abilities.prompted]
        asked = [each for each in self._questions if each.key in reviews.asked]
        self.made: dict[str, Work[Review]] = {q.spec.id: reviews.asked[q.key] for q in asked}
        self.can_ask_more = any(
            access.can_start([each.spec]) for each in self._questions if each not in asked
        )
        self.pending = [(q.spec, work) for q in asked if not (work := reviews.asked[q.key]).done]
        self._shown = [(work.stage, False) for _, work in self.pending]

    def _in_the_way(self) -> list[Work[Any]]:
        """This visitor's calls for another take or page, behind which these are queued."""
        own = [work for _, work in self.pending]
        lanes = {work.lane for work in own if not work.began_s} - {HOSTED_MODELS}
        others = (work for work in list(visit().works) if not (work.done or work in own))
        return [work for work in others if work.lane in lanes]

    def controls(self, label: str | None, *, named: bool = True) -> None:
        """Cancel while any run. Else says where the audio will go; only this button sends it.

        Unless `named`, those that failed are offered again without saying which they are.
        """
        answered = [name for name, work in self.made.items() if not work.error]
        questions = [each for each in self._questions if each.spec.id not in answered]
        if self.pending:
            st.button("Cancel", on_click=lambda: _cancel([work for _, work in self.pending]))
            if earlier := self._in_the_way():
                st.text("An earlier call of yours, for another take or model, is in the way.")
                st.button("Stop the earlier call", on_click=_cancel, args=(earlier,))
        elif questions and label:
            st.text(f"Take: {self._reviews.first.result.review.take.name}")
            unnamed = [] if named else [q for q in questions if q.spec.id in self.made]
            if unnamed:
                st.text(
                    f"{counted(len(unnamed), 'model').capitalize()} gave no review. Asking again "
                    "sends the take as before, and only to those that failed. To see why they "
                    "did, turn Blind off."
                )
            # One that is not ready holds up no other.
            ready = [each for each in questions if access.can_start([each.spec])] or questions
            starts = [self._offer(question, quietly=question in unnamed) for question in ready]
            if left_out := [q.spec.name for q in questions if q not in (*ready, *unnamed)]:
                st.text(f"Not ready, and left out for now: {', '.join(left_out)}.")
            start_button(label, [q.spec for q in ready], lambda: [each() for each in starts])
        self._place = st.empty()

    def _offer(self, question: Question, *, quietly: bool) -> Callable[[], None]:
        reviews, spec = self._reviews, question.spec
        heard, options = reviews.first.result.performance, question.options
        plan = plan_windows(spec, heard, options.windows, options.keep_talk)
        if not quietly:
            st.text(f"{plan.notice()} Licence: {spec.licence}.")
        n_calls = len(plan.windows)
        return paid_start(
            reviews.asked, question.key, spec, n_calls, lambda key: reviews.ask(question, key)
        )

    def follow(self, *, named: bool = True) -> None:
        """Call last. Shows the wait, and reruns the page once a call moves on."""
        while self.pending:
            if [(work.stage, work.done) for _, work in self.pending] != self._shown:
                st.rerun()
            lines = [
                f"{spec.name}: {work.stage}"
                + (f", {time.monotonic() - work.began_s:.0f} s" if work.began_s else "")
                for spec, work in self.pending
            ]
            # Any Streamlit call lets a click, such as Cancel, interrupt this loop.
            self._place.text("\n".join(lines) if named else "The models are listening.")
            wait([work.future for _, work in self.pending], common.POLL_S, FIRST_COMPLETED)
