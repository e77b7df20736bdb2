"""What a worker does for a lesson."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from app.jobs.kept_takes import kept_take, open_setup
from app.jobs.measuring import SungTo
from app.jobs.music import Prepared, Recipe
from coach.audio.decoding import decode_take
from coach.errors import CoachError
from coach.issues.finding import measure_faults
from coach.issues.preferences import Preferences
from coach.listening.frames import measure_frames
from coach.listening.scene import hear_scene
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import review_again
from coach.practice.journal.setup import Setup
from coach.practice.lessons.turns import Turn
from coach.practice.lessons.verdicts import Verdict, judge
from coach.practice.lessons.weak_phrase import weak_phrase
from coach.practice.sing_along.arranging import Arrangement
from coach.reference.accompaniment import other_notes
from coach.wording.cards import sentence
from coach.wording.plain import plain_sentence
from visualizers.playback import to_flac


class Judged(NamedTuple):
    verdict: Verdict
    flac: bytes  # her voice, if it was asked for


def get_ready(turn: Turn) -> None:
    """Loads the networks while the first line plays."""
    hear_scene(measure_frames(turn.sound.span(0, 1)))


def judge_try(
    wav: bytes,
    turn: Turn,
    now: datetime,
    preferences: Preferences,
    usual_db: float | None,
    *,
    keeps_sound: bool,
) -> Judged:
    found = judge(decode_take(wav, "try").samples, turn, now, preferences, usual_db)
    flac = to_flac(found.voice) if keeps_sound and found.voice else b""
    return Judged(replace(found, voice=None), flac)


def run_through_music(setup: Setup) -> Prepared | None:
    """The backing alone, with no notes to follow. None if the song has none."""
    opened, settings, file = open_setup(setup), setup.settings, setup.melody
    melody, how = opened.melody, Arrangement(settings.semitones)
    if opened.backing:
        timed = melody if opened.chart or settings.melody_is_timed else None
        recipe = Recipe(opened.backing.name, how, timed, opened.backing, chart=opened.chart)
    elif file and melody and melody.parts and other_notes(file.data, file.name, melody):
        recipe = Recipe(file.name, how, melody, score=file.data)
    else:
        return None
    made = recipe.prepare()
    return made._replace(along=replace(made.along, notes=()))


def weakest_line(
    entry: Entry, flac: bytes, setup: Setup | None, sung_to: SungTo | None, issue: str
) -> tuple[str, dict[str, bytes]]:
    """What was heard there, and the ways to hear it."""
    result = review_again(kept_take(entry, flac), entry.review, setup, sung_to)
    heard = result.performance
    for each in (*result.findings, *measure_faults(heard, result.preferences)):
        if each.issue == issue:
            said = plain_sentence(each, heard, result.review.phrases) or sentence(each, heard)
            return said, {label: to_flac(t) for label, t in weak_phrase(heard, each).items()}
    raise CoachError("The song's settings have changed since. Press Measure again in the journal.")
