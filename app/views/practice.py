"""The practice window for one finding: hear it fixed, play the drill, and sing it again."""

from collections.abc import Callable

import streamlit as st
from coach.drills import HEALTH_CAUTIONS, prescribe

from app.studio import WHOLE, Job, Outcome, Visit
from app.views import intake, journal_page, song_panel, take_panel
from app.views.state import studio, visitor
from coach import CoachError
from coach.audio.take import Take
from coach.issues import find_faults
from coach.issues.finding import Finding
from coach.practice.guide_tones import guide_tones, render
from coach.practice.mending import is_mendable, mend
from coach.practice.retake import Change, compare
from coach.schema import N_SLOTS
from coach.taxonomy import HEADINGS
from visualizers.playback import to_flac

_VERDICTS = {
    "better": ":green[**▲ Better**]",
    "same": "**= Same**",
    "worse": ":red[**▼ Worse**]",
    "not measured": "Not measured",
}


def _title(finding: Finding) -> str:
    return HEADINGS[finding.issue][finding.severity == "polish"]


def show(visit: Visit, job: Job, outcome: Outcome) -> None:
    findings = find_faults(outcome.analysis, song_panel.preferences())[:N_SLOTS]
    if finding := next((each for each in findings if each.issue == visitor().practising), None):
        window = st.dialog(f"Practise: {_title(finding)}", width="large", on_dismiss=_close)(
            _window
        )
        window(visit, job, outcome, finding, findings)


def _close() -> None:
    visitor().practising = ""


def _window(
    visit: Visit, job: Job, outcome: Outcome, finding: Finding, findings: list[Finding]
) -> None:
    analysis = outcome.analysis
    st.text(finding.text)
    with st.container(key="mended"):
        if is_mendable(finding) and (
            both := studio().with_take(visit, job.span, lambda take: mend(take, analysis, finding))
        ):
            st.subheader("Hear it fixed", anchor=False)
            for column, label, take in zip(
                st.columns(2),
                ("As you sang it", "Your voice, with the pitch corrected"),
                both,
                strict=True,
            ):
                column.caption(label)
                column.audio(to_flac(take), format="audio/flac")
    with st.container(key="drill"):
        st.subheader("Play the drill", anchor=False)
        st.text(prescribe(finding, analysis))
        st.audio(to_flac(render(guide_tones(analysis, finding), "drill")), format="audio/flac")
        st.caption(f"Synthetic guide tones, on notes of your own. {HEALTH_CAUTIONS[1]}")
    st.subheader("Sing it again", anchor=False)
    record, upload = st.columns(2)
    with record:
        intake.recorder(lambda: studio().forget(visitor().retake_key), "retake_file")
    with upload:
        intake.take_uploader("The phrase, or the whole take", _bring, "retake_file")
    take_panel.show_message()
    if again := studio().visit(visitor().retake_key):
        _compared(outcome, findings, again)


def _bring(load: Callable[[], Take], size_bytes: int) -> None:
    me = visitor()
    studio().forget(me.retake_key)
    try:
        me.retake_key = studio().admit(load, size_bytes)
    except CoachError as error:
        me.message = str(error)


def _compared(first: Outcome, findings: list[Finding], again: Visit) -> None:
    job = take_panel.checked(again, WHOLE)
    if job.outcome is None:
        return
    second = song_panel.guided(again, job)
    result = compare(first.analysis, findings, second.analysis, song_panel.preferences())
    for warning in result.warnings:
        st.warning(warning)

    def row(finding: Finding, change: Change) -> dict[str, str]:
        return {
            "Finding": f"{_title(finding)} ({change.measure})",
            "Before": f"{change.before:g} {change.unit}",
            "Now": "" if change.after is None else f"{change.after:g} {change.unit}",
            "Verdict": f"{_VERDICTS[change.verdict]} {change.note}",
        }

    with st.container(key="retake"):
        st.table([row(*pair) for pair in zip(findings, result.changes, strict=True)])
        st.caption(
            "A change that another recording of the same singing could show counts as the same."
        )
        st.audio(again.flac, format="audio/flac")
    with st.container(horizontal=True):
        if st.button("Review the new take in full"):
            me = visitor()
            studio().forget(me.key)
            me.key, me.retake_key, me.practising, me.span = me.retake_key, "", "", WHOLE
            st.rerun()
        journal_page.keep_button(again, second, "Keep the new take in my journal")
