"""A lesson's verdicts, on singers and melodies that were left out of tuning.

python -m benchmarks.lessons [PART...] [--tuning]

The parts are mast, lines, map, exercises, delay, added and speaker. `--tuning` takes the other
singers.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmark_bridge.ear.plants import PLANTS, Excerpt, Plant
from benchmarks.clips import excerpt, load_clips
from benchmarks.edits import EDITS, MELODY_EDITS, Edit
from benchmarks.learners import START
from benchmarks.mast import load_exams
from benchmarks.songs import Exercise, load_exercises, load_karaoke, read_rows
from benchmarks.turns import (
    Rows,
    amateurs,
    in_room,
    in_turn,
    of_added_songs,
    of_speaker,
    sung_again,
)
from benchmarks.verdict_delay import delays_s
from coach.arrays import Floats
from coach.audio.decoding import load_take
from coach.audio.psola import reshape
from coach.audio.take import RATE_HZ, Take
from coach.errors import NoSingingError
from coach.listening.analysis import Analysis, analyse
from coach.pipeline import Request, run
from coach.practice.lessons.exercises import UNHEARD, exercise_for
from coach.practice.lessons.lines import SongLine, length_s, song_lines
from coach.practice.lessons.marks import is_right, statuses_of, try_of
from coach.practice.lessons.material import Material
from coach.practice.lessons.song_map import song_map
from coach.practice.lessons.tasks import Task
from coach.practice.lessons.turns import turn_for
from coach.practice.lessons.verdicts import by_measure, judge
from coach.reference import grading
from coach.reference.matching import WRONG_CENTS
from coach.reference.melody import Melody, Target, fold
from coach.reference.performance import line_of, listen
from coach.reference.reading import from_line
from coach.reference.song import Song
from coach.reference.tracks import read_track
from fitting.grade import fit, hear_all

HELD_OUT = "--tuning" not in sys.argv
_BORDER_CENTS = 20.0  # round the limit, where the labeller's pitch and ours may well differ
_LONGEST_NOTE_S = 1.2
_TARGETS = {"A line,": "90%", "The map": "85%", "A try": "85%", "Its": "85%", "From the": "All"}
_N_PLANTED, _N_TIMED = 2, 10


def of_mast() -> Rows:
    """Half of the melodies. The grade that excuses a doubtful note is fitted on the other half."""
    exams = load_exams()
    own = sorted({exam.melody for exam in exams})[HELD_OUT::2]
    matches, cues = hear_all(exams)
    others = np.array([exam.melody not in own for exam in exams])
    weights = fit(cues[others], [exam for exam in exams if exam.melody not in own])
    with patch.object(grading, "_weights", lambda: weights):
        for exam, found in zip(exams, matches, strict=True):
            if exam.melody in own:
                sung = read_track(exam.path.read_bytes(), exam.path.name)
                agrees = is_right(statuses_of(sung, found)) == exam.passed
                yield "A line, as the jury has it (`mast`)", agrees
                yield f"… of those that it {'passed' if exam.passed else 'failed'}", agrees


def _labelled(exercise: Exercise) -> tuple[Melody, list[tuple[SongLine, float]]]:
    """Each line, with its worst note's cents from its median key. No rhythm is written, so the
    melody has the student's own."""
    table = read_rows(f"sight-singing/{exercise.path.stem}.notes.csv")
    rows = np.array([[*row.values()] for row in table], float)
    onsets_s, sung_midi, _, midi = rows[rows[:, 2] >= 0].T
    places, sung = np.arange(len(midi)), onsets_s >= 0
    starts_s = np.interp(places, places[sung], onsets_s[sung]) + 0.02 * np.cumsum(~sung)
    starts_s = np.maximum.accumulate(starts_s) + 1e-3 * places  # a few labels are out of order
    ends_s = np.minimum(np.append(starts_s[1:], np.inf), starts_s + _LONGEST_NOTE_S)
    melody, found = Melody("exercise", tuple(map(Target, starts_s, ends_s, midi))), []
    for line in song_lines(melody):
        own = np.isin(starts_s, [note.start_s for note in line.notes])
        away = (sung_midi - midi)[own]
        worst = 100 * np.abs(fold(away - np.median(away))).max() if sung[own].all() else np.inf
        found.append((replace(line, tune=line.index), float(worst)))
    return melody, found


def _students() -> list[Exercise]:
    return [each for each in load_exercises() if each.held_out == HELD_OUT]


def of_lines() -> Rows:
    for exercise in _students():
        melody, lines = _labelled(exercise)
        samples = load_take(exercise.path).samples
        for line, worst_cents in lines:
            task = Task("", "", line.notes, "none", listen_first=False)
            turn = turn_for(task, Material(Song(melody)), 0, UNHEARD)
            verdict = judge(in_turn(samples, line, turn), turn, START)
            agrees = verdict.is_right == (worst_cents < WRONG_CENTS)
            yield "A line, as the labels have it (`sight-singing`)", agrees
            if abs(worst_cents - WRONG_CENTS) >= _BORDER_CENTS:
                yield "… where the worst note is under 60 cents out, or over 100", agrees
            yield "… taken for a try", verdict.record is not None


