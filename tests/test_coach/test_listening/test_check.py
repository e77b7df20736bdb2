"""The recording check, and takes that hold more than singing."""

import numpy as np
import pytest
from scipy import signal

import coach
from coach import NoSingingError
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ
from coach.listening import pitch
from coach.listening.analysis import analyse
from coach.listening.frames import measure_frames
from tests.support import review_of, take_of, write_wav

PITCH_ONLY = {"PITCH", "RHYTHM", "TECHNIQUE"}


def noise(duration_s, level):
    return np.random.default_rng(0).normal(0, level, duration_s * RATE_HZ)


@pytest.fixture(scope="module")
def sound(singing):
    def load(name):
        samples = load_take(singing / name).samples
        return 0.05 * samples / samples.std()

    return load


@pytest.fixture(scope="module")
def voice(sound):
    return sound("gtsinger/FR-Soprano-1_breathy_control.flac")


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.zeros(5 * RATE_HZ), "silent"),
        (np.full(5 * RATE_HZ, 0.2), "silent"),
        (noise(5, 2e-4), "silent"),
        (noise(5, 0.1), "noise"),
        (signal.lfilter([1], [1, -0.98], noise(5, 0.02)), "noise"),
        (0.3 * np.sin(2 * np.pi * 440 * np.arange(5 * RATE_HZ) / RATE_HZ), "instrument"),
        (np.array([0.5, -0.5]), "too short"),
        (np.r_[np.zeros(RATE_HZ), 1.0, np.zeros(4 * RATE_HZ)], "too short"),
    ],
)
def test_what_is_not_singing_is_named(samples, cause):
    with pytest.raises(NoSingingError, match=cause):
        review_of(samples)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gtsinger/EN-Alto-2_register_speech.flac", "speech"),
        ("ravdess/03-01-01-01-02-01-07.flac", "speech"),
        ("mast/51_mel1_ref101559.flac", "instrument"),
        ("medleydb/MusicDelta_Rock_drums.flac", "instrument"),
        ("vocalset/1s_f2_belt_scales_e_high_2.00.mp3", "under the 2 seconds"),
    ],
)
def test_real_talk_instruments_and_scraps_are_refused(singing, name, cause):
    with pytest.raises(NoSingingError, match=cause):
        coach.review(singing / name)


def test_a_few_drawn_out_words_do_not_make_a_long_talk_a_song(sound):
    names = ["JA-Tenor-1_breathy", "EN-Alto-2_register", "IT-Bass-1_vibrato"]
    talk = [sound(f"gtsinger/{name}_speech.flac") for name in names]
    with pytest.raises(NoSingingError, match="speech"):
        review_of(np.concatenate(talk))


def test_a_scrap_of_singing_does_not_earn_a_talk_a_score(sound, voice):
    names = ["EN-Alto-2_register", "IT-Bass-1_vibrato"]
    talk = [sound(f"gtsinger/{name}_speech.flac") for name in names]
    with pytest.raises(NoSingingError, match=r"speech, with only about \d seconds"):
        review_of(np.concatenate([voice[: round(3.5 * RATE_HZ)], *talk]))


def test_soft_quick_singing_is_not_talk(singing):
    song = load_take(singing.parent / "songs" / "karaoke" / "ani_4.voice.opus").span(0, 32)
    assert review_of(song.samples).excluded == []


def test_gentle_talk_between_two_pauses_in_a_song_is_left_out(sound):
    song = sound("../songs/karaoke/leon_1.voice.opus")[: 9 * RATE_HZ]
    talk = np.pad(sound("gtsinger/IT-Bass-1_vibrato_speech.flac"), RATE_HZ)
    excluded = review_of(np.concatenate([song, talk, song])).excluded
    assert sum(each.end_s - each.start_s for each in excluded if each.heard == "speech") > 7


