"""Music that was not played as its file has it."""

from dataclasses import replace

import numpy as np
import pytest

import coach
from coach.audio.take import MusicFile
from coach.listening.backing import Placing, take_out
from coach.listening.check import Hazard
from coach.pipeline import Request, run
from examples.voice import Sung, sing
from tests.support import take_of, verdicts
from tests.test_coach.test_listening.test_backing import (
    BEAT_S,
    TUNE,
    band,
    error_db,
    result_of,
    sung_over,
    voice,
)


@pytest.fixture(scope="module")
def saved(singing):
    return singing.parent / "cases" / "as-saved"


def faults(review):
    return {issue for issue, severity in verdicts(review) if severity != "polish"}


def test_music_that_a_player_moved_is_found_in_the_take(saved):
    folder = saved / "backing-in-another-key"
    review = coach.review(folder / "take.opus", backing=folder / "backing.opus", end_s=14)
    assert "off_the_music" not in faults(review)
    assert "sounds two semitones above" in review.warnings[0]
    assert "were not judged" in review.warnings[1]


def test_a_singer_who_is_off_the_moved_music_is_told_so():
    result = result_of(sung_over(band(2)), band(-4))
    assert result.performance.backing.semitones == 6
    assert result.performance.hazards[Hazard.BACKING].all()
    assert verdicts(result.review)[0] == ("off_the_music", "major")


def test_with_headphones_whole_semitones_may_be_the_players():
    review = result_of(voice(), band(3)).review
    assert "off_the_music" not in faults(review)
    assert "three semitones below" in review.warnings[0]
    assert "could not be judged" in review.warnings[0]


def test_our_own_player_is_known_not_to_have_moved_it():
    take = replace(take_of(voice()), backing=band(3), in_step=True)
    assert "off_the_music" in faults(run(Request(take)).review)


@pytest.mark.parametrize("sounded", [False, True])
def test_a_guide_singer_is_taken_out_only_if_she_sounded(sounded):
    guide, music = sing([Sung(midi - 7, BEAT_S) for midi in TUNE[::-1]]), band()
    guided = np.float32(music + np.resize(guide, len(music)) * music.std() / guide.std())
    take = take_of(sung_over(guided if sounded else music)).sung_to(MusicFile(music, "", guided))
    found = take_out(take)
    assert (found.placing, found.guide_sounded) == (Placing.HEARD, sounded)
    assert error_db(found.voice, voice()) < -12


def test_a_headset_is_blamed_and_not_the_singer(saved):
    review = coach.review(saved / "bluetooth-8khz-saved-at-48" / "take.m4a")
    assert not {each.issue for each in review.diagnoses} & {"weak_consonants", "choppy_line"}
    assert "Bluetooth headset" in review.warnings[0]
