"""A take against a melody. The voice is synthetic unless a test names a real clip."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coach
from benchmarks.mast import load_exams
from coach import pipeline
from coach.arrays import HOP_S, n_frames
from coach.coaches.built_in import BuiltInCoach
from coach.issues.preferences import Preferences
from coach.listening.analysis import analyse
from coach.listening.notes import Note
from coach.reference import performance
from coach.reference.grading import grade
from coach.reference.matching import match
from coach.reference.melody import Line, Melody, Target
from coach.reference.reading import from_line, load_melody, tunes
from coach.reference.song import Song
from coach.wording.grades import note_label
from examples.voice import Sung, sing
from tests.command_line import lines, run
from tests.support import changed, performed, take_of, write_wav

GRACE = tunes()["amazing-grace"]
SUNG = performed(GRACE, shift=-12)
OF_THE_TUNE = ("PITCH", "RHYTHM")


def review(notes, melody=GRACE, lead_s=0.3, same_key=False):
    take = take_of(sing(notes, lead_s=lead_s))
    return pipeline.run(pipeline.Request(take, song=Song(melody, same_key))).review


def off(result):
    return {note.number: note.status for note in result.melody.notes if note.faults}


def faults(result):
    return {
        d.issue: d for d in result.diagnoses if d.severity != "polish" and d.category in OF_THE_TUNE
    }


def test_an_octave_down_slower_and_two_seconds_late_is_clean():
    result = review(performed(GRACE, shift=-12, slower=1.25), lead_s=2)
    assert (off(result), faults(result), result.melody.warnings) == ({}, {}, [])
    assert (result.melody.octaves, result.melody.notes_hit, result.melody.passed) == (-1, 1, True)
    assert result.melody.notes[0].start_s == pytest.approx(2, abs=0.15)


def test_one_wrong_note_in_a_song_is_a_moment_and_many_are_a_habit():
    one, many = (
        review([replace(n, midi=n.midi + 2 * (at in wrong)) for at, n in enumerate(SUNG)])
        for wrong in ([6], [6, 13, 22])
    )
    assert "occasional" in faults(one)["wrong_notes"].text
    assert "miss three notes" in many.verdict and "miss three notes" not in one.verdict


def test_a_wrong_a_late_and_a_missed_note_are_each_found():
    notes = changed(SUNG, [6], midi=SUNG[6].midi + 2)
    notes[12] = replace(notes[12], duration_s=notes[12].duration_s + 0.25)
    notes[13] = replace(notes[13], duration_s=notes[13].duration_s - 0.25)
    notes[21] = replace(notes[21], rest_s=notes[22].duration_s)
    del notes[22]
    result = review(notes)
    assert off(result) == {7: "wrong", 14: "late", 23: "missed"}
    found = faults(result)
    assert found.keys() == {"wrong_notes", "uneven_pulse"}
    assert "you sing A3 for G3" in found["wrong_notes"].text
    assert len(found["wrong_notes"].regions) == 2
    assert found["uneven_pulse"].evidence[0].value == pytest.approx(250, abs=50)


def test_flat_sharp_early_short_and_extra_notes():
    notes = changed(changed(SUNG, [4], midi=SUNG[4].midi - 0.7), [10], midi=SUNG[10].midi + 0.45)
    notes[27] = replace(notes[27], duration_s=notes[27].duration_s - 0.25)
    notes[28] = replace(notes[28], duration_s=notes[28].duration_s + 0.25)
    notes[32] = replace(notes[32], duration_s=0.4, rest_s=notes[32].duration_s - 0.4)
    notes[15:16] = [replace(notes[15], rest_s=0.1), Sung(notes[15].midi + 4, 0.4, rest_s=0.2)]
    result = review(notes)
    assert off(result) == {5: "flat", 11: "sharp", 29: "early", 33: "cut_short", None: "extra"}
    assert faults(result)["flat_notes"].evidence[0].value == pytest.approx(70, abs=8)
    assert faults(result).keys() >= {"sharp_notes", "uneven_pulse"}
    assert "abrupt_endings" in {each.issue for each in result.diagnoses}


@pytest.mark.parametrize(("issue", "semitones"), [("flat", -0.45), ("sharp", 0.45)])
def test_a_short_note_that_is_listed_as_off_is_a_diagnosis_too(issue, semitones):
    pitches = tunes()["major-scale"].midi
    scale = Melody("", tuple(Target(0.4 * n, 0.4 * n + 0.38, m) for n, m in enumerate(pitches)))
    notes = performed(scale)
    result = review(changed(notes, [4], midi=notes[4].midi + semitones), scale)
    assert off(result) == {5: issue}
    assert faults(result)[f"{issue}_notes"].evidence[0].value == pytest.approx(45, abs=8)


def test_a_note_that_a_recorded_reference_lost_costs_nothing():
    scale = tunes()["major-scale"]
    holed = Melody("teacher", scale.notes[:4] + scale.notes[5:], performed=True)
    whole, heard, written = (
        review(performed(scale), melody)
        for melody in (scale, holed, replace(holed, performed=False))
    )
    assert (off(heard), off(written)) == ({}, {None: "extra"})
    assert heard.melody.score == pytest.approx(whole.melody.score, abs=3)


def test_a_recorded_reference_keeps_a_note_outside_its_key():
    notes = changed(SUNG, [10], midi=SUNG[10].midi - 0.9)
    line = performance.line_of(analyse(take_of(sing(notes))))
    meant = from_line("teacher", line).midi
    assert round(notes[10].midi) not in {round(note.midi) for note in SUNG}
    assert np.abs(meant - round(notes[10].midi)).min() < 0.1


def test_rubato_and_breaths_are_no_fault():
    pace = 1 + 0.12 * np.sin(np.arange(len(SUNG)) / 4)
    notes = [replace(n, duration_s=n.duration_s * p) for n, p in zip(SUNG, pace, strict=True)]
    assert off(review(changed(notes, [8, 27], rest_s=1.0))) == {}


def test_another_key_is_reported_and_counts_only_if_asked():
    notes = performed(tunes()["major-scale"], shift=-3)
    free, strict = (
        review(notes, tunes()["major-scale"], same_key=flag).melody for flag in (False, True)
    )
    assert (free.key_semitones, free.notes_hit, free.passed, free.grade) == (-3, 1, True, 4)
    assert "3 semitones below" in free.warnings[0].replace("three", "3")
    assert (strict.notes_hit, strict.passed) == (0, False)


def test_part_of_the_song_and_the_song_twice():
    part = review(SUNG[16:28]).melody
    assert [(n.number, n.status) for n in part.notes] == [(n, "in_tune") for n in range(17, 29)]
    assert "12 of the melody's 35 notes" in part.warnings[0]
    twice = review([*changed(SUNG[:16], [15], rest_s=1.5), *SUNG[:16]]).melody
    assert [note.number for note in twice.notes] == [*range(1, 17)] * 2


def test_real_takes_of_this_song_and_of_another(singing):
    # The alphabet song has the tune of "Twinkle, twinkle".
    path = singing / "csd" / "alphabet_en001b.mp3"
    same, other = (
        coach.review(path, end_s=33, reference=tune) for tune in ("twinkle", "amazing-grace")
    )
    assert (same.melody.same_song, same.melody.notes_hit > 0.9) == (True, True)
    assert (other.melody.same_song, other.melody.passed) == (False, False)
    assert "different song" in " ".join(other.warnings)
    assert "wrong_notes" not in {each.issue for each in other.diagnoses}


def test_a_real_piano_as_the_reference_and_a_full_mix(singing, clips):
    piano = next(clip for clip in clips if clip.label == "piano reference")
    sung = [clip for clip in clips if clip.dataset == "mast" and clip.kind == "solo"]
    results = lines("grade", *(clip.path for clip in sung), "--reference", piano.path)
    scores = {
        label: [r["score"] for r, c in zip(results, sung, strict=True) if c.label == label]
        for label in ("pass", "fail")
    }
    assert min(scores["pass"]) > max(scores["fail"])
    assert load_melody(piano.path).warnings == ()
    assert load_melody(singing / "medleydb" / "MusicDelta_Rock_mix.flac").lifted


def test_grading_pitch_tracks_follows_the_experts(singing):
    exams = [
        each for each in load_exams() if each.melody == "51_mel1" and len(set(each.grades)) == 1
    ]
    results = lines("grade", *(each.path for each in exams), "--reference", exams[0].references[0])
    agreed = [
        result["passed"] == (exam.grades[0] > 2)
        for result, exam in zip(results, exams, strict=True)
    ]
    assert len(agreed) > 5
    assert np.mean(agreed) > 0.8


def test_a_bad_reference_fails_each_take_with_its_cause(synthetic_take, tmp_path):
    for command in ("grade", "review", "rank"):
        done = run(
            command, synthetic_take, synthetic_take, "--reference", tmp_path / "gone.mid", "--json"
        )
        assert (done.exit_code, done.stdout.count("gone.mid was not found")) == (1, 2)


def test_the_terminal_shows_one_scale(tmp_path):
    path = write_wav(tmp_path / "a.wav", sing(changed(SUNG[:16], [6], midi=SUNG[6].midi + 2)))
    said = run("review", path, "--reference", "amazing-grace").stdout
    assert "94% of notes hit" in said and "G3: wrong" in said
    assert "Score" not in said and "Pass" not in said


def line_of(pitches, lengths_s):
    stops = np.cumsum([n_frames(each) for each in lengths_s])
    notes = [
        Note(int(a), int(b), slice(int(a), int(b)), pitch, True)
        for a, b, pitch in zip([0, *stops[:-1]], stops, pitches, strict=True)
    ]
    return Line(0.0, np.repeat(np.array(pitches, float), np.diff(stops, prepend=0)), notes)


NOTES = st.lists(
    st.tuples(st.integers(55, 75), st.sampled_from([0.32, 0.48, 0.96])), min_size=2, max_size=30
)


@given(NOTES, st.floats(-14, 14), st.sampled_from([0.5, 1, 1.5]))
def test_any_melody_sung_exactly_is_clean_in_any_key_and_tempo(notes, shift, slower):
    pitches, lengths_s = zip(*notes, strict=True)
    melody = Melody("", line_of(pitches, lengths_s).targets())
    found = match(line_of([p + shift for p in pitches], [slower * s for s in lengths_s]), melody)
    assert [each.status for each in found.targets + found.extras] == ["in_tune"] * len(notes)


@given(NOTES, NOTES)
def test_any_singing_against_any_melody_gets_a_legal_grade(sung, written):
    line, melody = (
        line_of(*zip(*sung, strict=True)),
        Melody("", line_of(*zip(*written, strict=True)).targets()),
    )
    result = grade(line, match(line, melody))
    assert result.passed == (result.score >= 50) == (result.grade >= 3)
    assert result.score <= result.pitch + 0.1
    assert result.same_song or not result.passed
    assert all(note.end_s > note.start_s >= 0 for note in result.notes)


def graded(pitches, melody, lengths_s=None):
    line = line_of(
        list(pitches), melody.ends_s - melody.starts_s if lengths_s is None else lengths_s
    )
    return grade(line, match(line, melody))


@pytest.mark.parametrize("kind", ["scale", "arpeggio"])
def test_minor_for_major_fails(kind):
    major, minor = (tunes()[f"{mode}-{kind}"] for mode in ("major", "minor"))
    for result in (graded(minor.midi, major), graded(major.midi, minor)):
        assert (result.same_song, result.passed, result.grade) == (True, False, 2)
    assert graded([major.midi[0], major.midi[1] - 1, *major.midi[2:]], major).grade == 3


def test_a_songs_score_falls_with_its_singing_and_the_worst_is_still_that_song():
    tune = tunes()["twinkle"]
    errors = np.random.default_rng(0).normal(size=len(tune.notes))
    results = [graded(tune.midi + spread * errors, tune) for spread in (0, 0.15, 0.3, 0.6, 1.2)]
    results.append(graded(60 + 0.4 * (tune.midi - 60) + np.cumsum(0.3 * errors), tune))
    scores = [each.score for each in results]
    assert all(each.same_song for each in results)
    assert scores[0] > 97 and max(np.diff(scores[:5])) < -3 and max(scores[4:]) < 35
    for name in ("amazing-grace", "ode-to-joy", "frere-jacques"):
        other = tunes()[name]
        result = graded(other.midi, tune, other.ends_s - other.starts_s)
        assert (result.same_song, result.score < 5) == (False, True)


@pytest.mark.parametrize("late", [[1, 9, 17], [2, 3], [1, 3, 5, 8, 10, 12]])
def test_repeated_notes_that_come_late(late):
    tune = tunes()["twinkle"]
    starts_s = tune.starts_s + 0.25 * np.isin(np.arange(len(tune.notes)), late)
    notes = graded(tune.midi, tune, np.diff([*starts_s, tune.ends_s[-1]])).notes
    assert {n.number - 1: n.status for n in notes if n.faults} == dict.fromkeys(late, "late")
    assert [notes[index].late_ms for index in late] == pytest.approx([250] * len(late), abs=45)


def test_a_recording_is_right_against_itself_and_so_is_the_note_that_it_missed():
    lengths_s, bent = GRACE.ends_s - GRACE.starts_s, np.zeros(len(GRACE.notes))
    bent[[4, 10, 20]] = -0.45, 0.4, -0.4
    teacher = from_line("teacher", line_of((GRACE.midi + bent).tolist(), lengths_s))
    for share, expected in ((1, []), (0, []), (-1, ["sharp", "flat", "sharp"])):
        notes = graded(GRACE.midi + share * bent, teacher, lengths_s).notes
        assert [note.status for note in notes if note.faults] == expected


def test_the_note_list_follows_strictness_and_what_is_on_purpose():
    notes = changed(
        changed(SUNG[:16], [4], midi=SUNG[4].midi - 0.36), [10], midi=SUNG[10].midi + 0.26
    )
    take, known = take_of(sing(notes)), None
    for preferences, expected in (
        (Preferences(), {5: "flat"}),
        (Preferences(strictness="gentle"), {}),
        (Preferences(strictness="strict"), {5: "flat", 11: "sharp"}),
        (Preferences("none", "strict", frozenset({"flat_notes"})), {11: "sharp"}),
    ):
        result = pipeline.run(pipeline.Request(take, BuiltInCoach(preferences), Song(GRACE), known))
        known = result.performance
        assert off(result.review) == expected
    assert note_label(result.review.melody.notes[4]).endswith("cents flat on purpose")


def test_real_poor_singers_are_graded_low_and_the_teacher_is_right(singing):
    folder = singing.parent / "songs" / "rated"
    takes = [folder / f"{name}.flac" for name in ("teacher", "kari")]
    teacher, poor = lines("grade", *takes, "--reference", takes[0])
    assert [note for note in teacher["notes"] if note["faults"]] == []
    assert (poor["same_song"], poor["grade"], len(poor["notes"])) == (
        True,
        1,
        len(teacher["notes"]),
    )


def test_memory_grows_with_the_length_and_not_its_square():
    def peak_bytes(count):
        line = line_of(
            np.random.default_rng(0).integers(55, 72, count).tolist(), [20 * HOP_S] * count
        )
        melody = Melody("", tuple(Target(t.start_s, t.end_s, t.midi) for t in line.targets()))
        tracemalloc.start()
        match(line, melody)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(800) < 5 * peak_bytes(200)
