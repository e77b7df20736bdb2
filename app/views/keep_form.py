"""The button that keeps a take in the journal. Visitors get none."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import streamlit as st

from app.measuring import Measured, Sound
from app.views import song_memory, take_panel
from app.views.journal_changes import Looking
from app.views.session import is_visitor
from app.views.song_memory import Singing
from app.views.state import showing_errors, state
from app.views.voice_range import VoiceRange
from coach import CoachError, Review
from coach.practice.journal import Journal
from coach.practice.journal_rows import MAX_NAME_CHARS, spelt_as, tidy_name
from coach.practice.journal_setup import Setup
from coach.practice.measures import measures_of


@dataclass
class KeptAs:
    song: str = ""


def keep_button(sound: Sound, measured: Measured, review: Review, which: str = "") -> None:
    if is_visitor():
        return
    kept, singing, melody = take_panel.song_state(KeptAs), state(Singing), review.melody
    label, usual = f"Keep {which}in my journal", PurePath(review.take.name).stem
    is_chosen = bool(singing.song) and not (melody and not melody.same_song)
    if is_chosen:
        usual = singing.song
    elif melody and melody.same_song:
        usual = re.sub(r"\.[a-z]\w+$", "", melody.reference)  # a title, or a file's name
    with st.popover(label), st.form(label, border=False):
        # Without a key, a new default would make a new field, and drop what was typed.
        key, limit = f"{label} {take_panel.current().key} {usual}", MAX_NAME_CHARS
        song = st.text_input("Song", kept.song or usual[:limit], max_chars=limit, key=key)
        if not is_chosen and (known := _songs(singing.singer, kept.song)):
            hint = "Or choose one of yours"
            song = (
                st.selectbox(
                    hint,
                    known,
                    None,
                    key=f"{key} known",
                    placeholder=hint,
                    label_visibility="collapsed",
                )
                or song
            )
        singer = st.text_input("Singer", singing.singer, max_chars=limit, key=f"{key} singer")
        note = st.empty()  # above the button, since a phone may show nothing below it
        note.caption(
            "The sound, the review and the song's melody, words and music are saved on this "
            "machine, until you delete them."
        )
        if st.form_submit_button("Keep", type="primary"):
            with showing_errors():
                singer, song = tidy_name(singer, "singer"), tidy_name(song, "song")
                keep(singer, song, sound, measured, review, _setup(singer, song, measured))
                kept.song, singing.singer = song, singer
                note.success("Kept. See the Journal page.")


def _songs(singer: str, but: str) -> list[str]:
    try:
        return [each for each in Journal().songs(singer) if each != but]
    except CoachError:  # Keep will say why
        return []


def _setup(singer: str, song: str, measured: Measured) -> Setup:
    """A page that was given this song speaks for all of it, unless another was then sung."""
    journal, singing, review = Journal(), state(Singing), measured.result.review
    singer = spelt_as(singer, journal.singers())
    song, new = spelt_as(song, journal.songs(singer)), song_memory.on_page(review)
    strayed = review.melody and not review.melody.same_song
    if (singer, song) == (singing.singer, singing.song) and not strayed:
        return new
    try:
        return song_memory.filled_in(new, journal.setup(singer, song))
    except CoachError:  # what it remembered is damaged
        return new


def keep(
    singer: str, song: str, sound: Sound, measured: Measured, review: Review, setup: Setup | None
) -> str:
    """Our own measures go with it, whichever model wrote the review."""
    journal, singing, heard = Journal(), state(Singing), measured.result.performance
    measures = measures_of(review, heard, measured.result.preferences)
    tracks = measured.tracks.model_dump_json()
    entry_id = journal.keep(
        song,
        review,
        measures,
        tracks,
        sound.flac,
        singer=singer,
        setup=setup,
        sung_to=sound.sung_to,
    )
    if (found := state(VoiceRange).midi) and found != singing.range_midi:
        journal.set_range(singer, found)
        singing.range_midi = found
    vars(state(Looking)).update(singer=singer, song=song, take="")
    return entry_id
