"""Random records with known truth: a voice over a band, in mono or stereo.

Every choice here is heuristic.
"""

import numpy as np
import soxr
from scipy import fft

from coach.arrays import Floats, smooth
from coach.listening.backing.transform import spectra_of
from coach.listening.mixes.network import WORKING_RMS, features
from coach.listening.spectra import ANALYSIS_HZ, HOP, LONG, Spectrum
from fitting.song.bands import Band
from fitting.song.voices import Voice
from fitting.sources import Rng

FRAMES = 256  # four seconds
_LEAD_IN = 64  # frames, in which an echo builds up
_LENGTH = (FRAMES + _LEAD_IN) * HOP
_EFFECTS = 500  # of each kind


def _gain(db: float) -> float:
    return float(10 ** (db / 20))


def _equaliser(rng: Rng, spread_db: float) -> Floats:
    hz = fft.rfftfreq(_LENGTH, 1 / ANALYSIS_HZ) + 1
    knots = np.geomspace(60, 8000, 9)
    curve_db = rng.normal(0, spread_db, len(knots)) + rng.normal(0.3, 0.9) * np.arange(-3, 6)
    gain = 10 ** (np.interp(np.log(hz), np.log(knots), curve_db) / 20)
    if rng.random() < 0.35:
        gain /= np.sqrt(1 + (rng.uniform(70, 300) / hz) ** 4)
    if rng.random() < 0.12:
        gain /= np.sqrt(1 + (hz / rng.uniform(2500, 7000)) ** 12)
    return np.asarray(gain, np.float32)


def _reverberation(rng: Rng) -> Spectrum:
    """Only the tail, with as much power as what goes in."""
    times_s, decay_s = np.arange(_LEAD_IN * HOP) / ANALYSIS_HZ, rng.uniform(0.2, 2.2)
    tail = rng.standard_normal(len(times_s)) * 10 ** (-3 * times_s / decay_s)
    tail *= (times_s > rng.uniform(0.003, 0.04)) / np.linalg.norm(tail)
    if rng.random() < 0.25:  # a delay
        tail[int(rng.uniform(0.08, 0.45) * ANALYSIS_HZ)] += 0.8
    return np.asarray(fft.rfft(tail, _LENGTH), np.complex64)


