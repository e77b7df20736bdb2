"""Each detector on a synthetic voice: it names its fault, in the right place, and only then."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coach.audio.decoding import load_take
from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.choice import find_faults
from coach.issues.definition import MAJOR, MINOR
from coach.issues.finding import measure_faults
from coach.notation import clock
from coach.reference.performance import listen
from coach.taxonomy import Category
from coach.wording.cards import exercise, sentence
from examples.takes import tune
from examples.voice import Sung
from tests.support import analysis_of, changed, span_of

TUNE = tune()
ENDS = (6, 13, 20, 27)


def shifted(notes, semitones_at):
    return [replace(note, midi=note.midi + semitones_at(i)) for i, note in enumerate(notes)]


def timed(factor_at):
    return [replace(n, duration_s=n.duration_s * factor_at(i)) for i, n in enumerate(TUNE)]


def chopped():
    return [n if n.rest_s else replace(n, duration_s=0.3, rest_s=0.2, release_s=0.03) for n in TUNE]


def inside(index, *middle):
    """A long note in two halves, with a pause or with `middle` between them."""
    note = replace(TUNE[index], duration_s=0.7, vibrato_cents=0)
    first = replace(note, rest_s=0 if middle else 0.35, release_s=0.03)
    second = replace(note, consonant_db=None, attack_s=0.03)
    return [*TUNE[:index], first, *middle, second, *TUNE[index + 1 :]]


def mumbled():
    return changed(TUNE, consonant_db=-45)


# The notes, and one on which a region must lie.
PLANTED = {
    "flat_notes": (shifted(TUNE, lambda i: -0.45 * (i == 9)), 9),
    "sharp_notes": (shifted(TUNE, lambda i: 0.45 * (i == 11)), 11),
    "off_centre_notes": (shifted(TUNE, lambda i: 0.4 * (-1) ** (i // 3) * (i % 3 == 0)), None),
    "unsteady_pitch": (changed(TUNE, [13], wobble_cents=45, vibrato_cents=0), 13),
    "key_drift": (shifted(TUNE, lambda i: -0.8 * i / 27), 26),
    "choppy_line": (chopped(), 9),
    "weak_consonants": (mumbled(), None),
    "fading_phrase_ends": (changed(TUNE, [13, 20], fade_db=16), 20),
    "sagging_phrase_ends": (changed(TUNE, [20], sag_cents=60, vibrato_cents=0), 20),
    "noisy_breaths": (changed(TUNE, ENDS[:3], breath_db=-13), None),
    "breathy_tone": (changed(TUNE, range(14, 21), noise_db=-14, tilt_db=-5), 16),
    "dull_tone": (changed(TUNE, tilt_db=-9, noise_db=-70), None),
    "scooping": (changed(TUNE, [2, 6, 13, 14], scoop_cents=280, vibrato_cents=0), 14),
    "register_break": (inside(13, Sung(62, 0.16, vowel="a", tilt_db=-4)), None),
    "uneven_vibrato": (changed(TUNE, ENDS, vibrato_cents=60, vibrato_unevenness=0.45), None),
    "flat_dynamics": (changed(TUNE, level_db=0), None),
}


def faults(notes):
    return {f.issue for f in find_faults(analysis_of(notes)) if f.severity != "polish"}


def test_every_detector_is_tested_and_they_cover_every_category():
    tests = "".join(
        path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("test_*.py")
    )
    assert [name for name, issue in ISSUES.items() if issue.detectors and name not in tests] == []
    assert all(issue.drill for issue in ISSUES.values() if any(d.fault for d in issue.detectors))
    assert {CATEGORY_OF[issue] for issue in PLANTED} == set(Category)


@pytest.mark.parametrize("issue", PLANTED)
def test_a_planted_fault_is_named_placed_and_given_a_drill(issue):
    notes, index = PLANTED[issue]
    analysis = analysis_of(notes)
    finding = {finding.issue: finding for finding in find_faults(analysis)}[issue]
    text, time = sentence(finding, analysis), clock(finding.regions[0].start_s)
    assert finding.severity != "polish", text
    assert time in text
    if index is not None:
        middle_s = np.mean(span_of(notes, index)) + 0.2 * notes[index].duration_s
        assert any(r.start_s <= middle_s <= r.end_s for r in finding.regions), finding
    drill = exercise(finding, analysis)
    assert time in drill
    assert "It has worked when" in drill


def test_a_flat_note_is_named_and_measured():
    finding = find_faults(analysis := analysis_of(PLANTED["flat_notes"][0]))[0]
    assert "C♯4 at 0:06" in sentence(finding, analysis)
    assert finding.evidence[0].value == pytest.approx(45, abs=5)


def test_a_note_more_than_half_a_semitone_flat_is_not_called_sharp():
    assert faults(shifted(TUNE, lambda i: -0.65 * (i == 18))) == {"flat_notes"}


def test_the_last_ending_counts_though_digital_silence_follows():
    assert faults(changed(TUNE, [27], sag_cents=60, vibrato_cents=0)) == {"sagging_phrase_ends"}


def test_a_sagging_ending_is_not_also_a_flat_note():
    assert faults(changed(TUNE, ENDS, sag_cents=75, vibrato_cents=0)) == {"sagging_phrase_ends"}


@pytest.mark.parametrize("key_midi", [36, 45.4, 57, 64.5, 75])
def test_good_singing_has_no_fault_from_c2_to_c6_in_any_tuning(key_midi):
    assert faults(tune(key_midi)) == set()


@pytest.mark.parametrize(("extent_cents", "rate_hz"), [(40, 7), (71, 6), (120, 5)])
def test_vibrato_is_judged_by_its_centre(extent_cents, rate_hz):
    notes = changed(timed(lambda i: 1.6), vibrato_cents=extent_cents, vibrato_hz=rate_hz)
    analysis = analysis_of(notes)
    assert len(analysis.notes) == len(notes)
    assert np.median([v.rate_hz for v in analysis.vibratos]) == pytest.approx(rate_hz, abs=0.2)
    extents_cents = [vibrato.extent_cents for vibrato in analysis.vibratos]
    assert np.median(extents_cents) == pytest.approx(extent_cents, rel=0.15)
    assert not {f.issue for f in find_faults(analysis) if f.size >= MINOR} & {
        "flat_notes",
        "sharp_notes",
        "unsteady_pitch",
        "uneven_vibrato",
    }


def test_a_slow_wide_vibrato_is_a_wobble():
    assert "unsteady_pitch" in faults(changed(TUNE, ENDS, vibrato_cents=70, vibrato_hz=3.5))


def test_a_slide_is_one_gesture():
    slide = [Sung(57 + step / 10, 0.015) for step in range(70)]
    analysis = analysis_of([*TUNE[:7], Sung(57, 0.8), *slide, Sung(64, 1.2)])
    assert [round(note.midi) for note in analysis.phrases[-1].notes] == [57, 64]


def test_a_loud_consonant_is_not_a_breath():
    assert analysis_of(changed(TUNE, consonant_db=0)).breaths == []


def test_with_nothing_to_follow_timing_is_not_judged():
    hurried = timed(lambda i: 1 - 0.2 * np.clip((i - 12) / 6, 0, 1))
    assert not {f.issue for f in measure_faults(analysis_of(hurried))} & {"rushing", "dragging"}


def test_a_warm_up_that_climbs_by_semitones_is_in_tune():
    steps = [0, 2, 4, 5, 7, 5, 4, 2, 0]
    notes = [
        replace(TUNE[n % 6], midi=55 + up + step, rest_s=0.6 * (n == 8))
        for up in range(4)
        for n, step in enumerate(steps)
    ]
    assert not {issue for issue in faults(notes) if CATEGORY_OF[issue] == Category.PITCH}


def test_a_chromatic_tune_sung_exactly_is_in_tune():
    steps = np.random.default_rng(1).integers(0, 12, len(TUNE))
    notes = [replace(note, midi=55 + int(step)) for note, step in zip(TUNE, steps, strict=True)]
    assert not {issue for issue in faults(notes) if CATEGORY_OF[issue] == Category.PITCH}


def test_a_real_vowel_exercise_gets_no_diction_claim(singing):
    for name in ("f2_vibrato_e", "m9_straight_u", "f6_straight_a"):
        findings = find_faults(listen(load_take(singing / "vocalset" / f"{name}.flac")))
        assert "weak_consonants" not in {finding.issue for finding in findings}


@given(
    st.sampled_from([d.scale for i in ISSUES.values() for d in i.detectors]),
    st.floats(-3, 3),
    st.floats(0.01, 3),
)
def test_a_worse_value_is_never_a_smaller_size(scale, start, step):
    milder, worse = (scale.minor + k * (scale.major - scale.minor) for k in (start, start + step))
    assert scale.size(milder) < scale.size(worse)
    assert (scale.size(scale.minor), scale.size(scale.major)) == (MINOR, MAJOR)
