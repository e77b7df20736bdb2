"""What the journal keeps of practice, and how to be rid of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from app.state.visit import bound, state
from app.widgets import journal_changes, sounds
from app.widgets.messages import reporting, showing_errors
from coach.issues import ISSUES
from coach.notation import clock, counted
from coach.practice.journal.practice import forget_sounds, sound_of
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import ExerciseTry, Practised, Try
from coach.practice.journal.undo import Place
from coach.practice.lessons.ladder import was_right_at


@dataclass
class Keeping:
    keeps_sound: bool = False


def show(place: Place, practised: Sequence[Practised]) -> None:
    st.text("The journal on this machine keeps each try's result. It keeps the sound if you ask.")
    st.toggle("Keep the sound of my tries", **bound(state(Keeping), "keeps_sound"))
    heard = {e.sound: _label(e) for e in reversed(practised) if e.sound and e.song == place[1]}
    if heard:
        chosen = st.selectbox("Hear a try", heard, None, heard.__getitem__)
        with showing_errors():
            if chosen:
                sounds.player(sound_of(Journal(), chosen))
        with st.popover("Erase these sounds"):
            st.text(f"Erase {counted(len(heard), 'sound')} for good? The results stay.")
            st.button("Yes, erase", on_click=reporting()(forget_sounds), args=(Journal(), place))
    takes = Journal().ids(*place)
    what = f"{place[1]}, with its tries" + f" and {counted(len(takes), 'take')}" * bool(takes)
    with st.container(horizontal=True):
        journal_changes.move_song(*place)
        journal_changes.delete_button("Delete this song", "Yes, delete it", what, [], (), [place])


def _label(kept: Practised) -> str:
    record, about = kept.record, "an exercise"
    if isinstance(record, Try) and record.marks:
        about = (
            f"from {clock(record.marks[0].at_s)}, {'right' if was_right_at(record) else 'not yet'}"
        )
    elif isinstance(record, ExerciseTry) and record.issue in ISSUES:
        about = ISSUES[record.issue].heading.lower()
    return f"{record.made_at:%d %b, %H:%M:%S} · {about}"
