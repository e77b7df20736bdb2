"""The Experts page: a benchmark recording, and models' claims against its trainers'."""

from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from app.jobs.reviews import Measured, SpanReviews
from app.jobs.work import HOSTED_MODELS, Work
from app.pages.benchmark import story
from app.state.visit import bound, state
from app.widgets import (
    access,
    benchmark_data,
    common,
    components,
    in_view,
    model_calls,
    model_picker,
    take_panel,
)
from app.widgets.messages import show_message
from benchmark_bridge.claimset import ClaimSet
from benchmark_bridge.judges import OFFICIAL_MODEL, OFFLINE
from benchmark_bridge.judges.language import LanguageJudge, find_judge
from benchmark_bridge.library import Library, open_library
from benchmark_bridge.lineup import Contender, from_model
from benchmark_bridge.records import Judgement, Recording
from benchmark_bridge.scorecard import scored_as
from coach import CoachError
from coach.coaches import Options
from coach.coaches.catalogue import DEFAULT_MODEL, ModelSpec
from visualizers.experts import quoted

_N_FOUND = 8  # heuristic: fits a popover
_CALLS_TO_JUDGE = 2  # one for the diagnoses, one for the corrections


@dataclass
class ExpertsState:
    challengers: list[str] = field(default_factory=lambda: [DEFAULT_MODEL])
    judge: str = ""
    verdicts: dict[object, Work[Judgement]] = field(default_factory=dict)


def show() -> None:
    top = st.container(horizontal=True, vertical_alignment="center", key="one_screen")
    top.title("Experts", anchor=False, width="content")
    try:
        library = open_library()
    except CoachError as error:
        st.text(str(error))
        benchmark_data.settings_form()
        return
    with top:
        recording = story.choose(library.recordings.values() or story.PLANTED)
        if library.recordings:
            with st.popover("Search all claims"):
                _search(library)
        benchmark_data.settings_form()
    with st.container(key="waiting"):
        show_message()
        heard = story.sound(library, recording)
        measured = take_panel.checked(heard) if heard else None
    table, lacking = st.container(), st.container()
    calls, asked = None, list[Contender]()
    if heard and measured:
        with st.expander("Run models on this recording"):
            calls, asked = _models(recording, heard, measured)
    with table:
        view = story.board(library, recording, measured, asked)
        components.timeline(view, heard.sound.flac if heard and measured else b"")
    with lacking:
        _offer(library)
    if calls:
        calls.follow()


def _offer(library: Library) -> None:
    if not library.recordings:
        story.offer_trainers()
    elif not (library.release and library.demo):
        lacking = (
            "the four demo recordings with published replies"
            if library.release
            else "the annotations of the other recordings"
        )
        st.caption(f"Not on this machine: {lacking}.")
        benchmark_data.offer_download()


def _search(library: Library) -> None:
    hint = "runs out of breath"
    if query := st.text_input("What a trainer might say", placeholder=hint, max_chars=300):
        found = benchmark_data.search(library).closest(query, _N_FOUND)
        for claim in found:
            shown = quoted(claim, library.recordings[claim.recording_id])
            st.text(f"“{claim.text}”\n{claim.kind.title()}, by {shown['by']}, on {shown['about']}")
        if not found:
            st.caption("No claim is close to that.")


def _models(
    recording: Recording, heard: SpanReviews, measured: Measured
) -> tuple[model_calls.Calls, list[Contender]]:
    judge = _choose_judge()
    specs = model_picker.choose_several(
        "Models", state(ExpertsState), "challengers", also=[judge] if judge else []
    )
    calls, asked = model_calls.Calls(heard, specs, Options(keep_talk=True)), []
    for spec in specs:
        if spec.abilities.measures:
            asked.append(story.built_in(measured))
        elif (call := calls.made.get(spec.id)) and call.result:
            asked.append(from_model(spec.name, call.result, scored_as(spec), measures=False))
        elif call and call.error:
            with in_view.noticed(call.id):
                st.text(f"{spec.name} gave no review. {call.error}")
    calls.controls("Ask these models")
    return calls, _judged(judge, recording, asked) if judge else asked


def _choose_judge() -> ModelSpec | None:
    page = state(ExpertsState)
    own = {
        name: spec
        for name, spec in access.offered().items()
        if spec.abilities.served and not spec.leaderboard
    }
    names = list(dict.fromkeys([OFFLINE, OFFICIAL_MODEL, *own]))
    choice = page.judge if page.judge in names else OFFLINE
    about = "A language model's count stands beside our offline estimate."
    st.selectbox("Judge", names, **bound(page, "judge", choice), width=380, help=about)
    return None if choice == OFFLINE else own.get(choice) or find_judge(choice)


def _judged(spec: ModelSpec, recording: Recording, asked: list[Contender]) -> list[Contender]:
    kept = state(ExpertsState).verdicts
    keys = [(spec.model_dump_json(), recording.id, who.said) for who in asked]
    found = [common.wait_for(kept[k], can_cancel=True) if k in kept else None for k in keys]

    def ask(claims: ClaimSet, key: str | None) -> Work[Judgement]:
        return Work(
            HOSTED_MODELS,
            lambda own: LanguageJudge(spec, key, own.stop).judge(recording.issues, claims),
        )

    if starts := [
        model_calls.paid_start(kept, key, spec, _CALLS_TO_JUDGE, partial(ask, who.said))
        for who, key, judgement in zip(asked, keys, found, strict=True)
        if not judgement
    ]:
        st.text(
            f"The claims, as text, will go to {spec.provider} ({spec.host}), in about "
            f"{_CALLS_TO_JUDGE * len(starts)} calls."
        )
        model_calls.start_button("Ask the judge", [spec], lambda: [each() for each in starts])
    caveat = (
        LanguageJudge(spec, access.own_key(spec) or access.host_key(spec)).caveat
        if any(found)
        else ""
    )
    return [
        replace(who, second=(spec.name, judgement), about=f"{who.about} {caveat}")
        if judgement
        else who
        for who, judgement in zip(asked, found, strict=True)
    ]
