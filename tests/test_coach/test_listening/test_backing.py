import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

import coach
from benchmarks.karaoke import Excerpt
from benchmarks.songs import KaraokeSong
from coach.audio.effects import in_room, through_mp3
from coach.audio.take import RATE_HZ
from coach.listening.backing import Placing, take_out
from coach.listening.backing.transform import sound_of, spectra_of
from coach.listening.check import Hazard
from coach.notation import midi_to_hz
from coach.pipeline import Request, run
from examples.voice import Sung, sing
from tests.command_line import run as invoke
from tests.support import take_of, verdicts, write_wav
from visualizers.playback import other_mix

BEAT_S = 0.6
BARS = [(60, 64, 67), (57, 60, 64), (65, 69, 60), (67, 62, 59), (64, 67, 59), (62, 65, 69)]
TUNE = [midi for bar in BARS for midi in bar]


def band(semitones=0.0, late_s=0.0, seed=7):
    """A chord and a drum on every beat of the tune, where the voice's vowel opens."""
    rng, time_s = np.random.default_rng(seed), np.arange(round(BEAT_S * RATE_HZ)) / RATE_HZ
    beats = [np.zeros(round((0.42 + late_s) * RATE_HZ))]
    for bar in BARS:
        for _ in bar:
            hz = midi_to_hz(np.array([*bar, bar[0] - 12]) + semitones)[:, None]
            chord = np.sin(2 * np.pi * (hz * time_s + rng.random((4, 1)))).sum(axis=0)
            drum = rng.standard_normal(len(time_s))
            beats.append(chord * np.exp(-3 * time_s) + drum * np.exp(-12 * time_s))
    return np.float32(0.05 * np.concatenate(beats))


@cache
def voice():
    return np.float32(sing([Sung(midi, BEAT_S, consonant_db=-14) for midi in TUNE]))


def through_a_speaker(music, length):
    heard = np.pad(in_room(soxr.resample(music, RATE_HZ * 1.0002, RATE_HZ), 0.3, 0), (0, length))
    return heard[:length] * voice().std() / heard[:length].std()


def sung_over(music):
    return voice() + through_a_speaker(music, len(voice()))


def result_of(samples, backing):
    return run(Request(replace(take_of(samples), backing=backing)))


def error_db(samples, wanted):
    return 10 * np.log10(np.mean((samples - wanted) ** 2) / np.mean(voice() ** 2))


@pytest.fixture(scope="module")
def in_key():
    return result_of(sung_over(band()), band())


def test_the_backing_is_found_and_taken_out_through_a_room_two_clocks_and_a_codec():
    given_music = np.float32(through_mp3(np.concatenate([band(3, seed=1), band()])))
    take = replace(take_of(sung_over(band())), backing=given_music)
    found = take_out(take)
    assert found.pieces[0].drift == pytest.approx(2e-4, abs=5e-6)
    assert error_db(found.voice, voice()) < -15


def test_music_that_starts_late_and_changes_volume_is_still_taken_out():
    music = through_a_speaker(band(), len(voice()))
    volume = np.interp(np.arange(len(music)) / RATE_HZ, [2.9, 3, 7, 11], [0, 1, 0.5, 1])
    found = take_out(replace(take_of(voice() + music * volume), backing=band()))
    assert error_db(found.voice, voice()) < -14


def test_singing_with_the_music_is_no_fault(in_key):
    faults = {issue for issue, severity in verdicts(in_key.review) if severity != "polish"}
    assert not faults & {"off_the_music", "rushing", "dragging"}
    assert in_key.review.warnings == []
    assert error_db(in_key.performance.voice().samples, voice()) < -15


@pytest.mark.parametrize(
    ("semitones", "heard", "way"), [(1.5, True, "below"), (-1.5, False, "above")]
)
def test_off_the_music_lowers_the_score_and_ends_the_praise(in_key, semitones, heard, way):
    result = result_of(sung_over(band(semitones)) if heard else voice(), band(semitones))
    review = result.review
    assert verdicts(review)[0] == ("off_the_music", "major")
    assert f"{abs(semitones):.1f} semitones {way}" in review.diagnoses[0].text
    assert review.score < min(in_key.review.score - 1, 2.5)
    assert not {"key_drift", "off_centre_notes"} & {each.issue for each in result.findings}
    assert "in tune" not in review.model_dump_json()


