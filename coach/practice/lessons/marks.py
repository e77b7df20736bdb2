"""Which notes of a try were right, and whether that makes its line right."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from difflib import SequenceMatcher

import numpy as np

from coach.practice.journal.tries import Guide, Mark, Status, Try
from coach.reference.grading import grade, note_list
from coach.reference.matching import WRONG_CENTS, Match, match
from coach.reference.melody import Line, Melody, Target, fold
from coach.schema import NoteResult, Review

MISSES: frozenset[Status] = frozenset({"low", "high", "missed", "early", "late"})
_OUT_OF_TIME_MS = 350.0  # heuristic: a little over a major slip, so it is another rhythm
_QUICK_S = 0.25  # heuristic: two recordings are seldom cut alike into shorter notes
_LONG_S, _FAR_CENTS = 0.5, 130.0  # heuristic: so long a note, so far off, is never in doubt
_JUDGED_SHARE = 0.6  # heuristic: of a line's notes

Key = tuple[float, float]


def key_of(note: Target) -> Key:
    """A note that is moved is another note, so tries at its line lapse."""
    return round(float(note.start_s), 2), round(float(note.midi), 1)


def is_right(statuses: Sequence[Status]) -> bool:
    judged = [each for each in statuses if each != "unsure"]
    return MISSES.isdisjoint(judged) and len(judged) >= _JUDGED_SHARE * len(statuses)


def _status(note: NoteResult, meant: Target, melody: Melody, *, is_doubtful: bool) -> Status:
    if "missed" in note.faults or "wrong" in note.faults:
        cents = note.error_cents
        found: Status = "missed" if cents is None else "low" if cents < 0 else "high"
        is_plain = meant.end_s - meant.start_s >= _LONG_S and abs(cents or 0) >= _FAR_CENTS
        return "unsure" if is_doubtful and melody.performed and not is_plain else found
    slipped = not melody.performed and abs(note.late_ms or 0) >= _OUT_OF_TIME_MS
    kinds: tuple[Status, ...] = ("early", "late") if slipped else ()
    inexact: tuple[Status, ...] = ("flat", "sharp")
    return next((each for each in (*kinds, *inexact) if each in note.faults), "right")


def followed(sung: Line, melody: Melody, *, in_key: bool) -> tuple[Match, float]:
    """With `in_key`, another key is wrong. Gives its semitones, if she has the tune in it."""
    found = match(sung, melody)
    away = float(fold(found.key_semitones))
    if in_key and 100 * abs(away) >= WRONG_CENTS:
        is_the_tune = np.mean([each.hit for each in found.targets]) >= _JUDGED_SHARE
        return match(sung, melody, same_key=True), away * bool(found.same_song and is_the_tune)
    return found, 0.0


def statuses_of(sung: Line, found: Match, *, in_key: bool = False) -> list[Status]:
    """For each note. Of a line that was begun again, the best time counts.

    Against a recording, a doubtful note is let go if the grade, fitted to a jury, passes the line.
    """
    melody = found.melody
    best = replace(found, passes=[max(found.passes, key=lambda own: sum(o.hit for o in own))])
    passes = melody.performed and grade(sung, best, same_key=in_key).passed
    doubtful = {each.index for each in best.targets if passes and (each.quick or not each.note)}
    statuses: list[Status] = ["missed" if note.sure else "unsure" for note in melody.notes]
    for note in note_list(best):
        if note.number and melody.notes[index := note.number - 1].sure:
            statuses[index] = _status(
                note, melody.notes[index], melody, is_doubtful=index in doubtful
            )
    return statuses


def notes_sung(review: Review, melody: Melody) -> list[tuple[NoteResult, Target]]:
    """A review's notes, each with the note that it is in the melody as that is today."""
    if not (review.melody and review.melody.same_song):
        return []
    sung = [each for each in review.melody.notes if each.number]
    if len(sung) < 2:
        return []
    numbered = [melody.notes[min(each.number or 0, len(melody.notes)) - 1] for each in sung]
    steps = _steps([each.midi for each in sung])
    if steps == _steps([note.midi for note in numbered]):
        return list(zip(sung, numbered, strict=True))
    # The tune has been edited since, or the take left out a repeat.
    sure, pairs = [note for note in melody.notes if note.sure], dict[int, NoteResult]()
    matcher = SequenceMatcher(None, steps, _steps([note.midi for note in sure]), autojunk=False)
    for there, here, size in matcher.get_matching_blocks():
        if size > 1:
            pairs |= {here + n: sung[there + n] for n in range(size + 1)}
    return [(each, sure[index]) for index, each in pairs.items()]


def _steps(midi: list[float]) -> list[int]:
    """A review has each note in the singer's key and octave."""
    return list((np.rint(np.diff(midi)).astype(int) % 12).tolist())


def try_of(review: Review, melody: Melody, made_at: datetime, guide: Guide) -> Try:
    """A whole take. Of a note that was sung twice, the later counts."""
    marks = {
        key_of(note): _status(each, note, melody, is_doubtful=each.end_s - each.start_s < _QUICK_S)
        for each, note in notes_sung(review, melody)
        if note.sure
    }
    listed = tuple(Mark(*key, status) for key, status in marks.items())
    return Try(made_at=made_at, marks=listed, guide=guide, is_whole=True)
