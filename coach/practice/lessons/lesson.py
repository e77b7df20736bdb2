"""One song on one day: what is known, and what to sing next. Nothing here is stored."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from itertools import pairwise

from coach.practice.journal.tries import ExerciseTry, Goal, Try
from coach.practice.lessons import ladder
from coach.practice.lessons.exercises import next_level
from coach.practice.lessons.lines import SongLine, length_s
from coach.practice.lessons.song_map import Standing, song_map, standings
from coach.practice.lessons.tasks import WARM_UP, Task

WARM_UP_S = 60.0
_JOINED_S = 4.0  # heuristic: after a longer break, a line is a fresh start
_RUN_IN_S = 5.0  # heuristic: enough of the song to know the place by
_LONGEST_JOIN_S = 25.0  # heuristic
_RUN_SHARE = 0.5  # heuristic: of the song's notes
_UNJUDGED = "It plays twice. Too few of its notes are sure, so it gets no tick."


@dataclass(frozen=True)
class Lesson:
    today: date
    goal: Goal
    lines: Sequence[SongLine] = ()
    tries: Sequence[Try] = ()  # at this song, oldest first
    exercise: Sequence[Task] = ()  # its levels
    exercise_tries: Sequence[ExerciseTry] = ()  # at that exercise, under any song
    days_sung: Collection[date] = ()  # any song

    @cached_property
    def known(self) -> dict[int, Standing]:
        """By tune."""
        return song_map(self.lines, self.tries)

    @cached_property
    def todays(self) -> list[Try]:
        return [each for each in self.tries if each.day == self.today]

    @property
    def spent_s(self) -> float:
        exercised = [each for each in self.exercise_tries if each.day == self.today]
        return sum(t.spent_s for t in self.todays) + sum(t.spent_s for t in exercised)

    @property
    def song_s(self) -> float:
        return length_s([*self.lines[0].notes, *self.lines[-1].notes]) if self.lines else 0.0

    @property
    def has_run_through(self) -> bool:
        """A kept take of one line is none, nor is a run-through that broke off early."""
        least = _RUN_SHARE * sum(note.sure for line in self.lines for note in line.notes)
        return any(each.is_whole and len(each.marks) >= least for each in self.todays)

    @cached_property
    def exercise_task(self) -> Task | None:
        return next_level(self.exercise, self.exercise_tries, self.today) if self.exercise else None

    @cached_property
    def open_today(self) -> set[int]:
        """The tunes at which there is more to do today."""
        return {tune for tune in self.known if self.task_at(self.lines[tune])}

    def hardest_first(self) -> list[SongLine]:
        """Of those that have never been right without the guide."""
        own = (self.lines[tune] for tune, known in self.known.items() if not known.good_days)
        return sorted(own, key=lambda ln: ln.hardness * (self.known[ln.tune].firmness - 1.5))

    def coming_back(self, day: date) -> list[SongLine]:
        """Those that need another day, or their review. The shakiest are first."""
        tunes = [
            tune
            for tune, known in self.known.items()
            if known.good_days and (known.state == "shaky" or known.is_due(day))
        ]
        return [self.lines[tune] for tune in sorted(tunes, key=lambda n: self.known[n].rank)]

    def warm_up(self, skipped: Collection[str]) -> Task | None:
        return None if self.today in self.days_sung or WARM_UP.title in skipped else WARM_UP

    def next_task(self, skipped: Collection[str] = (), spare_s: float = 0.0) -> Task | None:
        """None when today's minutes, less `spare_s`, are used or there is no more to do."""
        if task := self.warm_up(skipped):
            return task
        if self.spent_s and self.spent_s + WARM_UP_S + spare_s >= 60 * self.goal.minutes:
            return None
        return next((each for each in self._tasks() if each and each.title not in skipped), None)

    def task_at(self, line: SongLine, since: datetime | None = None) -> Task | None:
        """`since` she pressed the line, which she may have finished earlier today."""
        if not line.can_be_judged:
            return Task(line.name, _UNJUDGED, line.notes, is_judged=False)
        known = self.known[line.tune]
        todays = [each for each in self.todays if not since or each.made_at >= since]
        own = ladder.tries_at(line.notes, todays, or_piece=True)
        if known.is_settled(self.today) and (own or not since):
            return None
        task = ladder.next_task(line.name, line.notes, known, own, is_join=False)
        return task and (task if own else self._led_in(task, line))

    def _led_in(self, task: Task, line: SongLine) -> Task:
        """She has not heard it yet today, and it may have no words to know it by."""
        before = self.lines[line.index - 1].notes if line.index and not task.listen_first else ()
        run_in = tuple(n for n in before if n.start_s >= line.notes[0].start_s - _RUN_IN_S)
        how = f"{task.how} Come in after the line before."
        return replace(task, how=how, run_in=run_in) if run_in else task

    def _tasks(self) -> Iterator[Task | None]:
        yield self.exercise_task
        waiting = [*self.coming_back(self.today), *self.hardest_first()]
        # A line that she has begun is finished first, however its tries have changed the order.
        begun = [ln for ln in waiting if ladder.tries_at(ln.notes, self.todays[-1:], or_piece=True)]
        yield from map(self.task_at, [*begun, *waiting])
        yield from self._joins()

    def _joins(self) -> Iterator[Task]:
        pairs: dict[tuple[int, int], list[tuple[SongLine, SongLine]]] = {}
        for one, other in pairwise(self.lines):
            is_secure = all(
                self.known.get(n.tune, Standing()).state == "secure" for n in (one, other)
            )
            is_near = other.notes[0].start_s - one.notes[-1].end_s < _JOINED_S
            if is_secure and is_near and length_s(one.notes + other.notes) <= _LONGEST_JOIN_S:
                pairs.setdefault((one.tune, other.tune), []).append((one, other))
        groups = [[one.notes + other.notes for one, other in own] for own in pairs.values()]
        for own, known in zip(pairs.values(), standings(groups, self.tries), strict=True):
            alone = [each for each in known.attempts if each.is_alone]
            if not (alone and alone[-1].is_right):
                one, other = own[0]
                notes, title = one.notes + other.notes, f"Lines {one.number} and {other.number}"
                tries = ladder.tries_at(notes, self.todays, or_piece=False)
                if task := ladder.next_task(title, notes, known, tries, is_join=True):
                    task = replace(task, how=f"Join them. {task.how}")
                    yield task if tries else self._led_in(task, one)
