"""The whole song with no guide. Its lines' results are kept at once, and its sound if she asks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from app.jobs.kept_takes import size_bytes
from app.jobs.measuring import Measured, SungTo
from app.jobs.music import Prepared
from app.jobs.reviews import SpanReviews
from app.jobs.tries import run_through_music
from app.jobs.work import Work
from app.pages.practice.opening import Opened
from app.state.page import showing
from app.state.server_run import server_run
from app.state.visit import state
from app.widgets import common, file_reading, in_view, intake, keep_form, live, sounds, take_panel
from app.widgets.messages import reporting, showing_errors
from coach.audio.take import Take
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import measures_of
from coach.practice.journal.practice import keep_record
from coach.practice.journal.store import Journal, take_id
from coach.practice.journal.tries import Try
from coach.practice.lessons import plan_words
from coach.practice.lessons.marks import try_of

LABEL = "Sing it through"
_KEY = "retake_file"  # the page's style hides an earlier result while this one is sent


@dataclass
class _Run:
    version: str = ""
    is_open: bool = False
    n_asked: int = 0  # times that the trainer has led here
    music: Work[Prepared | None] | None = None
    key: str = ""  # of the take
    said: str | None = None  # of the take, once it has been counted
    is_kept: bool = False


def opener() -> Callable[[], None]:
    run = state(_Run)

    def lead_here() -> None:
        run.is_open, run.n_asked = True, run.n_asked + 1

    return lead_here


def show(opened: Opened) -> None:
    if (run := state(_Run)).version != opened.version:
        server_run().takes.forget(run.key)
        vars(run).update(vars(_Run(opened.version)))
    tied = showing("run_through", run.is_open, partial(setattr, run, "is_open"))
    with st.expander("The whole song", **tied), showing_errors():
        if not run.is_open:
            return
        _bring_in(opened, run)
        if run.n_asked:
            in_view.reveal("run_through", words="Ready to record", about=f"run {run.n_asked}")
        if (again := server_run().takes.get(run.key)) and take_panel.checked(again):
            work = again.measure(opened.material.song, opened.setup.settings.preferences)
            if measured := common.wait_for(work):
                _result(opened, run, again, measured)


def _bring_in(opened: Opened, run: _Run) -> None:
    @reporting()
    def bring(
        load: Callable[[], Take], n_bytes: int, _: str | None, sung_to: SungTo | None = None
    ) -> None:
        server_run().takes.forget(run.key)
        run.key = take_panel.add_take(load, n_bytes, sung_to)
        run.said, run.is_kept = None, False

    if not run.music or run.music.cancelled:
        job = partial(run_through_music, opened.setup)
        run.music = file_reading.in_worker(job, size_bytes(opened.setup))
    music = common.wait_for(run.music)
    st.text("Once through, with no guide. Go on whatever happens.")
    live.recorder(bring, _KEY, music, subject=repr(opened.place))
    elsewhere = SungTo(opened.setup.backing.data) if opened.setup.backing else None
    intake.take_uploader("Or a recording of it", partial(bring, sung_to=elsewhere), _KEY)


def _result(opened: Opened, run: _Run, again: SpanReviews, measured: Measured) -> None:
    review, melody = measured.result.review, opened.material.song.melody
    tried = try_of(review, melody, opened.now, "none") if melody else None
    if run.said is None:
        said = [plan_words.of_run_through(opened.lesson.lines, tried)] if tried else []
        if not tried or tried.marks:
            said += _carry_over(opened, measured)
            record = tried or Try(made_at=opened.now, marks=(), is_whole=True)
            keep_record(Journal(), opened.place, record, take=take_id(review, again.sound.flac))
        run.said = " ".join(said)
        st.rerun()

    @reporting()
    def keep() -> None:
        keep_form.keep(*opened.place, again.sound, measured, review, None)
        run.is_kept = True

    with st.container(key="retake"), in_view.noticed(run.key, "center"):
        st.text(run.said)
        sounds.player(again.sound.flac)
        if run.is_kept:
            st.success("Kept. Its review is on the Journal page.")
        elif not tried or tried.marks:
            st.button("Keep this take", on_click=keep, type="primary")
            st.caption("That keeps its sound and its review, from which your exercise is chosen.")


def _carry_over(opened: Opened, measured: Measured) -> list[str]:
    past, result = opened.past, measured.result
    if not (past.habit and past.habit.is_fault):
        return []
    (singer, song), review = opened.place, result.review
    measures = measures_of(review, result.performance, result.preferences)
    is_better = past.is_better_in(Entry("", song, opened.now, review, measures, singer=singer))
    return [plan_words.carried_over(past.habit, is_better, was_exercised=bool(past.exercise_tries))]
