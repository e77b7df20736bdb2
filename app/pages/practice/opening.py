"""The song in hand: read once in a worker, and again only when it changes."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple

from app.jobs.kept_takes import size_bytes
from app.jobs.work import Work
from app.state import clock
from app.state.visit import brief_state
from app.widgets import common, file_reading, measuring_again
from coach.practice.journal.setup import Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.undo import Place
from coach.practice.lessons.from_journal import Past
from coach.practice.lessons.habit import RECENT
from coach.practice.lessons.lesson import Lesson
from coach.practice.lessons.lines import Notes
from coach.practice.lessons.material import Material, material_of
from coach.practice.lessons.own_lines import lines_kept


class Opened(NamedTuple):
    place: Place
    version: str  # changes with the song's files and settings
    setup: Setup
    material: Material
    past: Past
    lesson: Lesson
    now: datetime


@dataclass
class _Read:
    version: str = ""
    setup: Setup | None = None
    material: Work[Material] | None = None
    own_about: object = None
    own: Work[list[Notes]] | None = None


def open_song(journal: Journal, place: Place) -> Opened | None:
    """None if it cannot be read, which it then says."""
    read, query = brief_state(_Read), "SELECT * FROM songs WHERE singer = ? AND name = ?"
    version = f"{hash(tuple(journal.select(query, *place))):x}"
    if version != read.version or not (read.setup and read.material) or _is_lost(read.material):
        read.setup = journal.setup(*place) or Setup()
        job = partial(material_of, read.setup)
        read.version, read.material = version, file_reading.in_worker(job, size_bytes(read.setup))
    refusal = partial(common.failure, "This song cannot be read.")
    if not (material := common.wait_for(read.material, refusal)):
        return None
    past, now = Past.read(journal, place[0]), clock.now()
    if measuring_again.older(list(past.entries[-RECENT:])):
        past = Past.read(journal, place[0])
    own = [] if material.song.melody else _own_lines(journal, read, past)
    lesson = past.lesson(place[1], material, now, own)
    return Opened(place, version, read.setup, material, past, lesson, now)


def _is_lost(work: Work[Material] | Work[list[Notes]]) -> bool:
    return work.cancelled or work.broke_down


def _own_lines(journal: Journal, read: _Read, past: Past) -> list[Notes]:
    if not (habit := past.habit):
        return []
    if (
        read.own_about != (about := (habit.take.id, habit.issue))
        or not read.own
        or _is_lost(read.own)
    ):
        flac = journal.sound(habit.take.id)[1]
        job = partial(lines_kept, flac, journal.sung_to(habit.take.id), habit.at_s)
        read.own_about, read.own = about, file_reading.in_worker(job, len(flac))
    return common.wait_for(read.own) or []
