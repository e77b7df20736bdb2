"""A released song as the app keeps it, made without the work of taking one apart."""

from functools import cache

import numpy as np

from app.jobs.music import recording_of
from coach.audio.kept_music import to_kept_flac
from coach.audio.take import LIFTED, RATE_HZ, MusicFile
from coach.errors import CoachError
from coach.listening.mixes.key_and_beat import KeyAndBeat
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.sing_along import instruments
from coach.reference.melody import Target
from coach.reference.song_chart import ChartLine, ChartNote, SongChart
from examples.voice import Sung, sing

TUNE = (60, 62, 64, 67, 65, 64, 62, 65, 69, 67, 64, 60)
LEAD_S, NOTE_S, REST_S, DURATION_S = 1.0, 0.45, 0.8, 9.0
DOUBTED = 3


def sung(shift=0, **tone):
    """In three lines of four notes."""
    rests_s = [0.05 + REST_S * (n % 4 == 3) for n in range(len(TUNE))]
    notes = [Sung(m + shift, NOTE_S, rest_s=s, **tone) for m, s in zip(TUNE, rests_s, strict=True)]
    samples = np.asarray(sing(notes, lead_s=LEAD_S), np.float32)
    return np.pad(samples, (0, RATE_HZ))[: round(DURATION_S * RATE_HZ)]


def chart():
    starts_s = [round(LEAD_S + n / 2 + n // 4 * REST_S, 3) for n in range(len(TUNE))]
    notes = [
        ChartNote(start_s=at_s, end_s=round(at_s + NOTE_S, 3), midi=midi, sure=n != DOUBTED)
        for n, (at_s, midi) in enumerate(zip(starts_s, TUNE, strict=True))
    ]
    lines = [ChartLine.between(notes[n].start_s, notes[n + 3].end_s) for n in (0, 4, 8)]
    beats_s = tuple(0.25 + n * 0.6 for n in range(14))
    music = KeyAndBeat(key="C major", tuning_cents=0, tempo_bpm=100, beats_s=beats_s)
    return SongChart(name="Song.mp3", duration_s=DURATION_S, notes=notes, lines=lines, music=music)


@cache
def music():
    keys = np.random.default_rng(0).choice([36, 43, 48, 52, 55, 72, 76], 36)
    chords = [Target(n / 4 + n % 3 / 50, n / 4 + 0.6, int(key)) for n, key in enumerate(keys)]
    band, voice = instruments.play(chords, instruments.STRUCK, round(DURATION_S * RATE_HZ)), sung()
    band *= voice.std() / band.std()
    return MusicFile(band, LIFTED, band + voice)


def setup(own=None):
    return Setup(
        Settings(source="backing", melody_is_timed=True),
        File("Song.mp3", (own or chart()).to_bytes()),
        File("Song.mp3", to_kept_flac(music())),
    )


def taken_apart(data, name, step):
    """In place of the real work, in a worker."""
    step("Following the tune", 0.5)
    if not data.startswith(b"song"):
        raise CoachError(f"{name} cannot be used as the song. It sounds like an instrumental.")
    return chart(), recording_of(name, to_kept_flac(music()), music()), ()
