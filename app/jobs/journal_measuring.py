"""Measures kept takes again, one at a time, and stores each as it is done."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from app.jobs.kept_takes import measure_again
from app.jobs.work import LYRICS_LIMITS, LYRICS_WORKERS, TAKE_LIMITS, WORKERS, T, Work
from coach import CoachError
from coach.coaches.catalogue import DEFAULT_MODEL
from coach.practice.journal.entries import Entry
from coach.practice.journal.store import Journal


def in_worker(job: Callable[..., T], entry: Entry, work: Work[Any]) -> T:
    """`job` is given the take, its sound, its song's set-up and its music."""
    journal = Journal()
    setup, flac = journal.setup(entry.singer, entry.song), journal.sound(entry.id)[1]
    given = partial(job, entry, flac, setup, journal.sung_to(entry.id))
    if setup and setup.settings.lyrics:
        return LYRICS_WORKERS.run(given, LYRICS_LIMITS, work.stop)
    return WORKERS.run(given, TAKE_LIMITS, work.stop)


def measure_takes(entries: Sequence[Entry], work: Work[list[str]], *, rewrite: bool) -> list[str]:
    """Gives why any take could not be. A language model's review is never rewritten."""
    journal, failures = Journal(), []
    for done, entry in enumerate(entries):
        work.advance("Measuring takes again, so that they can be compared", done / len(entries))
        try:
            again = in_worker(measure_again, entry, work)
            review = again.review if rewrite and entry.review.model == DEFAULT_MODEL else None
            drawn = again.tracks if review or not journal.sound(entry.id)[0] else None
            journal.revise(entry.id, again.measures, review, drawn)
        except CoachError as error:
            if work.stop.is_set():
                raise
            failures.append(f"{entry.review.take.name} stays as it was. {error}")
    return failures
