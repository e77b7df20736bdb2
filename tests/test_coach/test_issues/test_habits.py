"""Habits and moments, the verdict and the score: on the synthetic voice, then on real singers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import coach
from benchmarks.songs import load_rated, songs_folder
from coach.audio import effects
from coach.coaches.built_in import BuiltInCoach
from coach.issues import ISSUES
from coach.issues.fitted import Norm
from coach.issues.habits import moment_limit
from coach.issues.preferences import STRICTNESS, STYLES, Preferences
from coach.listening.notes import Note
from coach.listening.tuning import find_tuning
from coach.wording.cards import fill
from examples.takes import tune
from examples.voice import sing
from tests.support import changed, review_by, review_of, take_of

TUNE = tune()
NORM = Norm(mean=0.3, spread=0.2, chances=4, own=0.5, limit=0.6, noise=0.2)


def off(semitones_at, notes=TUNE):
    return [replace(note, midi=note.midi + semitones_at(i)) for i, note in enumerate(notes)]


def faults(review):
    return {d.issue: d for d in review.diagnoses if d.severity != "polish"}


def test_one_flat_note_is_worded_as_a_moment_and_many_as_a_habit():
    one = review_of(sing(off(lambda i: -0.45 * (i == 9))))
    many = review_of(sing(off(lambda i: -0.4 * (i in (1, 4, 9, 14, 19, 23)))))
    assert faults(one)["flat_notes"].text.startswith("One of 28 held notes sits flat")
    assert "occasional" in faults(one)["flat_notes"].text
    assert one.verdict.endswith("One place to work on: the flat note at 0:06.")
    assert faults(many)["flat_notes"].text.startswith(("Five of ", "Six of "))
    assert many.verdict.endswith("some held notes are flat.")
    assert many.score < one.score
    assert many.areas["PITCH"].rating < one.areas["PITCH"].rating


def test_where_no_tuning_holds_the_habit_is_named_and_no_note_is_marked():
    errors = np.random.default_rng(0).uniform(-0.5, 0.5, len(TUNE))
    review = review_of(sing(off(errors.__getitem__)))
    issues = {d.issue for d in review.diagnoses}
    assert not issues & {"flat_notes", "sharp_notes"}
    assert all(r.end_s - r.start_s > 1.5 for r in faults(review)["off_centre_notes"].regions)
    assert all(each.category != "PITCH" for each in review.strengths)


def test_steady_quarter_tones_are_taken_as_meant_and_said_to_be():
    review = review_of(sing(off(lambda i: -0.5 * (TUNE[i].midi == 61))))
    assert faults(review) == {}
    assert any("quarter tones" in warning for warning in review.warnings)


def test_the_shared_maqam_is_not_called_flat(singing):
    review = coach.review(singing.parent / "cases" / "quarter-tones-called-flat" / "take.ogg")
    assert [d for d in faults(review).values() if d.category == "PITCH"] == []
    assert any("quarter tones" in warning for warning in review.warnings)


def test_an_area_with_nothing_to_measure_has_no_rating():
    review = review_of(sing(changed(TUNE[:3], consonant_db=None, vowel="a", duration_s=1.0)))
    assert list(review.areas) == list(coach.Category)
    assert review.areas["DICTION"] == coach.Area(
        rating=None, text="Too few sounds such as “s” and “t” were heard to judge your words."
    )
    assert (review.areas["PITCH"].rating, review.score) == (None, None)


def test_the_strictest_style_leaves_an_unbroken_line_alone():
    strict = BuiltInCoach(Preferences("classical", "strict"))
    assert "choppy_line" not in faults(review_by(strict, take_of(sing(TUNE))))


@pytest.mark.parametrize("style", STYLES)
def test_no_preference_makes_the_ideal_a_fault(style):
    for name, issue in ISSUES.items():
        for scale in (detector.scale for detector in issue.detectors):
            for strictness in STRICTNESS:
                moved = Preferences(style, strictness).moved(name, scale)
                assert (moved.minor - scale.ideal) * (scale.minor - scale.ideal) > 0, name


def test_one_of_a_unit_is_singular():
    text = fill("{a:.0f} cents, {b:.0f} cents, {c} seconds", {"a": 1.2, "b": 21, "c": 0.1})
    assert text == "1 cent, 21 cents, 0.1 seconds"


sizes = st.lists(st.floats(0, 4), min_size=1, max_size=80)


@given(sizes, st.floats(0, 2))
def test_singing_worse_never_shrinks_a_habit(sizes, step):
    assert NORM.likely_habit([sizes[0] + step, *sizes[1:]]) >= NORM.likely_habit(sizes) - 1e-9


@given(sizes, st.floats(3, 600))
def test_a_moment_is_past_the_limit_and_a_longer_take_asks_for_more(sizes, sung_s):
    limits = [moment_limit(sizes, NORM, s, often_style=False) for s in (sung_s, 2 * sung_s)]
    assert 1 <= limits[0] <= limits[1]


@pytest.mark.parametrize("count", [4, 40])
def test_random_pitches_fit_no_key_however_few(count):
    pitches = np.random.default_rng(0).uniform(50, 70, (600 // count, count))
    takes = [
        [Note(30 * n, 30 * n + 30, slice(0, 20), m, True) for n, m in enumerate(row)]
        for row in pitches
    ]
    assert np.mean([find_tuning(notes).fit for notes in takes]) < -0.2


@pytest.fixture(scope="module")
def rated(singing):
    """These singers were in view when the limits were set: this guards them, and proves nothing."""
    teacher = coach.review(songs_folder() / "rated" / "teacher.flac")
    return teacher, [(marks, coach.review(path)) for path, marks in load_rated().items()]


def test_scores_follow_the_musicians_and_use_their_range(rated):
    teacher, singers = rated
    overall = [(marks["overall"], review.score) for marks, review in singers]
    pitch = [(marks["pitch"], review.areas["PITCH"].rating) for marks, review in singers]
    assert spearmanr(overall).statistic >= 0.7 and spearmanr(pitch).statistic >= 0.8
    assert all(teacher.score - score >= 2 for mark, score in overall if mark <= 2)
    assert len(faults(teacher)) <= 1


def test_only_those_who_cannot_hold_a_tune_begin_by_matching_a_note(rated):
    for marks, review in rated[1]:
        lost = marks["pitch"] <= 2
        assert ("matching a single note" in review.verdict) == lost
        assert review.corrections[0].text.startswith("Do this before the song") == lost
        assert len(review.diagnoses) == len(review.corrections) == 5


def test_a_baroque_tuning_changes_no_habit(rated):
    path = songs_folder() / "rated" / "zhiy.flac"
    samples = coach.audio.decoding.load_take(path).samples
    lower = review_of(effects.retuned(samples, 1200 * np.log2(415 / 440)))
    usual = next(review for _, review in rated[1] if review.take.name == path.name)
    assert {*faults(lower)} == {*faults(usual)}
    assert lower.top3[0] == usual.top3[0]
    assert lower.score == pytest.approx(usual.score, abs=0.2)
