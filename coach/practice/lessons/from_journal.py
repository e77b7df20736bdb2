"""A lesson, from what the journal holds of one singer."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import median

from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import EASY_MIDI, SIZE
from coach.practice.journal.practice import practised
from coach.practice.journal.progress import whole_takes
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import ExerciseTry, Goal, Practised, Try, day_of
from coach.practice.lessons.exercises import UNHEARD, Voice, levels
from coach.practice.lessons.habit import Habit, habit_of
from coach.practice.lessons.lesson import Lesson
from coach.practice.lessons.lines import Notes
from coach.practice.lessons.marks import notes_sung, try_of
from coach.practice.lessons.material import Material
from coach.practice.lessons.own_lines import lines_from


@dataclass(frozen=True)
class Past:
    """One singer's, oldest first."""

    entries: Sequence[Entry]
    practised: Sequence[Practised]
    with_music: frozenset[str] = frozenset()  # ids of takes
    range_midi: tuple[int, int] | None = None

    @classmethod
    def read(cls, journal: Journal, singer: str) -> "Past":
        query = "SELECT take FROM filed WHERE coalesce(sung_to, assignment) NOT NULL"
        with_music = frozenset(str(take) for (take,) in journal.select(query))
        records = practised(journal, singer)[0]
        return cls(journal.entries(singer), records, with_music, journal.range_midi(singer))

    @cached_property
    def habit(self) -> Habit | None:
        return habit_of(self.entries)

    @property
    def voice(self) -> Voice:
        heard = [each.measures[EASY_MIDI] for each in self.entries if EASY_MIDI in each.measures]
        if heard:
            return Voice(round(heard[-1]), self.range_midi)
        return Voice(sum(self.range_midi) // 2, self.range_midi) if self.range_midi else UNHEARD

    @cached_property
    def exercise_tries(self) -> list[ExerciseTry]:
        own = (each.record for each in self.practised if isinstance(each.record, ExerciseTry))
        return [each for each in own if self.habit and each.issue == self.habit.issue]

    @property
    def was_exercised(self) -> bool:
        """Before the latest whole take that could show the habit."""
        if not (self.habit and self.exercise_tries):
            return False
        takes = (e for e in whole_takes(self.entries) if SIZE + self.habit.issue in e.measures)
        return any(each.kept_at > self.exercise_tries[0].made_at for each in takes)

    def is_better_in(self, take: Entry) -> bool | None:
        """The habit, in a take that is not yet kept. None if that cannot show it."""
        whole = whole_takes([*self.entries, take])
        if self.habit and whole and whole[-1] is take and SIZE + self.habit.issue in take.measures:
            return self.habit.focus.is_better_in(take)
        return None

    def lesson(
        self, song: str, material: Material, now: datetime, own: Sequence[Notes] = ()
    ) -> Lesson:
        """`own` has the exercise's lines, for a song with no melody."""
        records = [each for each in self.practised if each.song == song]
        goals = [each.record for each in records if isinstance(each.record, Goal)]
        tries = [each.record for each in records if isinstance(each.record, Try)]
        if melody := material.song.melody:
            stored = {each.take for each in records}
            for each in (e for e in self.entries if e.song == song and e.id not in stored):
                # Nothing says whether a take's music had the tune in it.
                was_guided, kept_at = each.id in self.with_music, each.kept_at.astimezone()
                tried = try_of(each.review, melody, kept_at, "voice" if was_guided else "none")
                tries += [tried] if tried.marks else []
        habit, exercise = self.habit, []
        if habit and (habit.is_fault or not melody):
            own = own or self._own_lines(song, material)
            exercise = levels(habit.issue, habit.variant, self.voice, own)
        sung = {each.record.day for each in self.practised if not isinstance(each.record, Goal)}
        return Lesson(
            day_of(now),
            goals[-1] if goals else Goal(made_at=now),
            material.lines,
            sorted(tries, key=lambda each: each.made_at),
            exercise,
            self.exercise_tries,
            sung | {day_of(each.kept_at.astimezone()) for each in self.entries},
        )

    def _own_lines(self, song: str, material: Material) -> list[Notes]:
        """Where and as she sang the fault, if that was in this song. Or else its opening."""
        if not ((habit := self.habit) and (melody := material.song.melody)):
            return []
        if habit.take.song == song and (sung := notes_sung(habit.take.review, melody)):
            hers, written = min(sung, key=lambda pair: abs(pair[0].start_s - habit.at_s))
            return lines_from(material.lines, written.start_s, round(hers.midi - written.midi))
        return lines_from(material.lines, 0, round(self.voice.easy_midi - median(melody.midi)))
