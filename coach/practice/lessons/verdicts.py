"""What the microphone heard during a turn, judged: which notes, and one thing to change."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from coach.arrays import to_db
from coach.audio.take import Samples, Take, peak
from coach.errors import NoSingingError
from coach.issues import ISSUES
from coach.issues.definition import MINOR
from coach.issues.finding import all_findings
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.check import SILENT_PEAK
from coach.listening.frames import measure_frames
from coach.listening.scene import Source, hear_scene
from coach.practice.journal.tries import ExerciseTry, Mark, Status, Try
from coach.practice.lessons.exercises import UNJUDGED, exercise_for
from coach.practice.lessons.her_voice import her_voice
from coach.practice.lessons.marks import MISSES, followed, is_right, key_of, statuses_of
from coach.practice.lessons.turns import Turn
from coach.reference.melody import Line, Melody
from coach.reference.performance import Performance, line_of, listen
from coach.reference.song import Song

_SUNG_SHARE = 0.35  # heuristic: of the notes' time; less is a cough or a false start
_LOUDER_DB = 6.0  # heuristic: more than a step towards the microphone gives
_BETWEEN_S = 3.0  # heuristic: for reading a verdict
_CHANGES: dict[Status, str] = {
    "low": "Go higher on {}.",
    "high": "Go lower on {}.",
    "missed": "Do not leave out {}.",
    "early": "Wait for {}.",
    "late": "Come in sooner on {}.",
    "flat": "Lift {} a little.",
    "sharp": "Ease {} down a little.",
}
_NOT_HEARD = "No singing was heard. Come in when it says Sing."
_OVER_THE_MUSIC = " If you did, turn the speaker down."


@dataclass(frozen=True)
class Verdict:
    """With no `record` it was no try."""

    advice: str
    is_right: bool | None = None
    notes: tuple[bool | None, ...] = ()  # None where one was not judged
    record: Try | ExerciseTry | None = None
    voice: Take | None = None
    level_db: float | None = None  # of an exercise; it compares only within a sitting


def judge(
    heard: Samples,
    turn: Turn,
    now: datetime,
    preferences: Preferences = DEFAULTS,
    usual_db: float | None = None,
) -> Verdict:
    """`usual_db` is the level of her first exercise in this sitting."""
    assert turn.melody
    voice, found = her_voice(heard, turn), None
    if peak(voice.samples) > SILENT_PEAK:
        if turn.task.issue and turn.task.is_judged:
            found = _of_exercise(voice, turn, now, preferences, usual_db)
        else:
            found = _of_line(voice, turn, now)
    if not found:
        return Verdict(_NOT_HEARD + _OVER_THE_MUSIC * turn.is_accompanied)
    return replace(found, voice=voice)


def _is_enough(sung: Line, melody: Melody) -> bool:
    due_s = float((melody.ends_s - melody.starts_s).sum())
    return sum(note.duration_s for note in sung.notes) >= _SUNG_SHARE * due_s


def _of_line(voice: Take, turn: Turn, now: datetime) -> Verdict | None:
    task, melody, frames = turn.task, turn.melody, measure_frames(voice)
    sung = Line.from_f0(frames.origin_s, frames.f0_hz, frames.voiced, frames.level_db)
    if not (melody and _is_enough(sung, melody)):
        return None
    found, away = followed(sung, melody, in_key=turn.is_accompanied or task.guide == "note")
    source = hear_scene(frames).source[frames.voiced].mean(axis=0).argmax()
    if source != Source.SINGING and not (source == Source.SPEECH and found.same_song):
        return None
    if task.issue:
        return Verdict(UNJUDGED, record=_exercised(turn, now, None))
    statuses = statuses_of(sung, found, in_key=bool(away))
    pairs = zip(task.notes, statuses, strict=True)
    marks = tuple(Mark(*key_of(note), status) for note, status in pairs if note.sure)
    right = is_right([mark.status for mark in marks])
    advice = _one_change(melody, statuses) or ("" if right else "Give each quick note its pitch.")
    if away and not right:
        advice = f"Start {'lower' if away > 0 else 'higher'}: you are in another key."
    record = Try(made_at=now, marks=marks, guide=task.guide, slow=task.slow, spent_s=_spent_s(turn))
    return Verdict(advice, right, _shown(statuses), record)


def _shown(statuses: list[Status]) -> tuple[bool | None, ...]:
    return tuple(None if each == "unsure" else each not in MISSES for each in statuses)


def _one_change(melody: Melody, statuses: list[Status]) -> str:
    """The first miss, since later ones often follow from it; or else the longest inexact note."""
    misses = [n for n, status in enumerate(statuses) if status in MISSES]
    inexact = [n for n, status in enumerate(statuses) if status in _CHANGES]
    if not inexact:
        return ""
    if 2 * len(misses) > len(statuses):
        return "Listen to where the tune goes."
    index = misses[0] if misses else max(inexact, key=(melody.ends_s - melody.starts_s).item)
    word = melody.words[index]
    name = {0: "the first note", len(statuses) - 1: "the last note"}.get(index, f"note {index + 1}")
    if word:
        name = f"“{word}”" if melody.words.count(word) == 1 else f"{name}, in “{word}”"
    return _CHANGES[statuses[index]].format(name)


def _of_exercise(
    voice: Take, turn: Turn, now: datetime, preferences: Preferences, usual_db: float | None
) -> Verdict | None:
    task, melody = turn.task, turn.melody
    try:
        heard = listen(voice, Song(melody))
    except NoSingingError:
        return None
    if not (melody and _is_enough(line_of(heard), melody)):
        return None
    verdict = by_measure(heard, task.issue, preferences)
    level_db = round(float(to_db(np.mean(np.square(voice.samples)))), 1)
    if verdict.is_right and usual_db is not None and level_db > usual_db + _LOUDER_DB:
        verdict = Verdict("That was much louder, so it gets no tick. Keep to an easy volume.")
    return replace(verdict, record=_exercised(turn, now, verdict.is_right), level_db=level_db)


def _exercised(turn: Turn, now: datetime, passed: bool | None) -> ExerciseTry:
    issue, level = turn.task.issue, turn.task.level
    return ExerciseTry(made_at=now, issue=issue, level=level, passed=passed, spent_s=_spent_s(turn))


def _spent_s(turn: Turn) -> float:
    return round(turn.end_s + _BETWEEN_S, 1)


def by_measure(heard: Performance, issue: str, preferences: Preferences = DEFAULTS) -> Verdict:
    """By the issue's own detectors and limits, as in a review."""
    exercise, melody = exercise_for(issue), heard.song.melody
    assert melody
    own = [each for each in all_findings(heard, preferences) if each.issue == issue]
    own = [each for each in own if exercise.variant in (None, each.detector.variant)]
    faults = [each for each in own if each.is_fault]
    if ISSUES[issue].mend == "move" and not faults:  # to miss a note altogether mends nothing
        if not heard.match:
            return Verdict("That was another tune. Listen once more.", False)
        if not is_right(statuses := statuses_of(line_of(heard), heard.match)):
            return Verdict(_one_change(melody, statuses) or exercise.tip, False, _shown(statuses))
    if not (own or exercise.none_is_good):
        return Verdict("The coach could not measure that one, so it gets no tick.")
    spans = [(e.first, e.stop) for f in faults for e in f.events if f.scale.size(e.value) >= MINOR]
    notes: list[bool | None] = [None] * len(melody.notes)
    for each in heard.targets:
        first, stop = heard.frames_between(each.start_s, each.end_s)
        shared = (min(stop, b) - max(first, a) > min(stop - first, b - a) / 2 for a, b in spans)
        notes[each.index or 0] = not any(shared)
    advice = f"{ISSUES[issue].heading}. {exercise.tip}" if faults else ""
    return Verdict(advice, not faults, tuple(notes))
