"""A small song, tries at it, and a synthetic singer who takes her turn."""

from datetime import UTC, datetime, timedelta

import numpy as np

from coach.audio.take import RATE_HZ
from coach.practice.journal.tries import Goal, Mark, Try
from coach.practice.lessons.lesson import Lesson
from coach.practice.lessons.lines import song_lines
from coach.practice.lessons.marks import key_of
from coach.reference.melody import Melody, Target
from examples.voice import sing
from tests.support import changed, performed

START = datetime(2027, 3, 1, 19, tzinfo=UTC)
EASY, HARD, CHORUS = (60, 62, 64, 62, 60, 59), (60, 67, 62, 71, 64, 72), (64, 65, 67, 65, 64, 62)
WORDS = ("one ", "two ", "three ", "four ", "five ", "six\n")


def melody_of(*tunes):
    notes = (
        Target(4 * line + n / 2, 4 * line + (n + 1) / 2, midi, syllable=WORDS[n])
        for line, tune in enumerate(tunes)
        for n, midi in enumerate(tune)
    )
    return Melody("song", tuple(notes))


MELODY = melody_of(EASY, CHORUS, HARD, CHORUS)
LINES = song_lines(MELODY)


def tried(notes, day=0, miss=None, **how):
    marks = [Mark(*key_of(note), "low" if n == miss else "right") for n, note in enumerate(notes)]
    return Try(made_at=START + timedelta(day), marks=marks, **how)


def lesson_on(day, tries=(), lines=LINES, due_in=None, minutes=10):
    due_on = None if due_in is None else (START + timedelta(due_in)).date()
    goal, today = Goal(made_at=START, due_on=due_on, minutes=minutes), START + timedelta(day)
    return Lesson(today.date(), goal, lines, tries, days_sung={each.day for each in tries})


def in_turn(turn, where=None, shift=0, **faults):
    """What a microphone hears of her, with headphones."""
    notes = changed(performed(turn.melody, shift), where, **faults)
    voice = 0.2 * sing(notes, lead_s=turn.her_s)
    return np.pad(voice, (0, RATE_HZ // 5)) + noise(len(voice) + RATE_HZ // 5)


def noise(n_samples, level=1e-4):
    return np.float32(level * np.random.default_rng(0).standard_normal(n_samples))
