"""Fitting the song to her voice: its key, her part and her range."""

import streamlit as st

from app.pages.practice.opening import Opened
from app.state.page import showing
from app.state.visit import state
from app.widgets import live, song_memory
from app.widgets.messages import reporting
from app.widgets.music_panel import MusicChoice
from coach.notation import note_name
from coach.practice.journal.added_songs import keep_settings
from coach.practice.journal.store import Journal
from coach.practice.lessons import plan_words
from coach.practice.sing_along.keys import MAX_SEMITONES, key_change


@reporting()
def _change(opened: Opened, **changed: object) -> None:
    was = opened.setup.settings
    keep_settings(Journal(), opened.place, was, was.model_copy(update=changed))


def _change_key(opened: Opened, semitones: int) -> None:
    _change(opened, semitones=semitones)
    if (song_memory.who_sings().singer, song_memory.who_sings().song) == opened.place:
        state(MusicChoice).semitones = semitones  # the Coach page has this song too


def offer_key(opened: Opened) -> None:
    melody, own = opened.material.song.melody, opened.past.range_midi
    semitones = opened.setup.settings.semitones
    if melody and own and (best := plan_words.out_of_range(melody, semitones, own)):
        st.warning(plan_words.about_range(best, own))
        if best.semitones != semitones:
            st.button("Use that key", on_click=_change_key, args=(opened, best.semitones))


def show(opened: Opened) -> None:
    melody, semitones = opened.material.song.melody, opened.setup.settings.semitones
    with st.expander("Key" + f": {key_change(semitones)}" * bool(semitones), key="key_panel"):
        keys = range(MAX_SEMITONES, -MAX_SEMITONES - 1, -1)
        tied = showing("own_key", semitones, lambda chosen: _change_key(opened, chosen))
        st.selectbox("Key", keys, format_func=lambda n: key_change(n).capitalize(), **tied)
        if melody and len(melody.parts) > 1:
            tied = showing("own_part", melody.part, lambda chosen: _change(opened, part=chosen))
            st.selectbox("My part", melody.parts, **tied)
    _range(opened)


def _range(opened: Opened) -> None:
    @reporting()
    def save(found: tuple[int, int]) -> None:
        Journal().set_range(opened.place[0], found)
        song_memory.who_sings().range_midi = found

    live.games()
    with st.container():
        if found := song_memory.found_range():
            label = f"{note_name(found[0])} to {note_name(found[1])} is my range"
            st.button(label, on_click=save, args=(found,), type="primary")
        elif not opened.past.range_midi:
            st.caption("Find your range once, and the exercises and the song's key will fit it.")
