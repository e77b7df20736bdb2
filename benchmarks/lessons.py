"""A lesson's verdicts, on singers and melodies that were left out of tuning.

python -m benchmarks.lessons [PART...] [--tuning]

The parts are mast, lines, map, exercises and speaker. `--tuning` takes the others.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from unittest.mock import patch

import numpy as np
import soxr
from scipy import signal

from benchmark_bridge.ear.plants import PLANTS, Excerpt, Plant
from benchmarks.clips import excerpt, load_clips
from benchmarks.edits import EDITS, MELODY_EDITS, Edit
from benchmarks.learners import START
from benchmarks.mast import load_exams
from benchmarks.songs import Exercise, load_exercises, load_karaoke, read_rows, songs_folder
from coach.arrays import Floats, smooth
from coach.audio.decoding import load_take
from coach.audio.psola import reshape
from coach.audio.take import RATE_HZ, Samples, Take
from coach.errors import NoSingingError
from coach.listening.analysis import Analysis, analyse
from coach.listening.backing.transform import cut
from coach.pipeline import Request, run
from coach.practice.journal.tries import Guide
from coach.practice.lessons.exercises import UNHEARD, Voice, exercise_for
from coach.practice.lessons.lines import SongLine, length_s, song_lines
from coach.practice.lessons.marks import is_right, statuses_of, try_of
from coach.practice.lessons.material import Material
from coach.practice.lessons.song_map import song_map
from coach.practice.lessons.tasks import Task
from coach.practice.lessons.turns import Turn, turn_for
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
_SONG_S, _N_PLANTED, _WRONG_SEMITONES = 40.0, 2, 2
_SPEAKER_HZ, _DRIFT, _NOISE = (300, 7000), 5e-5, 0.003  # of a phone, and under the voice
Rows = Iterator[tuple[str, bool]]  # a row's title, and one outcome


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


def _in_turn(samples: Samples, line: SongLine, turn: Turn) -> Samples:
    """That line of a take alone, where the turn expects it."""
    first, stop = (round(s * RATE_HZ) for s in (line.notes[0].start_s, line.notes[-1].end_s))
    lead = round(0.05 * RATE_HZ)
    before = round(turn.her_s * RATE_HZ) - lead
    return np.pad(cut(samples, first - lead, stop), (before, RATE_HZ // 3))


def of_lines() -> Rows:
    for exercise in _students():
        melody, lines = _labelled(exercise)
        samples = load_take(exercise.path).samples
        for line, worst_cents in lines:
            task = Task("", "", line.notes, "none", listen_first=False)
            turn = turn_for(task, Material(Song(melody)), 0, UNHEARD)
            verdict = judge(_in_turn(samples, line, turn), turn, START)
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
    return [tune in bad for tune in sorted(known, key=lambda n: known[n].firmness)[: len(bad)]]


@cache
def _rooms() -> list[Samples]:
    return [load_take(path).samples for path in sorted((songs_folder() / "rooms").glob("*.flac"))]


def _in_room(sound: Floats, seed: int) -> Samples:
    room = _rooms()[seed % len(_rooms())]
    heard = signal.oaconvolve(sound, room)[int(np.abs(room).argmax()) :][: len(sound)]
    return np.asarray(heard * sound.std() / heard.std(), np.float32)


def _amateurs() -> Iterator[tuple[Take, Analysis, Melody, Samples]]:
    """One song of each. Its melody is her own notes, as a teacher's recording gives them."""
    for song in {s.singer: s for s in load_karaoke() if s.held_out == HELD_OUT}.values():
        heard = analyse(take := load_take(song.path).span(0, _SONG_S))
        band = load_take(song.path.with_name(song.path.name.replace("voice", "backing")))
        yield take, heard, from_line("song", line_of(heard)), band.samples


