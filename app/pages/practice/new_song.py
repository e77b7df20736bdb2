"""Beginning a song: one that she owns, a score, a teacher's recording, or one of ours."""

from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

import streamlit as st

from app.jobs.songs import Added, start_adding
from app.jobs.work import Work
from app.state import clock
from app.state.page import showing
from app.state.visit import state
from app.widgets import common, file_reading, intake
from app.widgets.journal_changes import Looking
from app.widgets.messages import reporting, showing_errors
from app.widgets.song_memory import who_sings
from coach.errors import CoachError
from coach.practice.journal.practice import begin_song
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import Goal
from coach.reference.reading import tunes
from coach.reference.song import Song

_OWNED = "A song that you own, as an MP3 or a video"
_RELEASED = f"That has a band in it. Give it to the box above: “{_OWNED}”."


@dataclass
class _Coming:
    song: tuple[str, Work[Added]] | None = None  # after its singer


def show() -> None:
    intake.uploader("song_owned", _OWNED, _take_apart)
    intake.uploader("song_to_learn", "Or sheet music, MIDI, or your teacher's recording", _read)
    st.selectbox(
        "Or a well-known tune",
        tunes(),
        None,
        lambda tune: tunes()[tune].name,
        **showing("tune_to_learn", None, _begin_tune),
    )


def finish() -> None:
    with showing_errors():
        file_reading.finish("song_to_learn")
    if song := (coming := state(_Coming)).song:
        (singer, work), refusal = song, partial(common.failure, "That song could not be added.")
        added, coming.song = common.wait_for(work, refusal, on_cancel=work.cancel), None
        if added:
            state(Looking).singer, state(Looking).song = singer, added.song
            st.text("\n".join(added.remarks))


@reporting()
def _take_apart(data: bytes, name: str) -> None:
    coming, singer = state(_Coming), who_sings().singer
    if coming.song:
        coming.song[1].cancel()
    coming.song = singer, start_adding(data, name, singer, Settings(), Journal().range_midi(singer))


def _begin(name: str, setup: Setup) -> None:
    looking = state(Looking)
    goal = Goal(made_at=clock.now())
    looking.singer, looking.song = begin_song(Journal(), who_sings().singer, name, setup, goal)


@reporting()
def _begin_tune(tune: str | None) -> None:
    if tune:
        _begin(tunes()[tune].name, Setup(Settings(tune=tune)))


def _read(data: bytes, name: str) -> None:
    setup = Setup(melody=File(name, data))
    file_reading.start("song_to_learn", setup.song, len(data), partial(_begin_file, name, setup))


def _begin_file(name: str, setup: Setup, song: Song) -> None:
    if song.melody and song.melody.lifted:
        raise CoachError(_RELEASED)
    _begin(PurePath(name).stem, setup)
