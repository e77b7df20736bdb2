"""Add your song, and then the place to sing it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import PurePath

import streamlit as st

from app.jobs.measuring import SungTo
from app.jobs.music import Playing, Recording
from app.jobs.songs import Added, start_adding, start_wording
from app.jobs.work import Work
from app.pages.coach import song_edits, tune_editor
from app.state.page import widget_value
from app.state.visit import T, bound, is_visitor, state
from app.state.voice_range import VoiceRange
from app.widgets import (
    common,
    intake,
    journal_changes,
    live,
    song_memory,
    song_panel,
    take_panel,
    waiting_takes,
)
from app.widgets.messages import reporting, showing_errors
from app.widgets.music_panel import MusicChoice
from app.widgets.song_panel import SongChoice
from coach import CoachError, checkpoints
from coach.practice.journal.setup import File, Settings
from coach.reference.song_chart import MAX_SONG_S, SongChart
from coach.wording.songs import song_summary

_BUTTON_PX = 110  # page.css leaves only the uploader's button, so that it fits a phone
_QUOTED_CHARS = 60  # heuristic: enough to know the lyrics by
_FADER_STEP = 25  # heuristic: percent; finer steps are hard to hear, and to hit with a thumb


@dataclass
class _Coming:
    song: Work[Added] | None = None
    lyrics: tuple[Recording, Work[SongChart]] | None = None
    remarks: tuple[str, tuple[str, ...]] = ("", ())  # after the SHA-256 of the music they are about


def offer() -> None:
    kept = "" if is_visitor() else " Your journal keeps it."
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="add_song"):
        with st.container(gap=None):
            st.markdown("**Add your song**")
            st.caption(
                f"Sing along to any MP3 or music video of up to {MAX_SONG_S // 60} minutes.{kept}"
            )
        intake.uploader(
            "song_file", "Add your song", _uploaded, label_visibility="collapsed", width=_BUTTON_PX
        )


def _uploaded(data: bytes, name: str) -> None:
    coming, choice = state(_Coming), state(SongChoice)
    if coming.song:
        coming.song.cancel()
    singer = None if is_visitor() else song_memory.who_sings().singer
    settings = Settings(style=choice.style, strictness=choice.strictness)
    if singer:
        with suppress(CoachError):  # the Journal page says why
            song_memory.hand_to(singer)
    coming.song = start_adding(data, name, singer, settings, state(VoiceRange).midi)


def finish_adding() -> None:
    """Waits for the song. Call it before drawing anything that a song changes."""
    coming = state(_Coming)
    with st.empty().container():  # so that the last refusal goes at once
        if not (work := coming.song):
            return
        added = _awaited(work, "That song could not be added.")
        coming.song = None
        if added and added.opened.backing:
            if (reviews := take_panel.shown_reviews()) and reviews.sound.sung_to:
                waiting_takes.put_aside()  # it was sung to something else
            coming.remarks = added.opened.backing.sha256, added.remarks
            song_memory.set_up(added.song, added.setup, added.opened)


def _awaited(work: Work[T], refusal: str) -> T | None:
    def failed(cause: str) -> None:
        if work.cancelled:
            st.text(cause)
        else:
            common.failure(refusal, cause)

    return common.wait_for(work, failed, on_cancel=work.cancel)


def show(chart: SongChart, music: Recording, playing: Playing | None) -> None:
    coming, place = state(_Coming), song_edits.kept_place()
    name, words = place[1] if place else PurePath(chart.name).stem, song_panel.words_of(chart)
    with st.container(border=True, key="song_card"):
        with st.container(gap=None):
            st.html(f"<h3>{escape(name)}</h3>")
            for remark in coming.remarks[1] if coming.remarks[0] == music.sha256 else ():
                st.text(remark)
        live.recorder(take_panel.bring, music=playing.prepared if playing else None)
        with st.container(key="song_settings"):
            with st.container():
                if not playing:
                    st.text("The music is not ready yet.")
                elif playing.changes:
                    st.text(f"It plays {', '.join(playing.changes)}.")
            tied = bound(state(MusicChoice), "singer_percent")
            st.slider("Original singer", 0, 100, step=_FADER_STEP, format="%d%%", width=480, **tied)
            with st.container(horizontal=True, gap="xsmall"):
                if place and st.button("Learn it line by line"):
                    journal_changes.go_and_practise(place)
                st.button("Check the tune", on_click=tune_editor.open_it)
                _lyrics_form(music, is_worded=bool(words))
                st.button("Another song", on_click=_leave, type="tertiary")
            _finish_lyrics(music)
        with st.container():
            if words:
                st.text(f"“{words.splitlines()[0][:_QUOTED_CHARS]}…”")
        unkept = "" if place or is_visitor() else " It is not in your journal."
        st.caption(song_summary(chart) + unkept)
    with showing_errors():
        song_edits.remember_settings()
    tune_editor.show(music)


def uploader(music: Recording) -> None:
    with st.expander("Upload a take that you sang to it elsewhere", key="song_upload"):
        bring = partial(take_panel.bring, sung_to=SungTo(music.flac))
        intake.take_uploader("Audio or video file", bring, label_visibility="collapsed")


@reporting()
def _leave() -> None:
    waiting_takes.put_aside()
    state(_Coming).remarks = "", ()
    song_memory.choose(None)


def _lyrics_form(music: Recording, *, is_worded: bool) -> None:
    coming = state(_Coming)
    key = f"song_lyrics_{intake.arrival('song lyrics')}"

    @reporting()
    def begin(data: bytes, name: str) -> None:
        if coming.lyrics:
            coming.lyrics[1].cancel()
        chart, may_listen = song_edits.latest(), song_panel.hears_words()
        work = start_wording(chart, music.flac, File(name, data), may_listen=may_listen)
        coming.lyrics = music, work
        intake.renew("song lyrics")  # a new key closes the form

    def pasted() -> None:
        if text := widget_value("pasted_lyrics", "").strip():
            begin(text.encode(), "The lyrics")

    label = "Other lyrics" if is_worded else "Add the lyrics"
    with st.container(key=key, width="content"), st.popover(label, key=f"{key}_popover"):
        intake.uploader("song_lyrics_file", "A lyrics file, best as LRC", begin, max_upload_size=1)
        with st.form("pasted", border=False):
            st.text_area("Or paste them", max_chars=20_000, key="pasted_lyrics")
            st.form_submit_button("Use these words", on_click=pasted)
        st.caption(
            "Words with no times take a speech recogniser some minutes to place, after a download."
            if checkpoints.is_installed() and song_panel.hears_words()
            else "They need their times. Or type each line's words under Check the tune."
        )


def _finish_lyrics(music: Recording) -> None:
    coming = state(_Coming)
    with st.container():
        if not coming.lyrics:
            return
        made_for, work = coming.lyrics
        worded = _awaited(work, "Those lyrics could not be used.") if made_for is music else None
        work.cancel()
        coming.lyrics = None
        if worded:
            with showing_errors():
                song_edits.edit(lambda chart: chart.model_copy(update={"lines": worded.lines}))
                st.rerun()
