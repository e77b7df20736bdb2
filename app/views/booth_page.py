"""Booth mode: one phrase, one timed recording, one review, and then nothing of it is left."""

from dataclasses import replace
from functools import cache

import streamlit as st

from app.music import Prepared, Recipe
from app.take_store import TAKES
from app.views import components, intake, live, session, song_panel, take_panel
from app.views.state import show_message
from coach.coaches.catalogue import DEFAULT_MODEL
from coach.practice.arranging import Arrangement
from coach.practice.guide_tones import Tone, render
from coach.reference.melody import Melody
from coach.reference.reading import tunes
from coach.reference.song import Song
from visualizers.playback import to_flac
from visualizers.view import build_view

RECORDING_S = 18  # heuristic: the phrase, sung slowly
_MAX_S = 45  # heuristic: for one who is still singing when the time is up
_TUNE = "amazing-grace"  # most people know it
_PHRASE_NOTES = 16  # those of its first two lines


@cache
def _phrase() -> Melody:
    return replace(tunes()[_TUNE], notes=tunes()[_TUNE].notes[:_PHRASE_NOTES])


@cache
def _guide_tones() -> bytes:
    tones = [Tone((note.midi,), note.end_s - note.start_s) for note in _phrase().notes]
    return to_flac(render(tones, "tune"))


@cache
def _with_tune() -> Prepared:
    return Recipe(_phrase().name, Arrangement(), _phrase(), guide=True).prepare()


def _next_singer() -> None:
    take_panel.clear()
    session.start_afresh()


def show() -> None:
    reviews = TAKES.get(take_panel.current().key)
    with st.container(key="booth"), st.container(horizontal=True, vertical_alignment="center"):
        st.title("Vocal Coach", anchor=False)
        if reviews:
            about = "Erases this take and its review."
            st.button("Next singer", type="primary", on_click=_next_singer, help=about)
    show_message()
    with take_panel.results(reviews, buttons=False) as plain:
        if reviews and plain:
            # Notes that our own limit cut off are not the singer's to miss.
            cut_off = abs(reviews.sound.duration_s - _MAX_S) < 0.1
            sung = plain if cut_off else song_panel.measured(reviews, Song(_phrase()))
            shown = sung if sung.result.performance.match else plain  # any song is welcome
            view = build_view(shown.tracks, shown.result.review, DEFAULT_MODEL)
            components.timeline(view | {"booth": True, "made_by": None}, reviews.sound.flac)
        elif not reviews:
            with st.container(key="booth_invitation"):
                _invitation()


def _invitation() -> None:
    first, second = tunes()[_TUNE].lyrics.splitlines()[:2]
    st.write(
        "Press Record and sing this, in any key, or any song you like. It takes about "
        f"{RECORDING_S} seconds, and waits if you need longer."
    )
    st.header(f"“{first}, {second[0].lower()}{second[1:]}”", anchor=False)
    music = _with_tune() if st.session_state.get("with_tune") else None
    live.recorder(take_panel.bring, music=music, timed_s=RECORDING_S, max_s=_MAX_S)
    st.toggle("Play the tune while I sing", key="with_tune")
    tune, upload = st.columns(2)
    tune.write("Hear the tune (synthetic)")
    tune.audio(_guide_tones(), format="audio/flac")
    with upload:
        intake.take_uploader("No microphone? Upload a take", take_panel.bring)
    st.write("Nothing is saved, and **Next singer** erases your take.")