def of_map() -> Rows:
    for exercise in _students()[::2]:
        melody, labelled = _labelled(exercise)
        bad = {line.tune for line, cents in labelled if cents >= WRONG_CENTS}
        if 0 < len(bad) < len(labelled):
            lines = [line for line, _ in labelled]
            for each in _shakiest([load_take(exercise.path)], melody, lines, bad):
                yield "The map's shakiest lines have labelled mistakes, after one take", each
    for seed, (take, heard, melody, _) in enumerate(_amateurs()):
        lines, cents = song_lines(melody), np.zeros(len(heard.frames))
        tunes = sorted({line.tune for line in lines})
        bad = set(np.random.default_rng(seed).permutation(tunes)[:_N_PLANTED].tolist())
        for line in (line for line in lines if line.tune in bad):
            note = max(line.notes, key=lambda note: note.end_s - note.start_s)
            cents[slice(*heard.frames_between(note.start_s, note.end_s))] = 100 * _WRONG_SEMITONES
        planted = reshape(take, heard, smooth(cents, 3))
        takes = [take.with_samples(_in_room(planted, seed + n)) for n in range(2)]
        for each in _shakiest(takes, melody, lines, bad):
            yield "… or planted ones, after two takes in real rooms", each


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
    for clip in list(clips.values())[:: 1 if HELD_OUT else 5]:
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


def through_speaker(played: Samples, n_samples: int, seed: int) -> Samples:
    """Small, overdriven and on a clock of its own, in a real room."""
    sound = soxr.resample(np.tanh(1.5 * played), RATE_HZ * (1 + _DRIFT * (seed % 3 - 1)), RATE_HZ)
    sound = signal.sosfilt(signal.butter(2, _SPEAKER_HZ, "band", fs=RATE_HZ, output="sos"), sound)
    return _in_room(cut(sound, 0, n_samples), seed)


def of_speaker() -> Rows:
    """She is the record's own singer, resynthesised 15 cents up and 40 ms late."""
    spent_s = []
    for seed, (take, heard, melody, band) in enumerate(_amateurs()):
        hers = np.pad(reshape(take, heard, np.full(len(heard.frames), 15)), (RATE_HZ // 25, 0))
        song, lines = Song(melody), song_lines(melody)
        cases: list[tuple[Material, Guide]] = [
            (Material(song), "voice"),
            (Material(song, singer=take.samples), "voice"),
            (Material(song, band=band, singer=take.samples), "voice"),
            (Material(song, band=band + 0.2 * cut(take.samples, 0, len(band))), "none"),
        ]
        for n, (material, guide) in enumerate(cases):
            line = lines[n % len(lines)]
            task = Task("", "", line.notes, guide, listen_first=guide == "voice")
            turn = turn_for(task, material, 0, Voice(round(heard.easy_midi)))
            voice = _in_turn(np.asarray(hers, np.float32), line, turn)
            her_part, rng = slice(round(turn.her_s * RATE_HZ), None), np.random.default_rng(seed)
            voice /= 20 * voice[her_part].std()
            speaker = through_speaker(turn.sound.samples, len(voice), seed + n)
            speaker /= 20 * speaker[her_part].std()
            noise = np.asarray(_NOISE / 20 * rng.standard_normal(len(voice)), np.float32)
            verdict = judge(speaker + noise, turn, START)
            yield "The speaker alone is no try", verdict.record is None
            yield (
                "A right line is right, with headphones",
                bool(judge(voice + noise, turn, START).is_right),
            )
            for gain, how in ((1, "as loud as her"), (3, "10 dB louder")):
                began_s = time.process_time()
                verdict = judge(voice + gain * speaker + noise, turn, START)
                spent_s.append(time.process_time() - began_s)
                yield f"… with the speaker {how}", bool(verdict.is_right)
    usual_s, most_s = np.median(spent_s), max(spent_s)
    print(f"Judging through a speaker: median {usual_s:.2f} s of CPU, at most {most_s:.2f} s.\n")


_PARTS = {
    "mast": of_mast,
    "lines": of_lines,
    "map": of_map,
    "exercises": of_exercises,
    "speaker": of_speaker,
}


def main() -> None:
    rows = defaultdict(list)
    for name in [each for each in _PARTS if each in sys.argv] or _PARTS:
        for title, outcome in _PARTS[name]():
            rows[title].append(outcome)
    print("| Measure | Result | Count |\n| --- | --- | --- |")
    for title, own in rows.items():
        print(f"| {title} | {np.mean(own):.1%} | {sum(own)}/{len(own)} |")


if __name__ == "__main__":
    main()