def test_silence_does_not_make_a_scrap_long_enough(voice):
    with pytest.raises(NoSingingError, match="under the 2 seconds"):
        review_of(np.pad(voice[RATE_HZ : round(2.5 * RATE_HZ)], 5 * RATE_HZ))


def assert_only_safe_claims(review, cause):
    assert any(cause in warning for warning in review.warnings), review.warnings
    assert review.diagnoses
    for diagnosis in review.diagnoses:
        assert diagnosis.category in PITCH_ONLY or diagnosis.issue in (
            "sagging_phrase_ends",
            "broken_phrases",
        )
    assert review.strengths[0].category not in ("PHONATION", "EXPRESSION")


def test_a_clean_take_has_no_warning(voice):
    assert review_of(voice).warnings == []


@pytest.mark.parametrize("volume", [1.0, 0.2])
def test_clipping_withholds_tone_and_loudness(tmp_path, voice, volume):
    path = write_wav(tmp_path / "t.wav", volume * np.clip(15 * voice, -1, 1))
    assert_only_safe_claims(coach.review(path), "clips")


def test_a_real_overload_withholds_only_the_phrase_it_touches(singing):
    review = coach.review(singing / "gtsinger" / "RU-Alto-1_breathy_control.flac")
    assert "clips (it is overloaded) in 1 of" in review.warnings[0]


def test_inaudible_rumble_is_not_a_crowd(voice):
    rumble = 0.05 * np.sin(2 * np.pi * 12 * np.arange(len(voice)) / RATE_HZ)
    review = review_of(voice + rumble)
    assert review.warnings == []
    assert review.score == pytest.approx(review_of(voice).score, abs=0.1)


def test_a_crowd_withholds_tone_and_loudness(voice, clips):
    talk = [load_take(c.path).samples for c in clips if c.kind == "speech" and c.held_out]
    crowd = sum(np.roll(np.resize(t / t.std(), len(voice)), 9001 * n) for n, t in enumerate(talk))
    assert_only_safe_claims(review_of(voice + 0.3 * voice.std() * crowd / crowd.std()), "crowd")


def test_a_backing_track_withholds_tone_and_loudness(voice, sound):
    piano = np.resize(sound("mast/51_mel1_ref102585.flac"), len(voice))
    assert_only_safe_claims(review_of(voice + 0.3 * piano), "accompaniment")


def test_the_voice_is_followed_through_a_piano(voice, sound):
    piano = np.resize(sound("mast/51_mel1_ref102585.flac"), len(voice))
    take = take_of(voice + 0.4 * piano)
    alone, general = analyse(take_of(voice)).midi, measure_frames(take)

    def astray(midi):
        return (~np.isnan(midi) & ~(np.abs(midi - alone) < 1)).mean()

    followed = analyse(take).midi
    assert astray(followed) < astray(pitch.contour(general.f0_hz, general.voiced)) / 2
    assert (np.abs(followed - alone) < 0.5).sum() > 0.75 * (~np.isnan(alone)).sum()


def test_in_a_lesson_only_the_singing_is_coached(voice, sound):
    talk = sound("gtsinger/EN-Alto-2_register_speech.flac")
    parts = [talk, voice, sound("mast/51_mel1_ref102585.flac"), voice]
    edges_s = np.cumsum([0, *map(len, parts)]) / RATE_HZ
    review = review_of(np.concatenate(parts))

    def left_out_s(heard, index):
        return sum(
            max(min(span.end_s, edges_s[index + 1]) - max(span.start_s, edges_s[index]), 0)
            for span in review.excluded
            if heard in (span.heard, None)
        )

    assert left_out_s("speech", 0) > 5
    assert left_out_s("instrument", 2) > 4
    assert left_out_s(None, 1) + left_out_s(None, 3) < 1
    for region in (region for diagnosis in review.diagnoses for region in diagnosis.regions):
        assert np.searchsorted(edges_s, (region.start_s + region.end_s) / 2) - 1 in (1, 3)
