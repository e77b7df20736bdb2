"""Breathiness is the voice's: it follows the air, and not the microphone or the room."""

from dataclasses import replace

import numpy as np
import pytest

from coach.audio import effects
from coach.audio.decoding import load_take
from coach.issues import ISSUES
from coach.issues.finding import measure_faults
from coach.issues.habits import measure_id
from coach.listening import tone
from coach.listening.frames import measure_frames
from coach.practice.journal.measures import measure_label, stored_id
from coach.reference.performance import listen
from coach.wording.cards import sentence


def rating(take):
    return tone.rating(tone.hear_breathiness(take, measure_frames(take)))


@pytest.fixture
def plain(singing):
    return load_take(singing / "gtsinger" / "ES-Bass-1_vibrato_control.flac").span(0, 6)


def test_more_air_rates_higher_and_never_past_100(plain):
    air = effects.air(plain.samples)
    ratings = [rating(plain.with_samples(plain.samples + k * air)) for k in (0, 0.05, 0.12, 0.4)]
    assert 0 <= ratings[0] < ratings[1] < ratings[2] < ratings[3] <= 100
    assert ratings[0] < tone.BREATHY_FROM < ratings[2]


@pytest.mark.parametrize(
    ("change", "points"),
    [
        (lambda s: np.pad(s / 8, (20_000, 0)), 1),
        (lambda s: effects.low_pass(s, 1500, 1), 12),
        (lambda s: effects.in_room(s, 0.5, 5), 12),
        (lambda s: effects.with_noise(s, 35), 12),
    ],
    ids=["gain and silence", "dull microphone", "room", "noise"],
)
def test_the_recording_hardly_moves_it(plain, change, points):
    changed = plain.with_samples(change(plain.samples))
    assert rating(changed) == pytest.approx(rating(plain), abs=points)


def test_a_span_is_measured_on_its_own_samples(plain):
    later = replace(plain, start_s=7.3)
    assert rating(later) == pytest.approx(rating(plain), abs=0.5)


@pytest.mark.parametrize(
    ("name", "variant", "breathy"),
    [
        ("gtsinger/ES-Bass-1_breathy_breathy.flac", "song", True),
        ("gtsinger/ES-Bass-1_vibrato_control.flac", "song", False),
        ("vocalset/3s_f4_breathy_scales_u.mp3", "vowel", True),
        ("vocalset/f4_straight_u.flac", "vowel", False),
    ],
)
def test_one_singer_is_told_breathy_only_when_they_are(singing, name, variant, breathy):
    heard = listen(load_take(singing / name))
    (found,) = (each for each in measure_faults(heard) if each.issue == "breathy_tone")
    assert (found.detector.variant, found.severity != "polish") == (variant, breathy)
    said = f"rates {found.worst:.0f} on a scale from 0" if breathy else "is clear"
    assert said in sentence(found, heard)


def test_a_journal_keeps_old_decibels_apart_from_ratings():
    old = "Breathy tone: breathiness index (dB)"
    ids = [measure_id("breathy_tone", each) for each in ISSUES["breathy_tone"].detectors]
    assert stored_id(old) not in ids
    assert measure_label(stored_id(old)) == old
    assert all(measure_label(each).endswith("(out of 100)") for each in ids)
