"""Exercises: their notes, their levels, and the measure that judges them."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coach.issues import ISSUES
from coach.practice.journal.tries import ExerciseTry, Practised
from coach.practice.lessons import plan_words
from coach.practice.lessons.exercises import (
    EXERCISES,
    UNJUDGED,
    Voice,
    levels,
    next_level,
    warm_up,
)
from coach.practice.lessons.from_journal import Past
from coach.practice.lessons.material import Material
from coach.practice.lessons.turns import turn_for
from coach.practice.lessons.verdicts import judge
from tests.lessons import LINES, START, in_turn
from tests.test_coach.test_practice.test_plan import BEGAN, MENDED, take

VOICE, OWN = Voice(57), [line.notes for line in LINES]


def first_turn(issue, variant=None):
    return turn_for(levels(issue, variant, VOICE, OWN)[0], Material(), 0, VOICE)


def test_each_issue_that_the_coach_claims_has_an_exercise():
    claimed = {name for name, issue in ISSUES.items() if any(d.fault for d in issue.detectors)}
    assert claimed == EXERCISES.keys()


@settings(max_examples=25)
@given(st.sampled_from(sorted(EXERCISES)), *map(st.integers, (36, 36, 5), (84, 80, 30)))
def test_every_note_is_in_her_range(issue, easy, low, width):
    voice = Voice(easy, (low, low + width))
    tasks = levels(issue, None, voice, OWN)
    pitches = [note.midi for task in tasks for note in task.notes]
    pitches += [midi for _, tone in warm_up(voice) for midi in tone.pitches]
    assert low <= min(pitches) < max(pitches) <= low + width
    assert len(tasks) == 4 or width < 13


@pytest.mark.parametrize(
    ("issue", "clean", "fault"),
    [
        ("flat_notes", {}, {"where": [3], "midi": 52.45}),
        ("scooping", {}, {"scoop_cents": 250}),
        ("unsteady_pitch", {}, {"wobble_cents": 50}),
        ("sagging_phrase_ends", {}, {"where": [3], "sag_cents": 80}),
        ("fading_phrase_ends", {"level_db": 0}, {"where": [3], "fade_db": 25}),
        ("breathy_tone", {}, {"noise_db": -8, "tilt_db": -4}),
        ("choppy_line", {}, {"duration_s": 0.6, "rest_s": 0.2, "release_s": 0.02}),
    ],
)
def test_a_try_is_judged_by_its_own_issue(issue, clean, fault):
    turn = first_turn(issue)
    good, bad = (judge(in_turn(turn, **each), turn, START) for each in (clean, fault))
    assert (good.record.passed, bad.record.passed) == (True, False)
    assert bad.advice.startswith(ISSUES[issue].heading)


def test_no_tick_for_louder_for_another_tune_or_for_what_cannot_be_judged():
    heard = in_turn(turn := first_turn("flat_notes"))
    usual_db = judge(heard, turn, START).level_db
    assert judge(3 * heard, turn, START, usual_db=usual_db).record.passed is None
    assert judge(in_turn(turn, [1], midi=60), turn, START).record.passed is False
    verdict = judge(in_turn(turn := first_turn("rushing", "beat")), turn, START)
    assert (verdict.is_right, verdict.record.passed, verdict.advice) == (None, None, UNJUDGED)


@pytest.mark.parametrize(
    ("days", "asked"),
    [
        (["++++++", "++", "++"], ["001122", "33", "33"]),
        (["+-+-+-"], ["000000"]),
        (["++---+", "---"], ["001110", "000"]),
        (["++???"], ["00111"]),
    ],
)
def test_she_moves_up_after_successes_and_down_after_failures_within_a_days_dose(days, asked):
    tasks, tries = levels("scooping", None, VOICE, OWN), []
    for day, (results, wanted) in enumerate(zip(days, asked, strict=True)):
        now = START + timedelta(day)
        for result, level in zip(results, map(int, wanted), strict=True):
            assert next_level(tasks, tries, now.date()).level == level
            passed = {"+": True, "-": False}.get(result)
            tries.append(ExerciseTry(made_at=now, issue="scooping", level=level, passed=passed))
        assert next_level(tasks, tries, now.date()) is None


@pytest.mark.parametrize(("sizes", "said"), [(MENDED, "It carried"), (BEGAN, "not carried over")])
def test_the_next_whole_take_says_whether_it_carried_over(sizes, said):
    record = ExerciseTry(made_at=take({}, 20).kept_at, issue="flat_notes", level=0, passed=True)
    past = Past([take(BEGAN)], [Practised(id="a", singer="Me", song="Grace", record=record)])
    assert not past.was_exercised
    later = take(sizes, 10)
    assert past.is_better_in(later) == (sizes == MENDED)
    assert past.is_better_in(take(sizes, 10, sung_s=8)) is None
    past = replace(past, entries=[*past.entries, later])
    assert said in plan_words.about_habit(past.habit, was_exercised=past.was_exercised)[-1]
