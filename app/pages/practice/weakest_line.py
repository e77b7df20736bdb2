"""The place in a kept take where the habit is worst: as she sang it, and as it should go."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.jobs.journal_measuring import in_worker
from app.jobs.tries import weakest_line
from app.jobs.work import BRIEF, Work
from app.state.page import showing
from app.state.visit import brief_state
from app.widgets import common, sounds
from coach.practice.lessons.habit import Habit


@dataclass
class _Heard:
    is_open: bool = False
    about: object = None
    work: Work[tuple[str, dict[str, bytes]]] | None = None


def show(habit: Habit) -> None:
    held, take = brief_state(_Heard), habit.take
    tied = showing("weakest_line", held.is_open, partial(setattr, held, "is_open"))
    with st.expander("Hear your weakest line", **tied):
        if not held.is_open:
            return
        about = take.id, take.measures, habit.issue
        if held.about != about or not held.work or held.work.cancelled or held.work.broke_down:
            job = partial(weakest_line, issue=habit.issue)
            held.about, held.work = about, Work(BRIEF, partial(in_worker, job, take))
        if found := common.wait_for(held.work):
            day = take.kept_at.astimezone()
            st.text(f"From “{take.song}”, as you sang it on {day.day} {day:%B}. {found[0]}")
            for label, flac in found[1].items():
                st.caption(label)
                sounds.player(flac)
