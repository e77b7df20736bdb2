"""The days ahead."""

import random
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icalendar import Calendar

from benchmarks import learners
from coach.practice.lessons import plan_words
from coach.practice.lessons.calendar_file import calendar_file
from coach.practice.lessons.schedule import schedule
from tests.lessons import LINES, MELODY, START, lesson_on, tried

LONG = learners.song(random.Random(0))
TUNES = {line.tune + 1 for line in LONG}


@settings(max_examples=30)
@given(st.none() | st.integers(-3, 40), st.integers(5, 30), st.sets(st.integers(-4, -1)))
def test_any_plan_has_rests_and_ends_on_a_run_through(due_in, minutes, sung):
    tries = [tried(LONG[0].notes, day, miss=0) for day in sorted(sung)]
    lesson = lesson_on(0, tries, LONG, due_in, minutes)
    planned, has_date = schedule(lesson), due_in is not None and due_in >= 0
    kinds = [day.kind for day in planned.days]
    assert [day.day for day in planned.days] == [
        lesson.today + timedelta(n) for n in range(due_in + 1 if has_date else 14)
    ]
    assert not has_date or kinds[-2:] == ["run", "sing"][-len(kinds) :]
    rests = [day not in sung for day in range(-3, 0)] + [kind == "rest" for kind in kinds[:-2]]
    assert all(any(rests[n : n + 4]) for n in range(len(rests) - 3))
    new = [line for day in planned.days for line in day.new]
    assert len(new) == len(set(new))
    assert not (has_date and due_in) or planned.n_late or set(new) == TUNES


def test_hard_lines_come_first_and_the_last_days_are_for_the_whole_song():
    days = schedule(lesson_on(0, lines=LONG, due_in=16)).days
    hardness = [LONG[line - 1].hardness for day in days for line in day.new]
    assert hardness == sorted(hardness, reverse=True)
    singing = [day for day in days[:-1] if day.kind != "rest"]
    assert [(day.kind, day.new) for day in singing[-3:]] == [("run", ())] * 3


def test_a_missed_day_mends_itself():
    first, after = (schedule(lesson_on(day, lines=LONG, due_in=12)) for day in (0, 1))
    assert after.days[0].new == first.days[0].new
    assert (after.n_late, after.days[-1]) == (0, first.days[-1])


def test_it_says_when_the_time_is_too_short_and_what_would_do():
    short = schedule(lesson_on(0, lines=LONG, due_in=5, minutes=5))
    assert f"about {short.minutes_needed} minutes a day" in plan_words.too_short(short)
    enough = schedule(lesson_on(0, lines=LONG, due_in=5, minutes=short.minutes_needed))
    assert not plan_words.too_short(enough)
    said = plan_words.too_short(schedule(lesson_on(0, due_in=1)))
    assert "four lines may not be secure" in said and "needs two days" in said


def test_it_says_that_the_day_has_passed_until_she_has_gone_on_without_it():
    tries = [tried(LINES[0].notes, day) for day in (1, 3)]
    lessons = (lesson_on(day, tries[: 1 + (day >= 3)], due_in=1) for day in range(1, 5))
    assert [bool(plan_words.passed(each)) for each in lessons] == [False, True, True, False]


@pytest.mark.parametrize(("n_notes", "is_asked_for"), [(6, True), (18, False)])
def test_a_take_of_one_line_is_no_run_through(n_notes, is_asked_for):
    lesson = lesson_on(0, [tried(MELODY.notes[:n_notes], is_whole=True)], due_in=1)
    assert ("sing it through" in plan_words.of_today(schedule(lesson), lesson)) == is_asked_for


def test_today_names_only_what_is_left():
    lesson = lesson_on(0, [tried(LINES[2].notes)])
    assert plan_words.of_today(schedule(lesson), lesson) == "Learn lines 1 and 2."
    lesson = lesson_on(0, [tried(MELODY.notes, is_whole=True)])
    assert plan_words.of_today(schedule(lesson), lesson).startswith("Tomorrow: go over lines 1, 2")
    lesson = lesson_on(3, [tried(LINES[0].notes, day) for day in range(3)])
    assert "Rest your voice" in plan_words.of_today(schedule(lesson), lesson)


@pytest.mark.parametrize(("own", "key"), [((47, 62), None), ((56, 70), -2), ((60, 69), -1)])
def test_a_key_is_offered_only_where_no_octave_fits(own, key):
    best = plan_words.out_of_range(MELODY, 0, own)
    assert (best and best.semitones) == key
    if best:
        assert best.fits == (plan_words.out_of_range(MELODY, key, own) is None) == (own[1] == 70)


def test_a_calendar_keeps_each_days_id_and_a_songs_name_stays_text():
    def events(day):
        planned = schedule(lesson_on(day, due_in=5))
        file = calendar_file(planned, ("Me", "A;b,c\nEND:VEVENT"), 10, START)
        return {each.start: each for each in Calendar.from_ical(file).walk("VEVENT")}

    first, mended = events(0), events(1)
    assert len(first) == 6 and all(first[day]["uid"] == mended[day]["uid"] for day in mended)
    summary = first[START.date()]["summary"]
    assert summary == "A;b,c\nEND:VEVENT: learn lines 3, 1 and 2 (10 minutes)"


def test_a_simulated_learner_does_better_than_by_rotation():
    planned, rotated, _ = learners.compared("quick", 0)
    assert planned > max(rotated, 0.9)