class Studio:
    def __init__(self, voices: list[Voice], bands: list[Band], rng: Rng) -> None:
        self.voices, self.bands, self.rng = voices, bands, rng
        shares = np.array([voice.weight * len(voice.midi) for voice in voices])
        self.shares = shares / shares.sum()
        self.equalisers = [_equaliser(rng, 3.5) for _ in range(_EFFECTS)]
        self.rooms = [_reverberation(rng) for _ in range(_EFFECTS)]

    def _singing(self) -> tuple[Floats, Floats, float]:
        """The sound, its pitch in each frame, and its key."""
        rng, total = self.rng, FRAMES + _LEAD_IN
        voice = self.voices[rng.choice(len(self.voices), p=self.shares)]
        shift = rng.uniform(-4.5, 3)
        speed = 2 ** (shift / 12)
        # It comes round again after a rest, since most clips are shorter than a record.
        period = len(voice.midi) + int(rng.choice([30, 100, 300]) * rng.random())
        steps = np.arange(int(total * speed) + 2)
        frames = (steps + rng.integers(period)) % period
        inside = frames < len(voice.midi)
        if rng.random() < 0.2:  # a break begins or ends
            inside &= (steps < rng.integers(_LEAD_IN, total)) == (rng.random() < 0.5)
        blocks = voice.samples.reshape(-1, HOP).take(frames, 0, mode="clip") * inside[:, None]
        sound = soxr.resample(blocks.ravel(), ANALYSIS_HZ * speed, ANALYSIS_HZ, "LQ")[:_LENGTH]
        line = np.where(inside, voice.midi.take(frames, mode="clip"), np.nan)
        places = np.arange(total) * speed
        nearest, between = line[np.rint(places).astype(int)], np.interp(places, steps, line)
        midi = np.where(np.abs(between - nearest) < 1, between, nearest)
        if rng.random() < 0.5:  # a compressor
            level = smooth((sound.reshape(-1, HOP) ** 2).mean(axis=1), int(rng.integers(3, 12)))
            gains = (level + 0.02) ** -rng.uniform(0.1, 0.35)
            sound *= np.interp(np.arange(_LENGTH) / HOP - 0.5, np.arange(total), gains)
        if rng.random() < 0.08:
            sound = np.tanh(sound * rng.uniform(0.5, 2))
        return sound, np.where(midi > 0, midi + shift, midi), voice.key + shift

    def _band(self, key: float, sung: bool) -> tuple[Floats, Floats]:
        """The middle and the sides, mostly in `key`."""
        rng = self.rng
        while True:
            band = self.bands[rng.integers(len(self.bands))]
            shift = (key - band.key + 6) % 12 - 6 + rng.normal(0, 0.15)
            if abs(shift) < 3.5:
                break
        speed = 2 ** (shift / 12)
        needed = int(_LENGTH * speed) + 8
        at = rng.integers(len(band.stems) - needed)
        played = rng.random(4) < [0.85, 0.85, 0.7, 0.45 if sung else 0.85]
        played[rng.integers(4)] |= not played.any()
        gains = played * 10 ** (
            (rng.normal(0, 4, 4) + np.array([1, 0, -3, -3 if sung else 3])) / 20
        )
        pans = rng.uniform(-1, 1, 4) * (rng.random(4) < [0.1, 0.7, 0.7, 0.4])
        both = (
            band.stems[at : at + needed].astype(np.float32)
            @ np.array([gains, gains * pans], np.float32).T
        )
        middle, sides = soxr.resample(both, ANALYSIS_HZ * speed, ANALYSIS_HZ, "LQ")[:_LENGTH].T
        return middle, sides

    def _placed(self, middle: Floats, sides: Floats, wet: float) -> Floats:
        """Both rows, with another tone, in a room that is wider than the sound."""
        tone, (near, wide) = self.rng.integers(_EFFECTS), self.rng.integers(_EFFECTS, size=2)
        middle, sides = fft.rfft(np.stack([middle, sides])) * self.equalisers[tone]
        width = wet * self.rng.uniform(0.4, 1)
        placed = [middle * (1 + wet * self.rooms[near]), sides + width * middle * self.rooms[wide]]
        return np.asarray(fft.irfft(np.stack(placed))[:, _LEAD_IN * HOP :])

    def record(self) -> tuple[Floats, Floats, Floats]:
        """What the network hears; the voice's pitch; and its power in phase with the mix."""
        rng, sung = self.rng, self.rng.random() > 0.13
        dry, midi, key = self._singing()
        midi = midi[_LEAD_IN:] if sung else np.full(FRAMES, np.nan)
        pan = rng.uniform(-1, 1) if rng.random() < 0.1 else rng.normal(0, 0.03)
        voice = self._placed(dry, pan * dry, _gain(rng.uniform(-26, -5)) * (rng.random() < 0.7))
        if (pitched := midi > 0).sum() > 20:
            voice /= voice[0].reshape(-1, HOP)[pitched].std()
        band = self._placed(*self._band(key, sung), _gain(rng.uniform(-20, 0)))
        under_db = rng.normal(0.5, 3.5) if rng.random() < 0.94 or not sung else rng.uniform(10, 50)
        band *= _gain(-under_db) / (band[0].std() + 1e-3)
        level = WORKING_RMS * _gain(rng.normal(0, 3.5)) / np.hypot(0.8, _gain(-under_db))
        voice *= level * sung
        mix = voice + band * level
        mix += rng.standard_normal(mix.shape, np.float32) * (level * _gain(-rng.uniform(30, 70)))
        rows, long = features(mix[0], mix[1] * (rng.random() < 0.45))
        in_phase = (spectra_of(voice[0], LONG, HOP) * long.conj()).real
        return rows[:FRAMES], midi.astype(np.float32), in_phase[:FRAMES]
