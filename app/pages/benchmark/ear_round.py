"""One round of the ear test, for a room: two sounds, of which one has a planted fault."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from app.jobs.measuring import OtherSound
from app.jobs.reviews import SpanReviews
from app.jobs.work import LONG, Work
from app.pages.benchmark.ear_page import start_test
from app.state.visit import state
from app.widgets import common, components, model_calls, model_picker
from benchmark_bridge.ear.ear_test import EarTest, notice
from benchmark_bridge.ear.one_fault import FAULTS, one_fault
from benchmark_bridge.ear.plants import Excerpt
from benchmark_bridge.ear.results import EarResult
from benchmark_bridge.ear.trials import Trials, cut_excerpt
from benchmark_bridge.lineup import no_audio
from benchmark_bridge.scorecard import published_misses
from coach.coaches.catalogue import DEFAULT_MODEL, ModelSpec, find_model
from visualizers.playback import to_flac
from visualizers.takeaways import CANNOT_TELL, HEARD, MISSED, NO_ANSWER, of_answer, of_question
from visualizers.view import View


@dataclass(frozen=True)
class _Round:
    excerpt: Excerpt
    trials: Trials
    sounds: list[bytes]
    changed: int
    length_s: float
    tests: dict[str, EarTest] = field(default_factory=dict)


@dataclass
class _Rounds:
    number: int = 0
    current: Work[_Round] | None = None
    ours: Work[EarResult] | None = None
    others: dict[object, ModelSpec] = field(default_factory=dict)


def _make(reviews: SpanReviews, number: int) -> _Round:
    result = reviews.first.result
    excerpt = reviews.with_voice(lambda take: cut_excerpt(take, result.performance))
    trials, span_s = one_fault(excerpt, result.review, number)
    flip, changed = trials.flips[0], secrets.randbelow(2)
    versions = (flip.control, flip.planted) if changed else (flip.planted, flip.control)
    sounds = [to_flac(each.make().span(*span_s)) for each in versions]
    return _Round(excerpt, trials, sounds, changed, span_s[1] - span_s[0])


def prepare(reviews: SpanReviews) -> Work[_Round]:
    """Called early, so that the room need not wait."""
    kept = state(_Rounds, reviews.page_states)
    if kept.current is None or kept.current.cancelled:
        kept.current = Work(LONG, lambda _: _make(reviews, kept.number))
    return kept.current


def _test(played: _Round, spec: ModelSpec) -> EarTest:
    return played.tests.setdefault(spec.model_dump_json(), EarTest(played.trials, spec))


def _outcome(name: str, work: Work[EarResult]) -> View:
    result = common.wait_for(work, lambda _: None, can_cancel=True)
    flip = next(iter(result.flips), None) if result else None
    if not flip or flip.error:
        cause = flip.error if flip else result.warnings[0] if result else work.error
        outcome, detail = NO_ANSWER, cause
    elif not flip.hit:
        outcome, detail = MISSED, "It did not name that fault at that place."
    elif flip.control_hit:
        outcome, detail = CANNOT_TELL, "It names that fault in both."
    else:
        outcome, detail = HEARD, f"“{flip.said}”"
    return {"name": name, "outcome": outcome, "detail": detail, "right": outcome == HEARD}


def _ask_another(reviews: SpanReviews, played: _Round) -> None:
    kept, spec = state(_Rounds, reviews.page_states), model_picker.choose_one()
    name = ("round", kept.number, spec.model_dump_json())
    if not spec.abilities.prompted:
        return
    kept.others[name], test = spec, _test(played, spec)
    if left := test.left:
        st.text(notice(spec, played.trials, played.excerpt.analysis, len(test.heard)))
        start = model_calls.paid_start(reviews.asked, name, spec, left, partial(start_test, test))
        model_calls.start_button("Ask this model", [spec], start)


def show(
    reviews: SpanReviews, *, answered: bool, again: Callable[[], None], say: Callable[[str], None]
) -> None:
    """`again` takes the page back to the question, and `say` is given what the round shows."""
    kept, ours = state(_Rounds, reviews.page_states), find_model(DEFAULT_MODEL)
    waiting, place = st.container(key="waiting"), st.container()
    with waiting:
        if not (played := common.wait_for(prepare(reviews))):
            return
        if kept.ours is None or kept.ours.stop.is_set():
            kept.ours = start_test(_test(played, ours), None)
        works = [(spec.name, reviews.asked.get(name)) for name, spec in kept.others.items()]
        heard = [(ours.name, kept.ours), *works] if answered else []
        rows = [_outcome(name, work) for name, work in heard if work]
    take, fault = played.trials.take, FAULTS[played.trials.flips[0].issue]
    deaf = {"outcome": CANNOT_TELL, "detail": "It gives one answer to everything."}
    say(of_answer(rows) if answered else of_question(played.length_s))
    if len(rows) == 1:
        unasked = {"outcome": "Not asked here.", "detail": published_misses(), "right": False}
        rows.append({"name": "Language models", **unasked})
    answer = {
        "index": played.changed,
        "text": f"In {'AB'[played.changed]}, {fault}.",
        "rows": [*rows, {"name": no_audio().name, "right": False, **deaf}],
    }
    view = {
        "kind": "round",
        "length_s": played.length_s,
        "question": "We put a fault into one of them. Hands up: A or B?",
        "answer": answer if answered else None,
        "about": f"{take.name}. Both went through the same processing. A model hears "
        f"{take.end_s - take.start_s:.0f} seconds of each, apart, and is not told what to listen "
        "for. One round proves little: the Ear test page runs dozens.",
    }
    with place:
        components.timeline(view, played.sounds[0], other=OtherSound(played.sounds[1], 0.0, False))

    def another() -> None:
        if reviews.page_states[_Rounds] is kept:
            reviews.page_states[_Rounds] = _Rounds(kept.number + 1)
            again()

    if answered:
        with st.container(horizontal=True):
            st.button("Another round", on_click=another)
            with st.popover("Ask a language model"):
                _ask_another(reviews, played)
