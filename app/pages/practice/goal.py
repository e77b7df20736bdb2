"""The day and the minutes, and the days ahead."""

from datetime import date, timedelta

import streamlit as st

from app.pages.practice.opening import Opened
from app.state import clock
from app.state.page import showing
from app.widgets import common
from app.widgets.messages import reporting
from coach.practice.journal.practice import keep_record
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import MINUTES, Goal
from coach.practice.lessons import plan_words
from coach.practice.lessons.calendar_file import calendar_file
from coach.practice.lessons.schedule import DAYS_WITH_NO_DATE, MOST_DAYS, Schedule, due_on


@reporting()
def _set(opened: Opened, day: date | None, minutes: int) -> None:
    keep_record(Journal(), opened.place, Goal(made_at=clock.now(), due_on=day, minutes=minutes))


def fields(opened: Opened) -> None:
    lesson = opened.lesson
    day, minutes = due_on(lesson), lesson.goal.minutes
    with st.container(horizontal=True):
        st.date_input(
            "I sing it on",
            None,
            min_value=lesson.today,
            max_value=lesson.today + timedelta(MOST_DAYS),
            width=170,
            **showing("due_on", day, lambda chosen: _set(opened, chosen, minutes)),
        )
        st.selectbox(
            "Minutes a day",
            sorted({*MINUTES[::5], minutes}),
            width=130,
            **showing("minutes", minutes, lambda chosen: _set(opened, day, chosen)),
        )
    with st.container(key="day_refused"):  # page.css shows it: a refused day is never sent to us
        st.text("That day is not set. Choose one from today to a year ahead.")


def days_ahead(opened: Opened, planned: Schedule) -> None:
    today, minutes = opened.lesson.today, opened.lesson.goal.minutes
    with st.expander("The days ahead", key="ahead"):
        days = planned.days[: DAYS_WITH_NO_DATE + 1]
        said = (f"{plan_words.day_name(d.day, today)}: {plan_words.of_day(d)}" for d in days)
        st.text("\n".join(said) + "\n…" * (len(days) < len(planned.days)))
        st.caption("The plan follows your tries, and mends itself after a missed day.")
        common.download(
            "Add to my calendar",
            lambda: calendar_file(planned, opened.place, minutes, opened.now),
            f"{opened.place[1]}.ics",
            "practice.ics",
            mime="text/calendar",
        )
