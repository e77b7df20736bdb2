"""Takes that made way for a song of the journal, and the way back to them."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from app.state.server_run import server_run
from app.state.visit import state
from app.state.voice_range import VoiceRange
from app.widgets import in_view, take_panel
from app.widgets.music_panel import MusicChoice
from app.widgets.song_memory import Singing
from app.widgets.song_panel import SongChoice

# Without these, a take would come back against another melody, and be kept as another's song.
_WITH_A_TAKE: tuple[type, ...] = (SongChoice, MusicChoice, Singing, VoiceRange)


@dataclass(eq=False)
class _Waiting:
    take: take_panel.CurrentTake
    choices: list[Any]


@dataclass
class _Shelf:
    takes: list[_Waiting] = field(default_factory=list)


def put_aside() -> None:
    """Empties the Coach page. Call it before the page is given another song."""
    if take_panel.current().key:
        choices: list[Any] = [copy(state(kind)) for kind in _WITH_A_TAKE]
        state(_Shelf).takes.append(_Waiting(take_panel.make_way(), choices))


def _go_back(waiting: _Waiting) -> None:
    if waiting in state(_Shelf).takes:  # or else it is a second click
        state(_Shelf).takes.remove(waiting)
        put_aside()
        for chosen in waiting.choices:  # widgets are bound to these very objects
            vars(state(type(chosen))).update(vars(chosen))
        take_panel.return_to(waiting.take)


def _discard(waiting: _Waiting) -> None:
    if waiting in state(_Shelf).takes:
        state(_Shelf).takes.remove(waiting)
        take_panel.let_go(waiting.take)


def offer() -> None:
    shelf = state(_Shelf)
    shelf.takes = [each for each in shelf.takes if each.take.key != take_panel.current().key]
    with st.container():
        for each in shelf.takes:
            if not (reviews := server_run().takes.get(each.take.key)):
                continue
            done = reviews.plain.result
            name = f"“{done.result.review.take.name}”" if done else "Your last take"
            with (
                in_view.noticed(str(id(each))),
                st.container(horizontal=True, vertical_alignment="center"),
            ):
                st.text(f"{name} is put aside, until you leave.")
                st.button("Go back to it", f"back {id(each)}", on_click=_go_back, args=(each,))
                st.button("Clear it", f"clear {id(each)}", on_click=_discard, args=(each,))
