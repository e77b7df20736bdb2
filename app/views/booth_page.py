"""Booth mode: one phrase, one timed recording, one review, and then nothing of it is left."""

from dataclasses import replace
from functools import cache

import streamlit as st

from app.views import components, intake, song_panel, take_panel
from app.views.state import Visitor, bring, clear, studio, visitor
from coach.coaches.catalogue import DEFAULT_MODEL
from coach.practice.guide_tones import Tone, render
from coach.reference.melody import Melody
from coach.reference.reading import tunes
from coach.reference.song import Song
from visualizers.playback import to_flac
from visualizers.view import build_view

RECORDING_S = 18
_TUNE, _PHRASE_NOTES, _PHRASE_LINES = "amazing-grace", 16, 2


@cache
def _phrase() -> Melody:
    return replace(tunes()[_TUNE], notes=tunes()[_TUNE].notes[:_PHRASE_NOTES])


@cache
def _guide_tones() -> bytes:
    notes = _phrase().notes
    return to_flac(
        render([Tone((note.midi,), note.end_s - note.start_s) for note in notes], "tune")
    )


def _next_singer() -> None:
    uploads = visitor().uploads
    clear()
    st.session_state.clear()
    st.session_state.visitor = Visitor(uploads=uploads + 1)


def show() -> None:
    visit = studio().visit(visitor().key)
    with st.container(key="booth"), st.container(horizontal=True, vertical_alignment="center"):
        st.title("Vocal Coach", anchor=False)
        if visit:
            st.button(
                "Next singer",
                type="primary",
                on_click=_next_singer,
                help="Erases this take and its review.",
            )
    take_panel.show_message()
    body = take_panel.body_for(visit)
    if visit is None:
        with body(), st.container(key="booth_invitation"):
            _invitation()
        return
    with body():
        job = take_panel.checked(visit)
        if job.outcome:
            sung = song_panel.guided(visit, job, Song(_phrase()))
            outcome = sung if sung.analysis.match else job.outcome  # any other song is welcome too
            view = build_view(outcome.tracks, outcome.review, DEFAULT_MODEL)
            components.review(
                job.id, view | {"booth": True, "made_by": None}, visit.flac, lambda _: None
            )


def _invitation() -> None:
    lines = tunes()[_TUNE].lyrics.splitlines()[:_PHRASE_LINES]
    st.write(
        f"Press Record and sing this, in any key, or any song you like. You have {RECORDING_S} "
        "seconds."
    )
    st.header(
        f"“{', '.join([lines[0], *(line[0].lower() + line[1:] for line in lines[1:])])}”",
        anchor=False,
    )
    intake.recorder(clear, timed_s=RECORDING_S)
    tune, upload = st.columns(2)
    tune.write("Hear the tune (synthetic)")
    tune.audio(_guide_tones(), format="audio/flac")
    with upload:
        intake.take_uploader("No microphone? Upload a take", bring)
    st.write("Nothing is saved, and **Next singer** erases your take.")
