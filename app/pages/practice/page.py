"""The Practice page: one song's plan, its map, and the next thing to sing. Visitors get none."""

import streamlit as st

from app.pages.practice import goal, kept, new_song, run_through, voice, weakest_line
from app.pages.practice.opening import Opened, open_song
from app.state.page import showing
from app.state.visit import state
from app.widgets import journal_changes, shapes, trainer
from app.widgets.journal_changes import Looking
from app.widgets.messages import show_message, showing_errors
from app.widgets.song_memory import who_sings
from coach.notation import clock
from coach.practice.journal.practice import keep_record, practised
from coach.practice.journal.store import Journal
from coach.practice.journal.undo import Place
from coach.practice.lessons import plan_words
from coach.practice.lessons.lesson import Lesson
from coach.practice.lessons.lines import SongLine, words_of
from coach.practice.lessons.schedule import Day, schedule
from coach.practice.lessons.tasks import Task
from coach.practice.lessons.turns import turn_for
from coach.wording.warnings import HEALTH_CAUTIONS

_WIDTH_PX = 800


def show() -> None:
    journal = Journal()
    with st.container(width=_WIDTH_PX):
        st.title("Practice", anchor=False)
        with st.container(gap=None):
            journal_changes.undo_button()
            show_message()
            new_song.finish()
        if not (place := _song(journal)):
            st.text("Learn a song line by line, by the day that you need it.")
            new_song.show()
            return
        opened = None
        with st.container(gap=None), showing_errors():
            opened = open_song(journal, place)
        if opened:
            _lesson(opened)
        with st.expander("Learn another song", key=f"another {place}"):
            new_song.show()
        with st.expander("What is kept", key="kept"):
            kept.show(place, opened.past.practised if opened else ())
        with st.expander("Looking after your voice"):
            for caution in (HEALTH_CAUTIONS[0], *HEALTH_CAUTIONS[2:]):
                st.text(caution)


def _song(journal: Journal) -> Place | None:
    """The one last looked at, or else the one last practised."""
    if not (places := journal.places()):
        return None
    looking, several = state(Looking), len({singer for singer, _ in places}) > 1
    wanted = looking.singer.casefold(), looking.song.casefold()
    place = next((p for p in places if (p[0].casefold(), p[1].casefold()) == wanted), None)
    if not place:
        own = journal.entries(who_sings().singer)
        lately = [(each.kept_at, (each.singer, each.song)) for each in own]
        lately += [
            (each.record.made_at, (each.singer, each.song)) for each in practised(journal)[0]
        ]
        place = max((each for each in lately if each[1] in places), default=(0, places[0]))[1]

    def choose(chosen: Place) -> None:
        looking.singer, looking.song = chosen

    choose(place)
    st.selectbox(
        "Song",
        places,
        format_func=lambda each: each[1] + f" ({each[0]})" * several,
        label_visibility="collapsed",
        **showing("practice_song", place, choose),
    )
    return place


def _lesson(opened: Opened) -> None:
    lesson, past = opened.lesson, opened.past
    planned = schedule(lesson)
    goal.fields(opened)
    with st.container(key="today", gap="xsmall"):
        st.subheader(plan_words.heading(lesson), anchor=False)
        said = [plan_words.passed(lesson), plan_words.of_today(planned, lesson)]
        if past.habit and lesson.exercise:
            said += plan_words.about_habit(past.habit, was_exercised=past.was_exercised)
        st.text(" ".join(filter(None, said)))
        if too_short := plan_words.too_short(planned):
            st.warning(too_short)
        voice.offer_key(opened)
    trainer.show("trainer", _training(opened, planned.days[0]))
    with st.container():
        melody = opened.material.song.melody
        if melody and melody.lifted and st.button("Give it lyrics, or mend its tune"):
            journal_changes.go_and_sing(opened.place)
        st.caption(HEALTH_CAUTIONS[1])
    run_through.show(opened)
    with st.container():
        if past.habit and lesson.exercise:
            weakest_line.show(past.habit)
    goal.days_ahead(opened, planned)
    voice.show(opened)


def _training(opened: Opened, today: Day) -> trainer.Training:
    lesson, settings = opened.lesson, opened.setup.settings
    wants_run = today.kind == "run" and not lesson.has_run_through

    def next_task(sitting: trainer.Sitting) -> Task | None:
        if sitting.pressed:
            index, since = sitting.pressed
            if task := lesson.task_at(lesson.lines[index], since):
                return task
        if today.kind == "rest":
            return None
        if today.kind == "sing":
            return lesson.warm_up(sitting.skipped)
        return lesson.next_task(sitting.skipped, lesson.song_s * wants_run)

    done = "That is today's practice." if today.kind in ("lines", "run") else ""
    return trainer.Training(
        f"{opened.version} {lesson.today}",
        next_task,
        lambda task, n: turn_for(task, opened.material, settings.semitones, opened.past.voice, n),
        lambda record, flac: keep_record(Journal(), opened.place, record, flac=flac),
        settings.preferences,
        start="Go on" if lesson.spent_s else "Start",
        status="It plays, you sing it back, and it goes on by itself. Headphones are best.",
        keeps_sound=state(kept.Keeping).keeps_sound,
        done="Now the whole song." if wants_run else done,
        onward=(run_through.LABEL, run_through.opener()) if wants_run else None,
        tally=plan_words.tally(lesson),
        lines=[_tile(line, lesson) for line in lesson.lines],
    )


def _tile(line: SongLine, lesson: Lesson) -> shapes.MapLine:
    known = lesson.known[line.tune] if line.can_be_judged else None
    return shapes.MapLine(
        name=line.name + f" (as {lesson.lines[line.tune].number})" * (line.tune != line.index),
        words=words_of(line.notes) or f"At {clock(max(line.notes[0].start_s, 0))}",
        state=known.state if known else "unjudged",
        remark=plan_words.of_line(known, lesson.today),
        notes=trainer.cues(line.notes),
    )