@pytest.mark.parametrize(("late_s", "issue"), [(-0.17, "dragging"), (0.17, "rushing")])
def test_with_headphones_the_backing_still_gives_the_beat(late_s, issue):
    result = result_of(voice(), band(late_s=late_s))
    assert result.performance.backing.placing == Placing.TOGETHER
    assert np.array_equal(result.performance.voice().samples, voice())
    (finding,) = (each for each in result.findings if each.issue == issue)
    assert finding.is_fault
    assert finding.events[0].value == pytest.approx(170, abs=75)
    assert "the music's beat" in result.review.areas[coach.Category.RHYTHM].text
    assert "melody" not in result.review.areas[coach.Category.RHYTHM].text


def test_a_useless_backing_is_named_and_the_take_is_still_reviewed():
    plain = result_of(voice(), np.zeros(RATE_HZ, np.float32)).review
    assert "silent" in plain.warnings[0]
    noise = np.float32(np.random.default_rng(9).standard_normal(len(voice())))
    for backing, words in ((noise, "another song"), (noise[:9], "shorter")):
        review = result_of(voice(), backing).review
        assert words in review.warnings[0]
        assert (review.diagnoses, review.score) == (plain.diagnoses, plain.score)


def test_every_command_takes_a_backing(tmp_path, in_key):
    take = write_wav(tmp_path / "take.wav", sung_over(band()) / 4)
    music = write_wav(tmp_path / "music.wav", band())
    notes = json.loads(invoke("transcribe", take, "--backing", music, "--json").stdout)["notes"]
    assert [round(69 + 12 * np.log2(each["pitch_hz"] / 440)) for each in notes] == TUNE
    assert coach.review(take, backing=music).score == pytest.approx(in_key.review.score, abs=0.1)
    short = write_wav(tmp_path / "short.wav", voice()[: 4 * RATE_HZ])
    silent = write_wav(tmp_path / "silent.wav", np.zeros(RATE_HZ))
    for command in (["review"], ["rank"], ["grade", "--reference", "amazing-grace"]):
        assert "backing is silent" in invoke(*command, short, "--backing", silent, "--json").stdout
        missing = invoke(*command, short, "--backing", tmp_path / "none.wav", "--json")
        assert "The backing cannot be used" in json.loads(missing.stdout)["error"]


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(1, 3000), st.sampled_from([16, 256]))
def test_spectra_turn_back_into_the_same_sound(length, size):
    sound = np.pad(np.float32(np.random.default_rng(length).standard_normal(length)), size)
    assert np.allclose(sound_of(spectra_of(sound, size), len(sound)), sound, atol=1e-4)


def test_the_other_mix_leaves_out_music_that_was_heard(in_key):
    mix = other_mix(take_of(sung_over(band())), in_key.performance)
    assert not mix.has_music and error_db(mix.take.samples, voice()) < -10


def test_music_that_our_recorder_played_is_in_step_however_it_was_sung():
    take = replace(take_of(voice()[: 5 * RATE_HZ]), backing=band(late_s=2.1), in_step=True)
    heard = run(Request(take)).performance
    assert heard.backing.placing == Placing.TOGETHER
    mix = other_mix(take, heard)
    added = mix.take.samples - take.samples
    assert mix.has_music and np.corrcoef(added, take.backing[: len(added)])[0, 1] > 0.99


def test_singing_that_the_follower_doubts_is_coached_over_an_unknown_backing(singing):
    songs = singing.parent / "songs"
    song = Excerpt.of(KaraokeSong(songs / "karaoke" / "khair_1.voice.opus", "khair"), 20)
    heard = run(Request(take_of(song.heard(-6)[: 15 * RATE_HZ]))).performance
    sung_s = song.f0[(song.f0[:, 1] > 0) & (song.f0[:, 0] < 15), 0]
    assert np.isfinite(np.interp(sung_s, heard.times_s, heard.midi)).mean() > 0.82
    assert heard.hazards[Hazard.BACKING].all()
