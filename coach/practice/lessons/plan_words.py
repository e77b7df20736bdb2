"""The plan as sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from coach.issues import ISSUES
from coach.notation import counted, note_name, number
from coach.practice.journal.tries import Try
from coach.practice.lessons.habit import GOOD_TAKES, Habit
from coach.practice.lessons.lesson import Lesson
from coach.practice.lessons.lines import SongLine
from coach.practice.lessons.schedule import Day, Schedule, due_on
from coach.practice.lessons.song_map import Standing, standings
from coach.practice.sing_along.keys import Suggestion, suggest_key
from coach.reference.melody import Melody

_NAMED_LINES = 4  # heuristic: more are counted


def day_name(day: date, today: date) -> str:
    return {0: "Today", 1: "Tomorrow"}.get((day - today).days, f"{day:%a} {day.day} {day:%b}")


def heading(lesson: Lesson) -> str:
    if not (last := due_on(lesson)):
        return "Tonight"
    n_days = (last - lesson.today).days
    return f"{counted(n_days, 'day')} to go".capitalize() if n_days else "Today is the day"


def _lines(numbers: tuple[int, ...]) -> str:
    *others, last = map(str, numbers)
    if len(numbers) > _NAMED_LINES:
        return counted(len(numbers), "line")
    return f"lines {', '.join(others)} and {last}" if others else f"line {last}"


def of_day(day: Day) -> str:
    if day.kind in ("rest", "sing"):
        return "rest your voice" if day.kind == "rest" else "warm up gently, and sing it"
    parts = ["your exercise"] * day.has_exercise
    parts += [f"go over {_lines(day.again)}"] if day.again else []
    parts += [f"learn {_lines(day.new)}"] if day.new else []
    *first, last = parts + ["sing it through"] * (day.kind == "run") or ["no more lines"]
    return f"{', '.join(first)}, then {last}" if first else last


def of_today(planned: Schedule, lesson: Lesson) -> str:
    today = planned.days[0]
    if today.kind == "rest":
        return "You have sung three days running. Rest your voice today."
    if today.kind == "run" and lesson.has_run_through:
        today = replace(today, kind="lines")
    if today.kind == "lines" and not (today.new or today.again or today.has_exercise):
        ahead = (each for each in planned.days[1:] if each.kind != "rest")
        return next((f"{day_name(each.day, lesson.today)}: {of_day(each)}." for each in ahead), "")
    said = of_day(today)
    return f"{said[0].upper()}{said[1:]}."


def passed(lesson: Lesson) -> str:
    """Until she has gone on without it."""
    day = lesson.goal.due_on
    if not day or due_on(lesson) or any(day < each.day < lesson.today for each in lesson.tries):
        return ""
    return f"Your day, {day.day} {day:%B}, has passed. Set another, or go on with none."


def of_line(known: Standing | None, today: date) -> str:
    if not known:
        return "not judged"
    if known.state == "shaky" and known.is_settled(today):
        return "shaky: right today"
    return known.state + ": review" * known.is_due(today)


def of_run_through(lines: Sequence[SongLine], tried: Try) -> str:
    judged = [line for line in lines if line.can_be_judged]
    found = zip(judged, standings([[line.notes] for line in judged], [tried]), strict=True)
    rights = {line.number: known.attempts[0].is_right for line, known in found if known.attempts}
    if not rights:
        return "No whole line of this song could be followed in that, so it does not count."
    said = f"Lines right: {sum(rights.values())} of {len(judged)}."
    if wrong := tuple(line for line, is_right in rights.items() if not is_right):
        said += f" Go over {_lines(wrong)}."
    if left_out := tuple(line.number for line in judged if line.number not in rights):
        said += f" Not heard: {_lines(left_out)}."
    return said


def tally(lesson: Lesson) -> str:
    if not lesson.lines:
        return "To learn it line by line, keep a take with its melody on the Coach page."
    states = Counter(lesson.known[ln.tune].state for ln in lesson.lines if ln.can_be_judged)
    counts = ", ".join(f"{states[each]} {each}" for each in ("secure", "shaky", "new"))
    n_unjudged = len(lesson.lines) - states.total()
    return f"{counts}{f', {n_unjudged} not judged' * bool(n_unjudged)}. Press any line."


def too_short(planned: Schedule) -> str:
    if not planned.n_late:
        return ""
    said = f"The time is too short: {counted(planned.n_late, 'line')} may not be secure by then."
    if planned.minutes_needed:
        return f"{said} It needs about {planned.minutes_needed} minutes a day."
    if sum(day.kind in ("lines", "run") for day in planned.days) < 2:
        return f"{said} A line needs two days for that. The hardest lines come first."
    return f"{said} Longer days would tire your voice, so move the day or sing a part of the song."


def out_of_range(melody: Melody, semitones: int, range_midi: tuple[int, int]) -> Suggestion | None:
    """The key to offer, if the song leaves the range in every octave of this one."""
    best, (low, high) = suggest_key(melody, *range_midi), range_midi
    shifts = (semitones - best.semitones + 12 * octaves for octaves in (-1, 0, 1))
    fits = any(low <= best.low_midi + n and best.high_midi + n <= high for n in shifts)
    return None if fits else best


def about_range(best: Suggestion, range_midi: tuple[int, int]) -> str:
    low, high = map(note_name, range_midi)
    return f"This song goes outside your range, {low} to {high}. {best.text}"


def carried_over(habit: Habit, is_better: bool | None, *, was_exercised: bool) -> str:
    """Of a take that has just been sung. `is_better` is None if it cannot show the habit."""
    heading = ISSUES[habit.issue].heading
    if is_better is None:
        return f"{heading}: this take cannot show it."
    if is_better:
        return f"{heading}: better." + " Your exercise has carried over." * was_exercised
    return f"{heading}: still there." + " Your exercise has not carried over yet." * was_exercised


def about_habit(habit: Habit, *, was_exercised: bool) -> list[str]:
    """`was_exercised` before her latest whole take, which then says whether it carried over."""
    issue, said = ISSUES[habit.issue], []
    if habit.improved and habit.improved != habit.issue:
        said.append(
            f"{ISSUES[habit.improved].heading}: better in {number(GOOD_TAKES)} takes in a row, so "
            "the plan has moved on."
        )
    if not habit.is_fault:
        return [*said, f"No habit to mend. A next step: {issue.polish_heading.lower()}."]
    said.append(f"Your exercise is for {issue.heading.lower()}: {habit.gist}.")
    if habit.good_takes:
        better = "It carried over: your" if was_exercised else "Your"
        said.append(f"{better} last take was better. One more like it, and the plan moves on.")
    elif habit.is_stuck:
        said.append("Two weeks have not changed this. Show a teacher, who sees what an app cannot.")
    elif was_exercised:
        said.append("It has not carried over into the song yet: your last take still had it.")
    return said
