"""Released songs that an assignment can have: one added here, or any in the journal."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

import streamlit as st

from app.jobs.songs import start_adding
from app.pages.classroom.shared import ClassState
from app.state.visit import state
from app.widgets import common, intake
from coach.practice.journal.added_songs import added_songs
from coach.practice.journal.setup import Settings, Setup
from coach.practice.journal.store import Journal


class Offered(NamedTuple):
    name: str
    setup: Callable[[], Setup | None]
    is_new: bool = False


def offer(assignment: str) -> dict[str, Offered]:
    """Waits for one that is being added. They come by a key that no built-in tune has."""
    page, journal = state(ClassState), Journal()
    about = "An MP3 or a music video gives both the melody and the backing."
    label = "Add your song, if it is a released one"
    intake.uploader("class_song", label, partial(_uploaded, assignment), help=about)
    found = {
        f"song {place}": Offered(place[1], partial(journal.setup, *place))
        for place in added_songs(journal)
    }
    with st.container():
        refused = partial(common.failure, "That song could not be added.")
        if not (work := page.adding.get(assignment)):
            return found
        if not (added := common.wait_for(work, refused, can_cancel=True)):
            del page.adding[assignment]
            return found
        name = PurePath(added.setup.melody.name if added.setup.melody else "").stem
        st.text(" ".join((f"{name} is ready. Save the assignment to use it.", *added.remarks)))
    return {f"song {work.id}": Offered(name, lambda: added.setup, is_new=True)} | found


def _uploaded(assignment: str, data: bytes, name: str) -> None:
    for each in (page := state(ClassState)).adding.values():
        each.cancel()
    page.adding = {assignment: start_adding(data, name, None, Settings(), range_midi=None)}
