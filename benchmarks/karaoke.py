"""Karaoke songs as a microphone would hear them, with the backing played from a loudspeaker."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import soxr
from scipy import signal

from benchmarks.songs import KaraokeSong, songs_folder
from coach.arrays import Floats
from coach.audio.decoding import load_take
from coach.audio.effects import through_mp3
from coach.audio.take import RATE_HZ, Samples, Take

EXCERPT_S = 30.0  # a verse
_SPEAKER_HZ = (150.0, 12000.0)  # heuristic: a small loudspeaker's band
_MAX_DRIFT = 1e-4  # heuristic: two ordinary sound cards


@cache
def rooms() -> list[Samples]:
    return [load_take(path).samples for path in sorted((songs_folder() / "rooms").glob("*.flac"))]


def take_of(sound: Floats, backing: Samples | None = None) -> Take:
    return Take("", np.asarray(sound, np.float32), len(sound) / RATE_HZ, backing=backing)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The recording starts `start_s` into the backing, which is given whole."""

    voice: Samples
    backing: Samples
    start_s: float
    f0: Floats  # the labels: times on the excerpt's clock, and Hz
    seed: int

    @classmethod
    def of(cls, song: KaraokeSong, seed: int) -> "Excerpt":
        voice, backing = (
            load_take(song.path.with_name(song.path.name.replace("voice", part))).samples
            for part in ("voice", "backing")
        )
        spare_s = max(len(voice) / RATE_HZ - EXCERPT_S, 0)
        start_s = round(np.random.default_rng(seed).uniform(0, min(spare_s, 10)), 2)
        labels = song.path.with_name(song.path.name.replace("voice.opus", "f0.csv"))
        f0 = np.loadtxt(labels, delimiter=",", skiprows=1) - [start_s, 0]
        voice = voice[round(start_s * RATE_HZ) :][: round(EXCERPT_S * RATE_HZ)]
        return cls(voice, backing, start_s, f0[(f0[:, 0] >= 0) & (f0[:, 0] < EXCERPT_S)], seed)

    def heard(self, level_db: float, backing: Samples | None = None, late_s: float = 0) -> Floats:
        """Through a loudspeaker on another clock and a real room, then saved as a 64 kbit/s MP3."""
        drift = np.random.default_rng(self.seed).choice([-1, 1]) * _MAX_DRIFT
        music = self.backing if backing is None else backing
        first = round((self.start_s + late_s + 1) * RATE_HZ)
        music = np.pad(music, (2 * RATE_HZ, len(self.voice)))[first:][
            : len(self.voice) + 2 * RATE_HZ
        ]
        music = soxr.resample(music, RATE_HZ * (1 + drift), RATE_HZ)
        music = signal.sosfilt(
            signal.butter(2, _SPEAKER_HZ, "band", fs=RATE_HZ, output="sos"), music
        )
        room = rooms()[self.seed % len(rooms())]
        first = RATE_HZ + int(np.abs(room).argmax())
        music = signal.oaconvolve(music, room)[first:][: len(self.voice)]
        mixed = self.voice + music * self.voice.std() / music.std() * 10 ** (level_db / 20)
        return through_mp3(mixed.astype(np.float32))[: len(self.voice)]
