"""What is played of an added song, and what a take is then set against."""

import io
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from app.jobs.kept_takes import open_setup
from app.jobs.music import Recipe, read_played
from coach import NoSingingError
from coach.audio.decoding import decode_backing
from coach.audio.take import LIFTED, RATE_HZ
from coach.practice.journal.measures import review_again
from coach.practice.sing_along import arranging
from coach.practice.sing_along.arranging import Arrangement
from coach.practice.sing_along.count_in import beat_among
from coach.practice.sing_along.keys import suggest_key
from coach.reference.melody import Melody
from tests import songs
from tests.support import take_of
from visualizers.playback import to_wav

LOWER_AND_SLOWER = Arrangement(semitones=-2, speed=0.9)


def prepared(singer, how=LOWER_AND_SLOWER):
    melody, _, music, chart = open_setup(songs.setup())
    return Recipe("Song", how, melody, music, singer=singer, chart=chart).prepare()


def reviewed(samples, sung_to):
    noise = np.random.default_rng(0).normal(0, 1e-4, len(samples))
    return review_again(take_of(samples + noise), None, songs.setup(), sung_to).review


@pytest.mark.parametrize("fader", [0, 0.5, 1, 3])
def test_the_fader_sets_the_singer_over_the_band_and_both_are_kept(fader):
    made = prepared(fader, Arrangement(count_in=False))
    kept, played = decode_backing(made.sung_to.flac), made.along.sound.samples
    whole = kept.with_guide if fader else kept.samples
    assert (kept.choice, made.has_singer) == (LIFTED, bool(fader))
    assert np.abs(whole - played).max() < 1e-4
    assert np.abs(soundfile.read(io.BytesIO(to_wav(made.sung_to.flac)))[0] - played).max() < 1e-4
    # The two are equally loud on the record.
    assert (whole - kept.samples).std() / kept.samples.std() == pytest.approx(min(fader, 1), 0.02)


def test_notes_lines_and_the_count_follow_the_key_and_tempo():
    along = prepared(1).along
    assert [cue.midi + 2 for cue in along.notes] == list(songs.TUNE)
    assert [n for n, cue in enumerate(along.notes) if not cue.sure] == [songs.DOUBTED]
    assert [line.start_s for line in along.lines] == [cue.start_s for cue in along.notes[::4]]
    # Four of the chart's beats, and then the one before the song's first sound.
    assert along.notes[0].start_s == pytest.approx(0.3 + (4 * 0.6 + 0.35 + songs.LEAD_S) / 0.9)
    assert beat_among([5, 6.1, 7.2, 8.3], 4) == pytest.approx((3.9, 0.55))
    assert beat_among([20, 21, 22, 23], 0) is None


def test_a_song_that_is_too_long_to_record_plays_its_beginning(monkeypatch):
    monkeypatch.setattr(arranging, "MAX_MUSIC_S", 6)
    along = prepared(0, Arrangement(count_in=False)).along
    assert [cue.midi for cue in along.notes] == list(songs.TUNE[:8])
    assert along.sound.end_s < 7


def test_a_note_found_with_doubt_does_not_choose_her_key():
    notes = [n if n.sure else replace(n, midi=80) for n in songs.chart().melody().notes]
    best = suggest_key(Melody("Song", tuple(notes), performed=True), 59, 70)
    assert (best.semitones, best.fits) == (0, True)


def test_a_silent_singer_is_refused_and_one_who_sings_along_is_coached():
    made = prepared(1)
    played = 0.3 * made.along.sound.samples
    for sung_to in (made.sung_to, read_played(to_wav(made.along.sound), -2, has_singer=True)):
        with pytest.raises(NoSingingError):
            reviewed(played, sung_to)

    made = prepared(0.5, Arrangement(semitones=-2))
    played, hers = 0.2 * made.along.sound.samples, songs.sung(-14, vowel="o")
    first = round((made.along.notes[0].start_s - songs.LEAD_S) * RATE_HZ)
    played[first : first + len(hers)] += 0.3 * hers / np.abs(hers).max()
    melody = reviewed(played, made.sung_to).melody
    assert (melody.notes_hit, melody.key_semitones, melody.octaves) == (1, 0, -1)
