"""The Experts page: a benchmark recording, and models' claims against its trainers'."""

from functools import partial

import streamlit as st

from app.calls import Call, Question
from app.studio import WHOLE, Job, Visit
from app.views import access, asking, benchmark_data, components, picker, take_panel
from app.views.state import remembered, studio, visitor
from benchmark_bridge.claimset import from_review
from benchmark_bridge.download import Progress
from benchmark_bridge.embedding import local_embedder
from benchmark_bridge.judges import OFFICIAL_MODEL, OFFLINE, Judge
from benchmark_bridge.judges.language import LanguageJudge, find_judge
from benchmark_bridge.judges.offline import OfflineJudge
from benchmark_bridge.library import Library, open_library
from benchmark_bridge.records import Recording
from coach import CoachError, Review
from coach.coaches.catalogue import ModelSpec
from examples.demo import benchmark_take
from visualizers.experts import Judged, build_experts_view, quoted

_N_FOUND = 8
_CALLS_TO_JUDGE = 2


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
    me, names = visitor(), list(library.recordings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = me.recording_id if me.recording_id in names else names[0]
        labels = _labels(library)
        st.selectbox(
            "Recording", names, format_func=labels.__getitem__, **remembered("recording_id", chosen)
        )
        benchmark_data.settings_form()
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
    take_panel.show_message()
    _recording(library, library.recordings[chosen])


def _labels(library: Library) -> dict[str, str]:
    return {
        each.id: " · ".join(
            filter(None, [each.title, each.audio_id, "published replies" * bool(each.published)])
        )
        for each in library.recordings.values()
    }


def _search(library: Library) -> None:
    with st.popover("Search all claims"):
        if query := st.text_input(
            "What a trainer might say", placeholder="runs out of breath", max_chars=300
        ):
            found = benchmark_data.search(library).closest(query, _N_FOUND)
            for claim in found:
                shown = quoted(claim, library.recordings[claim.recording_id])
                st.text(
                    f"“{claim.text}”\n{claim.kind.title()}, by {shown['by']}, on {shown['about']}"
                )
            if not found:
                st.caption("No claim is close to that.")


def _visit(library: Library, recording: Recording) -> Visit | None:
    """The recording's sound, kept apart from the visitor's own take."""
    me = visitor()
    if not (path := library.audio(recording)):
        if library.can_fetch(recording):
            benchmark_data.download_button(
                "Download this recording", partial(_fetch, library, recording)
            )
        else:
            st.info(
                "This recording's audio is not here: the benchmark withholds some of it. Get it "
                "from the dataset named at the foot of the page, and add its folder under Local "
                "copies."
            )
        return None
    if me.recording_heard[0] != (recording.id, path) or not studio().visit(me.recording_heard[1]):
        studio().forget(me.recording_heard[1])
        me.recording_heard = (
            (recording.id, path),
            studio().admit(partial(benchmark_take, recording, path)),
        )
    return studio().visit(me.recording_heard[1])


def _fetch(library: Library, recording: Recording, progress: Progress) -> list[str]:
    library.fetch_audio(recording, progress)
    return []


def _recording(library: Library, recording: Recording) -> None:
    with st.container():
        visit = _visit(library, recording)
    job = take_panel.checked(visit, WHOLE) if visit else None
    if not (visit and job and job.outcome):
        components.experts(build_experts_view(recording, library, None), b"")
        return
    with st.expander("Run models on this recording"):
        st.caption(
            "They get Vocal Coach's own prompt, and only their major and minor diagnoses are "
            "judged."
        )
        specs = picker.choose_several("challengers", "Models")
        reviews, calls = _ask(visit, job, specs)
        stages, waiting = [call.stage for call in calls], st.empty()
        judge, live = _judged(recording, reviews)
    caveat, unvalidated = (judge.caveat, bool(judge.unvalidated)) if judge else ("", False)
    view = build_experts_view(recording, library, job.outcome.tracks, live, caveat, unvalidated)
    components.experts(view, visit.flac)
    asking.follow(calls, stages, waiting)


def _ask(visit: Visit, job: Job, specs: list[ModelSpec]) -> tuple[dict[str, Review], list[Call]]:
    assert job.outcome
    reviews = {spec.name: job.outcome.review for spec in specs if spec.backend == "acoustic"}
    questions = [Question(spec) for spec in specs if spec.backend != "acoustic"]
    calls = [job.calls[question.id] for question in questions if question.id in job.calls]
    for call in calls:
        if call.review:
            reviews[call.question.spec.name] = call.review
        elif call.error:
            st.text(f"{call.question.spec.name} gave no review. {call.error}")
    if asking.any_pending([call.stage for call in calls]):
        asking.cancel_button(calls)
    elif unanswered := [question for question in questions if question.spec.name not in reviews]:
        asking.offer(visit, job, unanswered, "Ask these models")
    return reviews, calls


def _judged(recording: Recording, reviews: dict[str, Review]) -> tuple[Judge | None, list[Judged]]:
    me = visitor()
    own = {name: spec for name, spec in me.own_models.items() if spec.backend == "openai"}
    choice = me.judge if me.judge in (OFFICIAL_MODEL, *own) else OFFLINE
    st.selectbox("Judge", [OFFLINE, OFFICIAL_MODEL, *own], **remembered("judge", choice), width=380)
    said = {name: from_review(review) for name, review in reviews.items()}
    if choice == OFFLINE:
        offline = OfflineJudge(local_embedder())
        return offline, [
            Judged(n, s, offline.judge(recording.issues, s), reviews[n]) for n, s in said.items()
        ]
    spec = own.get(choice) or find_judge(choice)
    picker.set_up([spec])
    if not access.readiness(spec).ready:
        return None, []
    judge = LanguageJudge(spec, access.own_key(spec) or access.host_key(spec))
    keys = {name: (judge.id, recording.id, claims) for name, claims in said.items()}
    if waiting := [name for name, key in keys.items() if key not in me.verdicts]:
        st.text(
            f"The claims, as text, will go to {spec.provider} ({spec.host}), in about "
            f"{_CALLS_TO_JUDGE * len(waiting)} calls."
        )
        if st.button("Ask the judge"):
            try:
                for name in waiting:
                    access.spend(spec, _CALLS_TO_JUDGE)
                    with st.spinner("The judge is reading"):
                        me.verdicts[keys[name]] = judge.judge(recording.issues, said[name])
            except CoachError as error:
                st.text(str(error))
            else:
                st.rerun()
    return judge, [
        Judged(n, said[n], me.verdicts[k], reviews[n]) for n, k in keys.items() if k in me.verdicts
    ]
