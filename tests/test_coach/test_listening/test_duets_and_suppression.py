"""A second voice, and a recorder that turns held notes down: neither is the singer's fault."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

import coach
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ
from coach.listening.analysis import analyse
from coach.listening.check import Hazard
from examples.takes import LINE_NOTES, tune
from examples.voice import sing
from tests.support import changed, review_of, span_of, take_of

LINES = tune()[: 2 * LINE_NOTES]
ENDS = (LINE_NOTES - 1, 2 * LINE_NOTES - 1)


def harmony(notes, semitones):
    return sing([replace(note, midi=note.midi + semitones) for note in notes], seed=1)


def assert_only_the_duet_is_named(review):
    assert len(review.warnings) == 1
    assert "Two voices seem to sing at once throughout" in review.warnings[0]
    assert (review.diagnoses, review.strengths, review.excluded, review.score) == ([], [], [], None)


def test_a_duet_is_named_and_nothing_is_judged(singing):
    path = singing.parent / "cases" / "duet-judged-as-one-voice" / "take.ogg"
    assert_only_the_duet_is_named(coach.review(path))


def test_a_softer_voice_a_fifth_above_is_heard():
    assert_only_the_duet_is_named(review_of(sing(LINES) + 0.5 * harmony(LINES, 7)))


def test_the_solo_lines_of_a_take_are_still_coached():
    solo, shared = sing(changed(LINES, ENDS, sag_cents=75, vibrato_cents=0)), LINES[:LINE_NOTES]
    review = review_of(np.r_[solo, 0.6 * (sing(shared) + harmony(shared, -3.4))])
    assert "Two voices seem to sing at once in" in review.warnings[0]
    assert review.diagnoses[0].issue == "sagging_phrase_ends"
    cards = [*review.diagnoses, *review.strengths]
    assert max(region.end_s for card in cards for region in card.regions) < len(solo) / RATE_HZ


def test_two_real_singers_are_a_duet_but_an_echo_or_a_band_is_not(singing):
    def sound(name):
        samples = load_take(singing.parent / "songs" / name).samples[: 14 * RATE_HZ]
        return 0.05 * samples / samples.std()

    voice = sound("karaoke/kenshin_2.voice.opus")
    beside = {
        "singer": voice + sound("karaoke/khair_2.voice.opus"),
        "band": voice + sound("karaoke/kenshin_2.backing.opus") / 2,
        "echo": signal.fftconvolve(voice, sound("rooms/hallway_elementaryschool.flac")) / 10,
    }
    duets = [name for name, mix in beside.items() if Hazard.DUET in analyse(take_of(mix)).hazards]
    assert duets == ["singer"]


def assert_the_recorder_is_blamed(review):
    assert any("noise suppression" in warning for warning in review.warnings), review.warnings
    assert not [d for d in review.diagnoses if d.category == "BREATH" and d.severity != "polish"]


def test_noise_suppression_is_named(singing):
    path = singing.parent / "cases" / "noise-suppression-blamed-on-breath" / "take.ogg"
    assert_the_recorder_is_blamed(coach.review(path))


def test_a_slower_and_gentler_suppression_is_named():
    notes = changed(LINES, ENDS, duration_s=2.2)
    samples = sing(notes)
    times_s = np.arange(len(samples)) / RATE_HZ
    for start_s, end_s in (span_of(notes, index) for index in ENDS):
        gain_db = np.interp(times_s - start_s, [0.9, 1.2], [0, -14]) * (times_s < end_s)
        samples = samples * 10 ** (gain_db / 20)
    assert_the_recorder_is_blamed(review_of(samples))


@pytest.mark.parametrize("ends", [ENDS[:1], ENDS])
def test_a_singer_who_fades_from_the_start_of_a_note_is_not_excused(ends):
    review = review_of(sing(changed(LINES, ends, fade_db=20)))
    assert not any("noise suppression" in warning for warning in review.warnings)
    assert "fading_phrase_ends" in [diagnosis.issue for diagnosis in review.diagnoses]
