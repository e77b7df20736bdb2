"""The days ahead. They are worked out anew from the map, so a missed day mends itself.

Every dose here is common teaching practice, and heuristic.
"""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Literal

from coach.practice.journal.tries import MINUTES
from coach.practice.lessons.lesson import WARM_UP_S, Lesson
from coach.practice.lessons.lines import SongLine, length_s
from coach.practice.lessons.song_map import next_gap

DAYS_WITH_NO_DATE = 14
MOST_DAYS = 366
_DAYS_BETWEEN_RESTS = 3
_RUN_DAYS = ((10, 3), (4, 2), (0, 1))  # with more days of singing than the first, the second
_EXERCISE_S = 120.0
_TRIES_WHEN_NEW, _TRIES_AGAIN = 5.0, 1.5
_ROUND_A_TRY_S = 6.0  # the ticks and the verdict

Kind = Literal["lines", "run", "rest", "sing"]  # the last is the day itself


@dataclass(frozen=True)
class Day:
    day: date
    kind: Kind
    new: tuple[int, ...] = ()  # lines, by number
    again: tuple[int, ...] = ()
    has_exercise: bool = False


@dataclass(frozen=True)
class Schedule:
    days: tuple[Day, ...]  # from today
    n_late: int = 0  # lines that it cannot make secure before the day
    minutes_needed: int | None = None  # for there to be none, if any number would do


def schedule(lesson: Lesson) -> Schedule:
    found = _with_minutes(lesson, lesson.goal.minutes)
    if not found.n_late:
        return found
    more = (n for n in MINUTES[::5] if n > lesson.goal.minutes)
    return replace(
        found, minutes_needed=next((n for n in more if not _with_minutes(lesson, n).n_late), None)
    )


def due_on(lesson: Lesson) -> date | None:
    """None once it has passed."""
    day = lesson.goal.due_on
    return day if day and day >= lesson.today else None


def _singing_days(lesson: Lesson, days: list[date]) -> list[date]:
    """Three, and a rest. A day that she has begun is none, nor is the eve of the day."""
    sung, eve = set(lesson.days_sung), days[-1] if days and due_on(lesson) else None
    for day in days:
        before = (day - timedelta(n + 1) for n in range(_DAYS_BETWEEN_RESTS))
        if day == eve or not sung.issuperset(before):
            sung.add(day)
    return [day for day in days if day in sung]


def _cost_s(line: SongLine, *, is_new: bool) -> float:
    """A new line is heard before most of its tries."""
    try_s = (1 + is_new * 0.7) * length_s(line.notes) + _ROUND_A_TRY_S
    return try_s * (_TRIES_WHEN_NEW if is_new else _TRIES_AGAIN)


def _with_minutes(lesson: Lesson, minutes: int) -> Schedule:
    today, last = lesson.today, due_on(lesson)
    n_days = min((last - today).days, MOST_DAYS) if last else DAYS_WITH_NO_DATE
    days = [today + timedelta(n) for n in range(n_days)]
    singing = _singing_days(lesson, days)
    n_runs = next((n for least, n in _RUN_DAYS if len(singing) > least), 0) if last else 0
    runs, waiting = singing[len(singing) - n_runs :], lesson.hardest_first()
    # For each tune that has been right: when it comes back, and after what gap; 0 if not secure.
    back = {
        tune: (known.good_days[-1] + timedelta(known.gap_days), known.gap_days)
        if known.state == "secure"
        else (today + timedelta(known.is_settled(today)), 0)
        for tune, known in lesson.known.items()
        if known.good_days
    }
    found, exercise = [], bool(lesson.exercise)
    for day in days:
        if day not in singing:
            found.append(Day(day, "rest"))
            continue
        is_run = day in runs or not (waiting or any(not gap for _, gap in back.values()))
        left_s = 60 * minutes - WARM_UP_S - is_run * lesson.song_s
        left_s -= max(lesson.spent_s * (day == today), _EXERCISE_S * exercise)
        new, again, free = [], [], lesson.open_today if day == today else lesson.known.keys()
        due = (tune for tune in back if back[tune][0] <= day and tune in free)
        for tune in sorted(due, key=back.__getitem__):
            if left_s > 0 or is_run:  # a run-through has every line
                left_s -= _cost_s(lesson.lines[tune], is_new=False)
                gap = next_gap(back[tune][1] or 1)
                back[tune] = day + timedelta(gap), gap
                again.append(lesson.lines[tune].number)
        for line in [line for line in waiting if line.tune in free]:
            if left_s > 0:
                left_s -= _cost_s(line, is_new=True)
                back[line.tune] = day + timedelta(1), 0
                waiting.remove(line)
                new.append(line.number)
        kind: Kind = "run" if is_run else "lines"
        has_exercise = bool(lesson.exercise_task if day == today else exercise)
        found.append(Day(day, kind, tuple(new), tuple(sorted(again)), has_exercise))
    if not last:
        return Schedule(tuple(found))
    late = {line.tune for line in waiting} | {tune for tune, (_, gap) in back.items() if not gap}
    n_late = sum(line.tune in late for line in lesson.lines)
    return Schedule((*found, Day(last, "sing")), n_late if days else 0)
