"""The plan against a plain rotation of the lines, on simulated learners.

python -m benchmarks.learners

Their memory is a model of our own, with invented constants. It tests the scheduler's logic, and
says nothing of how real people learn.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import cycle
from statistics import fmean

from coach.practice.journal.tries import Goal, Guide, Mark, Try
from coach.practice.lessons.lesson import WARM_UP_S, Lesson
from coach.practice.lessons.lines import SongLine, length_s, song_lines
from coach.practice.lessons.marks import key_of
from coach.practice.lessons.schedule import schedule
from coach.practice.lessons.tasks import WARM_UP, Task
from coach.practice.lessons.turns import SLOW
from coach.reference.melody import Melody, Target

START = datetime(2027, 3, 1, 19, tzinfo=UTC)
N_DAYS, N_MINUTES, N_SONGS = 10, 10, 10
# What one try teaches of what is left to learn, and the chance of missing a day.
KINDS = {"quick": (0.35, 0.0), "slow": (0.15, 0.0), "absent": (0.25, 0.4)}
_FORM = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 6, 7)  # a chorus comes again
_HELP: dict[Guide, float] = {"voice": 0.5, "note": 0.15, "none": 0.0}
_FIRST_DAYS, _SPACING = 4.0, 2.0  # for which a line lasts, and their growth with a day's recall
_BETWEEN_S = 5.0


def song(rng: random.Random) -> list[SongLine]:
    tunes = [[60 + rng.randint(-n, n) for _ in range(8)] for n in rng.choices((2, 4, 7), k=14)]
    notes = (
        Target(at_s, at_s + 0.6, midi, syllable="la\n" if n == 7 else "la ")
        for line, tune in enumerate(_FORM)
        for n, midi in enumerate(tunes[tune])
        for at_s in [6 * line + 0.6 * n]
    )
    return song_lines(Melody("song", tuple(notes)))


@dataclass
class Learner:
    lines: list[SongLine]
    rate: float
    rng: random.Random
    known: dict[int, float] = field(default_factory=dict)  # the chance of a tune being right alone
    lasts_days: dict[int, float] = field(default_factory=dict)
    recalled: set[int] = field(default_factory=set)  # today

    def sing(self, task: Task, at: datetime, *, is_whole: bool = False) -> Try:
        marks, asked = [], set(task.notes)
        for line in self.lines:
            if not (own := [note for note in line.notes if note in asked]):
                continue
            known, share = self.known.get(line.tune, 0.0), len(own) / len(line.notes)
            helped = known + (1 - known) * (_HELP[task.guide] + 0.15 * task.slow)
            is_right = self.rng.random() < helped**share
            miss = None if is_right else self.rng.choice(own)
            marks += [Mark(*key_of(note), "low" if note is miss else "right") for note in own]
            if is_right or task.listen_first:  # a wrong try with no model teaches nothing
                ease = fmean(each.hardness for each in self.lines) / line.hardness
                self.known[line.tune] = known + (1 - known) * min(self.rate * ease, 0.9) * share
            if is_right and task.guide == "none":
                self.recalled.add(line.tune)
        sung_s = length_s(task.notes) / (SLOW if task.slow else 1)
        spent_s = sung_s * (1 + task.listen_first) + _BETWEEN_S
        about = {"guide": task.guide, "slow": task.slow, "spent_s": spent_s, "is_whole": is_whole}
        return Try.model_validate({"made_at": at, "marks": marks, **about})

    def sleep(self) -> None:
        for tune in self.known:
            growth = _SPACING if tune in self.recalled else 1
            self.lasts_days[tune] = self.lasts_days.get(tune, _FIRST_DAYS) * growth
            self.known[tune] *= math.exp(-1 / self.lasts_days[tune])
        self.recalled.clear()

    @property
    def share_right(self) -> float:
        return fmean(self.known.get(line.tune, 0.0) for line in self.lines)


def by_plan(learner: Learner, missed: set[int]) -> list[Try]:
    goal = Goal(made_at=START, due_on=(START + timedelta(N_DAYS)).date(), minutes=N_MINUTES)
    tries: list[Try] = []

    def lesson(at: datetime) -> Lesson:
        return Lesson(at.date(), goal, learner.lines, tries, days_sung={t.day for t in tries})

    for day in range(N_DAYS):
        today = lesson(at := START + timedelta(day))
        if (kind := schedule(today).days[0].kind) != "rest" and day not in missed:
            while task := lesson(at).next_task({WARM_UP.title}, today.song_s * (kind == "run")):
                tries.append(learner.sing(task, at))
            if kind == "run":
                notes = tuple(note for line in learner.lines for note in line.notes)
                whole = Task("", "", notes, "none", listen_first=False)
                tries.append(learner.sing(whole, at, is_whole=True))
        learner.sleep()
    return tries


def by_rotation(learner: Learner, planned: list[Try]) -> None:
    """Each line in turn, with the guide and then alone, for as long each day as the plan took."""
    turns: Iterator[Task] = cycle(
        task
        for line in learner.lines
        for task in (Task("", "", line.notes), Task("", "", line.notes, "none", listen_first=False))
    )
    for at in (START + timedelta(day) for day in range(N_DAYS)):
        left_s = sum(each.spent_s for each in planned if each.day == at.date())
        while left_s > 0:
            left_s -= learner.sing(next(turns), at).spent_s
        learner.sleep()


def compared(kind: str, seed: int) -> tuple[float, float, float]:
    """The share of lines right on the day by the plan and by rotation, and the minutes taken."""
    (rate, absence), rng = KINDS[kind], random.Random(seed)
    lines, missed = song(rng), {day for day in range(N_DAYS) if rng.random() < absence}
    planned, rotated = (Learner(lines, rate, random.Random(seed)) for _ in range(2))
    by_rotation(rotated, tries := by_plan(planned, missed))
    spent_s = sum(each.spent_s for each in tries) + WARM_UP_S * len({each.day for each in tries})
    return planned.share_right, rotated.share_right, spent_s / 60


def main() -> None:
    print("| Simulated learner | Plan | Rotation | Songs in which the plan is ahead | Minutes |")
    print("| --- " * 5 + "|")
    for kind in KINDS:
        found = [compared(kind, seed) for seed in range(N_SONGS)]
        plan, rotation, minutes = map(fmean, zip(*found, strict=True))
        ahead = sum(ours > other for ours, other, _ in found)
        print(f"| {kind} | {plan:.0%} | {rotation:.0%} | {ahead}/{N_SONGS} | {minutes:.0f} |")


if __name__ == "__main__":
    main()
