"""The Experts page: a benchmark recording, and models' claims against its trainers'."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from app.reviews import SpanReviews
from app.take_store import TAKES
from app.views import (
    access,
    benchmark_data,
    components,
    model_calls,
    model_picker,
    take_panel,
    widgets,
)
from app.views.state import bound, brief_state, show_message, state
from app.work import HOSTED_MODELS, Work
from benchmark_bridge.claimset import ClaimSet, from_review
from benchmark_bridge.embedding import local_embedder
from benchmark_bridge.judges import OFFICIAL_MODEL, OFFLINE, Judge
from benchmark_bridge.judges.language import LanguageJudge, find_judge
from benchmark_bridge.judges.offline import OfflineJudge
from benchmark_bridge.library import Library, open_library
from benchmark_bridge.records import Judgement, Recording
from coach import CoachError, Review
from coach.coaches import Options
from coach.coaches.catalogue import DEFAULT_MODEL
from examples.demo import benchmark_take
from visualizers.experts import Judged, build_experts_view, quoted

_N_FOUND = 8  # heuristic: fits a popover
_CALLS_TO_JUDGE = 2  # one for the diagnoses, one for the corrections


@dataclass
class ExpertsState:
    recording_id: str = ""
    heard: tuple[object, str] = (None, "")  # which file, and its key in the take store
    challengers: list[str] = field(default_factory=lambda: [DEFAULT_MODEL])
    judge: str = ""
    verdicts: dict[object, Work[Judgement]] = field(default_factory=dict)


def show() -> None:
    st.title("Experts", anchor=False)
    st.caption(
        "What professional trainers said about a VocalCoachBench recording, and which of it each "
        "model heard."
    )
    try:
        library = open_library()
    except CoachError as error:
        st.text(str(error))
        benchmark_data.settings_form()
        return
    if not library.recordings:
        st.info(
            "The trainers' claims and the recordings belong to their authors, so they are not "
            "part of this app. Download them here or with `vocal-coach bench fetch`, or name a "
            "local copy."
        )
        benchmark_data.offer_download(type="primary")
        benchmark_data.settings_form()
        return
    page, names = state(ExpertsState), list(library.recordings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = page.recording_id if page.recording_id in names else names[0]
        tied = bound(page, "recording_id", chosen)
        st.selectbox("Recording", names, format_func=partial(_label, library), **tied)
        benchmark_data.settings_form()
        with st.popover("Search all claims"):
            _search(library)
    with st.container():
        if not (library.release and library.demo):
            lacking = (
                "the four demo recordings with published replies"
                if library.release
                else "the annotations of the other recordings"
            )
            st.caption(f"Not on this machine: {lacking}.")
            benchmark_data.offer_download()
    show_message()
    _recording(library, library.recordings[chosen])


def _label(library: Library, recording_id: str) -> str:
    each = library.recordings[recording_id]
    parts = [each.title, each.audio_id, "published replies" * bool(each.published)]
    return " · ".join(filter(None, parts))


def _search(library: Library) -> None:
    hint = "runs out of breath"
    if query := st.text_input("What a trainer might say", placeholder=hint, max_chars=300):
        found = benchmark_data.search(library).closest(query, _N_FOUND)
        for claim in found:
            shown = quoted(claim, library.recordings[claim.recording_id])
            st.text(f"“{claim.text}”\n{claim.kind.title()}, by {shown['by']}, on {shown['about']}")
        if not found:
            st.caption("No claim is close to that.")


def _sound(library: Library, recording: Recording) -> SpanReviews | None:
    """The recording's sound, kept apart from the visitor's own take."""
    if not (path := library.audio(recording)):
        if library.can_fetch(recording):
            fetch = partial(library.fetch_audio, recording)
            benchmark_data.download_button("Download this recording", fetch)
        else:
            st.info(
                "This recording's audio is not here: the benchmark withholds some of it. Get it "
                "from the dataset named at the foot of the page, and add its folder under Local "
                "copies."
            )
        return None
    page = state(ExpertsState)
    if page.heard[0] != (recording.id, path) or not TAKES.get(page.heard[1]):
        TAKES.forget(page.heard[1])
        page.heard = (
            (recording.id, path),
            take_panel.add_take(partial(benchmark_take, recording, path)),
        )
    return TAKES.get(page.heard[1])


def _recording(library: Library, recording: Recording) -> None:
    with st.container():
        heard = _sound(library, recording)
    if not (heard and (measured := take_panel.checked(heard))):
        components.timeline(build_experts_view(recording, library, None), b"")
        return
    with st.expander("Run models on this recording"):
        st.caption(
            "They get Vocal Coach's own prompt, and only their major and minor diagnoses are "
            "judged."
        )
        specs = model_picker.choose_several("Models", state(ExpertsState), "challengers")
        calls = model_calls.Calls(heard, specs, Options())
        reviews = {spec.name: measured.result.review for spec in specs if spec.abilities.measures}
        for spec in specs:
            if (call := calls.made.get(spec.id)) and call.result:
                reviews[spec.name] = call.result
            elif call and call.error:
                st.text(f"{spec.name} gave no review. {call.error}")
        calls.controls("Ask these models")
        judge, live = _judged(recording, reviews)
    caveat, unvalidated = (judge.caveat, bool(judge.unvalidated)) if judge else ("", False)
    view = build_experts_view(recording, library, measured.tracks, live, caveat, unvalidated)
    components.timeline(view, heard.sound.flac)
    calls.follow()


def _judged(recording: Recording, reviews: dict[str, Review]) -> tuple[Judge | None, list[Judged]]:
    page = state(ExpertsState)
    own = {
        name: spec for name, spec in brief_state(access.Own).models.items() if spec.abilities.served
    }
    names = [OFFLINE, OFFICIAL_MODEL, *own]
    choice = page.judge if page.judge in names else OFFLINE
    st.selectbox("Judge", names, **bound(page, "judge", choice), width=380)
    said = {name: from_review(review) for name, review in reviews.items()}
    if choice == OFFLINE:
        offline = OfflineJudge(local_embedder())
        return offline, [
            Judged(n, s, offline.judge(recording.issues, s), reviews[n]) for n, s in said.items()
        ]
    spec = own.get(choice) or find_judge(choice)
    model_picker.set_up([spec])
    if not access.readiness(spec).ready:
        return None, []
    judge = LanguageJudge(spec, access.own_key(spec) or access.host_key(spec))
    keys = {name: (judge.id, recording.id, claims) for name, claims in said.items()}
    known = {
        name: found
        for name, key in keys.items()
        if key in page.verdicts and (found := widgets.wait_for(page.verdicts[key], can_cancel=True))
    }

    def ask(claims: ClaimSet, key: str | None) -> Work[Judgement]:
        return Work(
            HOSTED_MODELS,
            lambda own: LanguageJudge(spec, key, own.stop).judge(recording.issues, claims),
        )

    if starts := [
        model_calls.paid_start(page.verdicts, key, spec, _CALLS_TO_JUDGE, partial(ask, said[name]))
        for name, key in keys.items()
        if name not in known
    ]:
        st.text(
            f"The claims, as text, will go to {spec.provider} ({spec.host}), in about "
            f"{_CALLS_TO_JUDGE * len(starts)} calls."
        )
        model_calls.start_button("Ask the judge", [spec], lambda: [each() for each in starts])
    return judge, [Judged(name, said[name], found, reviews[name]) for name, found in known.items()]
