"""What is known of each line, and what is asked for next."""

from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach.practice.journal.tries import Practised
from coach.practice.lessons.exercises import UNHEARD
from coach.practice.lessons.from_journal import Past
from coach.practice.lessons.ladder import FAILURES
from coach.practice.lessons.lines import song_lines
from coach.practice.lessons.material import Material
from coach.practice.lessons.plan_words import of_run_through
from coach.practice.lessons.tasks import WARM_UP
from coach.practice.lessons.turns import turn_for
from tests import songs
from tests.lessons import LINES, MELODY, START, lesson_on, tried

WARM = {WARM_UP.title}
FIRST = LINES[0].notes


def test_a_chorus_shares_what_it_knows_and_a_whole_take_counts_for_each_line():
    assert [line.tune for line in LINES] == [0, 1, 2, 1]
    known = lesson_on(1, [tried(LINES[1].notes), tried(LINES[3].notes, 1)]).known
    assert [known[tune].state for tune in (0, 1, 2)] == ["new", "secure", "new"]
    whole = [tried(MELODY.notes, day, miss=13, is_whole=True) for day in (0, 1)]
    known = lesson_on(1, whole).known
    assert [known[tune].state for tune in (0, 1, 2)] == ["secure", "secure", "shaky"]
    assert of_run_through(LINES, whole[0]) == "Lines right: 3 of 4. Go over line 3."
    assert of_run_through(LINES, tried(MELODY.notes[:14])).endswith("Not heard: lines 3 and 4.")


@given(
    st.lists(
        st.tuples(
            st.integers(0, 3), st.sampled_from(["voice", "note", "none"]), *[st.booleans()] * 2
        ),
        max_size=12,
    )
)
def test_only_two_days_right_alone_make_a_line_secure(history):
    history = sorted(history, key=lambda each: each[0])
    tries = [
        tried(FIRST, day, None if right else 2, guide=guide, slow=slow)
        for day, guide, slow, right in history
    ]
    known = lesson_on(3, tries).known[0]
    good = {day for day, guide, slow, right in history if right and guide == "none" and not slow}
    assert (known.state == "new") == (not tries)
    assert known.state != "secure" or len(good) >= 2
    after = [lesson_on(3, [*tries, tried(FIRST, 3, miss)]).known[0].firmness for miss in (2, None)]
    assert 0 < after[0] < known.firmness < after[1] < 1


@pytest.mark.parametrize(("again", "n_days"), [("00:01", 1), ("07:00", 2)])
def test_a_sitting_that_runs_past_midnight_is_one_day(again, n_days):
    times = [datetime.fromisoformat(f"2027-03-{at}-08:00") for at in ("01T23:58", f"02T{again}")]
    records = (tried(FIRST).model_copy(update={"made_at": at}) for at in times)
    past = Past([], [Practised(id="a", singer="Me", song="S", record=each) for each in records])
    lesson = past.lesson("S", Material(lines=LINES), times[1])
    assert (lesson.known[0].state == "secure") == (n_days == 2)
    assert (len(lesson.days_sung), len(lesson.todays)) == (n_days, 3 - n_days)


def test_later_tries_count_more():
    good = [tried(FIRST, day) for day in (1, 1, 2, 2)]
    before, after = ([tried(FIRST, day, 2)] * 2 for day in (0, 2))
    assert lesson_on(2, before + good).known[0].state == "secure"
    assert lesson_on(2, good + after).known[0].state == "shaky"


def test_the_line_with_more_wrong_in_it_comes_back_first():
    worse = tried(LINES[2].notes, miss=0)
    worse = worse.model_copy(update={"marks": [m._replace(status="low") for m in worse.marks]})
    tries = [tried(MELODY.notes), tried(FIRST, miss=0), worse]
    assert [line.name for line in lesson_on(1, tries).coming_back(START.date())][:2] == [
        "Line 3",
        "Line 1",
    ]


def test_a_secure_line_comes_back_at_longer_gaps():
    tries = []
    for day in range(32):
        if lesson_on(day, tries, LINES[:1]).next_task(WARM):
            tries.append(tried(FIRST, day))
    assert [(each.day - START.date()).days for each in tries] == [0, 1, 3, 7, 15, 31]


def asked(lines, miss, tries=(), day=0):
    """A day's tasks, with the same result each time."""
    tries, tasks = list(tries), []
    while task := lesson_on(day, tries, lines).next_task(WARM):
        tasks.append(task)
        tries.append(tried(task.notes, day, miss(task), guide=task.guide, slow=task.slow))
    return tasks, tries


def test_the_guide_fades_from_the_hardest_line_on_and_secure_lines_are_joined():
    assert lesson_on(0).next_task() == WARM_UP
    tasks, tries = asked(LINES, lambda _: None)
    assert [each.guide for each in tasks] == ["voice", "note", "none"] * 3
    assert [each.title for each in tasks[::3]] == ["Line 3", "Line 1", "Line 2"]
    tasks, _ = asked(LINES, lambda _: None, tries, day=1)
    assert {(each.guide, each.listen_first) for each in tasks} == {("none", False)}
    assert [each.title for each in tasks[3:]] == ["Lines 1 and 2", "Lines 2 and 3", "Lines 3 and 4"]
    assert [each.run_in for each in tasks[:2]] == [(), FIRST]


def test_three_failures_make_it_easier_until_it_is_left_for_another_day():
    tasks, _ = asked(LINES[:1], lambda task: len(task.notes) - 1)
    steps = [(False, FIRST), (True, FIRST), (True, FIRST[3:])]
    assert [(each.slow, each.notes) for each in tasks] == [
        s for s in steps for _ in range(FAILURES)
    ]
    assert all(each.listen_first for each in tasks)


@given(st.randoms(use_true_random=False))
def test_any_day_ends_and_no_failed_task_comes_a_fourth_time_running(rng):
    tasks, tries = asked(LINES[:2], lambda _: rng.choice([None, 0, 2]))
    failed = [
        task and (task.notes, task.guide, task.slow)
        for each, result in zip(tasks, tries, strict=True)
        for task in [any(mark.status == "low" for mark in result.marks) and each]
    ]
    assert not any(each and failed[n : n + 4] == [each] * 4 for n, each in enumerate(failed))


@pytest.mark.parametrize(("spent_s", "has_more"), [(200, True), (250, False)])
def test_a_day_keeps_to_its_minutes(spent_s, has_more):
    lesson = lesson_on(0, [tried(FIRST, miss=1, spent_s=spent_s)], minutes=5)
    assert bool(lesson.next_task()) == has_more


def test_a_mended_note_makes_only_its_own_line_new():
    notes = (replace(FIRST[0], midi=57), *MELODY.notes[1:])
    lines = song_lines(replace(MELODY, notes=notes))
    known = lesson_on(0, [tried(MELODY.notes, is_whole=True)], lines).known
    assert [known[tune].state for tune in (0, 1, 2)] == ["new", "shaky", "shaky"]


def test_an_added_songs_lines_keep_their_numbers_and_doubtful_ones_are_not_asked_for():
    chart = songs.chart()
    notes = [n.model_copy(update={"sure": at < 4}) for at, n in enumerate(chart.notes[4:])]
    lines = song_lines(chart.model_copy(update={"notes": notes}).melody())
    assert [(line.name, line.can_be_judged) for line in lines] == [
        ("Line 2", True),
        ("Line 3", False),
    ]
    assert {each.title for each in asked(lines, lambda _: None)[0]} == {"Line 2"}
    pressed = lesson_on(0, lines=lines).task_at(lines[1], START)
    assert not turn_for(pressed, Material(), 0, UNHEARD).melody