def _shakiest(
    takes: list[Take], melody: Melody, lines: list[SongLine], bad: set[int]
) -> list[bool]:
    """As many tunes as have a mistake. A tie is settled by their order in the song."""
    reviews = (run(Request(take, song=Song(melody))).review for take in takes)
    known = song_map(lines, [try_of(review, melody, START, "none") for review in reviews])
    return [tune in bad for tune in sorted(known, key=lambda n: known[n].rank)[: len(bad)]]


def of_map() -> Rows:
    for exercise in _students()[::2]:
        melody, labelled = _labelled(exercise)
        bad = {line.tune for line, cents in labelled if cents >= WRONG_CENTS}
        if 0 < len(bad) < len(labelled):
            lines = [line for line, _ in labelled]
            for each in _shakiest([load_take(exercise.path)], melody, lines, bad):
                yield "The map's shakiest lines have labelled mistakes, after one take", each
    for seed, (take, heard, melody, _) in enumerate(amateurs(HELD_OUT)):
        lines = song_lines(melody)
        tunes = sorted({line.tune for line in lines})
        bad = set(np.random.default_rng(seed).permutation(tunes)[:_N_PLANTED].tolist())
        planted = sung_again(take, heard, [line for line in lines if line.tune in bad])
        takes = [take.with_samples(in_room(planted, seed + n)) for n in range(2)]
        for each in _shakiest(takes, melody, lines, bad):
            yield "The map's shakiest lines have planted mistakes, after two takes", each


def _planted(plant: Plant, take: Take, heard: Analysis) -> Floats | None:
    span = plant.place(heard)
    return plant.apply(Excerpt(take, heard), span, plant.amounts[1]) if span else None


def _edited(edit: Edit, take: Take, heard: Analysis) -> Floats | None:
    return edit(take.samples, heard)


def _passage(take: Take, lines: list[SongLine], least_s: float, least_notes: int) -> Take | None:
    """Whole lines from the first, as an exercise's last level has them."""
    notes: list[Target] = []
    for line in lines:
        notes += line.notes
        if length_s(notes) >= least_s and len(notes) >= least_notes:
            own = take.span(max(notes[0].start_s - 0.3, 0), notes[-1].end_s + 0.3).samples
            return Take("", own, len(own) / RATE_HZ)
    return None


def of_exercises() -> Rows:
    """The ear test's clear faults and the ledger's edits. A twin is resynthesised too."""
    faults: dict[str, Callable[[Take, Analysis], Floats | None]] = {
        **{issue: partial(_edited, edit) for issue, edit in (EDITS | MELODY_EDITS).items()},
        **{plant.issue: partial(_planted, plant) for plant in PLANTS},
    }
    clips = {c.singer: c for c in load_clips() if c.is_plain and c.held_out == HELD_OUT}
    for clip in list(clips.values()):
        whole = excerpt(clip)
        lines = song_lines(from_line("", line_of(analyse(whole))))
        by_need = defaultdict(list)
        for issue in faults:
            by_need[exercise_for(issue).least_s, exercise_for(issue).least_notes].append(issue)
        for need, issues in by_need.items():
            if take := _passage(whole, lines, *need):
                yield from _tries(take, {issue: faults[issue] for issue in issues})


def _tries(take: Take, faults: dict[str, Callable[[Take, Analysis], Floats | None]]) -> Rows:
    try:
        song = Song(from_line("", line_of(heard := analyse(take))))
        twin = listen(take.with_samples(reshape(take, heard, np.full(len(heard.frames), 2))), song)
    except NoSingingError:
        twin = None
    yield "… of passages, those that are taken for singing", twin is not None
    if not twin:
        return
    for issue, plant in faults.items():
        if (samples := plant(take, heard)) is not None:
            try:
                fails = (
                    by_measure(listen(take.with_samples(samples), song), issue).is_right is False
                )
            except NoSingingError:
                fails = False
            passes = by_measure(twin, issue).is_right is True
            yield "A try with the exercise's fault planted fails", fails
            yield "Its clean twin passes", passes
            yield f"`{issue}` fails", fails
            yield f"`{issue}`'s twin passes", passes


def of_delay() -> Rows:
    found_s = delays_s(next(s for s in load_karaoke() if s.held_out == HELD_OUT), _N_TIMED)
    about = f"median {np.median(found_s):.2f} s, at most {max(found_s):.2f} s"
    for each_s in found_s:
        yield f"From the end of a line to its verdict, under 1 s ({about})", each_s < 1


_PARTS: dict[str, Callable[[], Rows]] = {
    "mast": of_mast,
    "lines": of_lines,
    "map": of_map,
    "exercises": of_exercises,
    "delay": of_delay,
    "added": partial(of_added_songs, HELD_OUT),
    "speaker": partial(of_speaker, HELD_OUT),
}


def main() -> None:
    rows = defaultdict(list)
    for name in [each for each in _PARTS if each in sys.argv] or _PARTS:
        for title, outcome in _PARTS[name]():
            rows[title].append(outcome)
    print("| Measure | Result | Count | Target |\n| --- | --- | --- | --- |")
    for title, own in rows.items():
        target = next((said for start, said in _TARGETS.items() if title.startswith(start)), "")
        print(f"| {title} | {np.mean(own):.1%} | {sum(own)}/{len(own)} | {target} |")


if __name__ == "__main__":
    main()
