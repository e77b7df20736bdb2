"""How well each line is known. It follows from the tries alone. Every limit is heuristic."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

from coach.practice.journal.tries import Status, Try
from coach.practice.lessons.lines import Notes, SongLine
from coach.practice.lessons.marks import MISSES, Key, is_right, key_of

DAYS_TO_SECURE = 2
_FADING = 0.7  # of a try's say, for each that came after it
_DOUBT = 0.5  # the say of an even chance, so that one try settles little
_FIRM = 0.6  # one slip leaves a line that has been right four times secure; two do not
_LONGEST_GAP_DAYS = 16
_LOST: dict[Status, float] = {"flat": 0.25, "sharp": 0.25, **dict.fromkeys(MISSES, 1)}  # of a note
_LONGEST_NOTE_S = 1.0

State = Literal["new", "shaky", "secure"]


class Attempt(NamedTuple):
    day: date
    is_right: bool
    is_alone: bool  # with no guide, and at full speed
    lost_s: float  # of its notes


@dataclass(frozen=True)
class Standing:
    attempts: tuple[Attempt, ...] = ()

    @cached_property
    def firmness(self) -> float:
        """From 0 to 1. To be right with the guide shows nothing yet."""
        right = weight = 0.0
        for each in (each for each in self.attempts if each.is_alone or not each.is_right):
            right, weight = _FADING * right + each.is_right, _FADING * weight + 1
        return (right + _DOUBT / 2) / (weight + _DOUBT)

    @property
    def rank(self) -> tuple[float, float]:
        """The shakiest is lowest. Of two that are as firm, that with more wrong in it lately."""
        lost_s = sum(each.lost_s * _FADING**age for age, each in enumerate(self.attempts[::-1]))
        return self.firmness, -lost_s

    @cached_property
    def good_days(self) -> list[date]:
        return sorted({each.day for each in self.attempts if each.is_right and each.is_alone})

    @property
    def state(self) -> State:
        if len(self.good_days) >= DAYS_TO_SECURE and self.firmness >= _FIRM:
            return "secure"
        return "shaky" if self.attempts else "new"

    @property
    def gap_days(self) -> int:
        """Until its review. It doubles with each day on which the line had no slip."""
        slipped = max((each.day for each in self.attempts if not each.is_right), default=date.min)
        return next_gap(2 ** sum(day > slipped for day in self.good_days[1:]) / 2)

    def is_due(self, day: date) -> bool:
        return self.state == "secure" and self.good_days[-1] + timedelta(self.gap_days) <= day

    def is_settled(self, day: date) -> bool:
        """More of it on this day would show nothing."""
        is_enough = self.state == "secure" or len(self.good_days) < DAYS_TO_SECURE
        alone = [each for each in self.attempts if each.is_alone or not each.is_right]
        return is_enough and bool(alone) and alone[-1].day == day and alone[-1].is_right


def next_gap(days: float) -> int:
    return int(min(2 * days, _LONGEST_GAP_DAYS))


def _lengths_s(notes: Notes) -> dict[Key, float]:
    return {key_of(n): min(n.end_s - n.start_s, _LONGEST_NOTE_S) for n in notes if n.sure}


def standings(groups: Sequence[Sequence[Notes]], tries: Sequence[Try]) -> list[Standing]:
    """For each group of passages that share what they know. A try counts for a passage if it has
    all of its sure notes, so one that is split keeps its past."""
    keys = [[_lengths_s(notes) for notes in group] for group in groups]
    found: list[list[Attempt]] = [[] for _ in groups]
    for each in tries:
        marks = {(mark.at_s, mark.midi): mark.status for mark in each.marks}
        for own, group in zip(found, keys, strict=True):
            for passage in group:
                if passage and passage.keys() <= marks.keys():
                    right = is_right([marks[key] for key in passage])
                    lost_s = sum(_LOST.get(marks[key], 0) * s for key, s in passage.items())
                    is_alone = each.guide == "none" and not each.slow
                    own.append(Attempt(each.day, right, is_alone, lost_s))
    return [Standing(tuple(own)) for own in found]


def song_map(lines: Sequence[SongLine], tries: Sequence[Try]) -> dict[int, Standing]:
    """By tune, for the lines that can be judged. The tries are oldest first."""
    groups: dict[int, list[Notes]] = {}
    for line in (line for line in lines if line.can_be_judged):
        groups.setdefault(line.tune, []).append(line.notes)
    return dict(zip(groups, standings(list(groups.values()), tries), strict=True))
