"""Voices alone, with their pitch: real singing, the same resung, and speech made to sing.

Every choice here is heuristic.
"""

from dataclasses import dataclass

import numpy as np
import soxr

from benchmarks.songs import load_vowels
from coach.arrays import HOP_S, Floats, bridge, n_frames, smooth, to_db
from coach.audio.decoding import load_take
from coach.audio.psola import reshape
from coach.audio.take import RATE_HZ, Samples, Take
from coach.listening import keys, pitch, spectra
from fitting.sources import SCALE, Rng, real_clips, spoken_prompts

UNKNOWN = -1.0  # in place of a pitch: the loss leaves the frame out
_PROMPTS = 260
_DOUBT = 0.12  # from this confidence up to a voiced one, there may be a pitch


@dataclass(frozen=True, eq=False)
class Voice:
    samples: Samples  # at `spectra.ANALYSIS_HZ`, with an RMS of 1 where it has a pitch
    midi: Floats  # NaN where it has none
    key: float  # the first note of the major scale that fits it best
    weight: float = 1.0  # how often it is drawn, for each second that it lasts

    @property
    def times_s(self) -> Floats:
        return np.arange(len(self.midi)) * HOP_S


def _labelled(sound: Samples, weight: float) -> list[Voice]:
    """The pitch is SwiftF0's. Empty if it finds too little."""
    narrow = soxr.resample(sound, RATE_HZ, spectra.ANALYSIS_HZ)
    narrow = narrow[: len(narrow) // spectra.HOP * spectra.HOP] * (0.1 / narrow.std())
    level_db = to_db((narrow.reshape(-1, spectra.HOP) ** 2).mean(axis=1))
    loud = level_db > level_db.max() - 38
    rough_hz, confidence = pitch.track(narrow, loud)
    f0_hz = pitch.refine(rough_hz, spectra.stft(narrow, spectra.LONG))
    midi = pitch.contour(f0_hz, loud & (confidence >= pitch.VOICED_CONFIDENCE))
    if (voiced := ~np.isnan(midi)).sum() < n_frames(0.6):
        return []
    key = keys.log_odds(midi[voiced]).sum(axis=0).argmax() / keys.STEPS
    midi[~voiced & loud & (confidence > _DOUBT)] = UNKNOWN
    rms = np.sqrt(np.mean(10 ** (level_db[voiced] / 10)))
    return [Voice((narrow / rms).astype(np.float32), midi, float(key), weight)]


def _resung(voice: Voice, cents: Floats, speed: Floats, weight: float) -> list[Voice]:
    sound = soxr.resample(voice.samples, spectra.ANALYSIS_HZ, RATE_HZ)
    line = Voice(sound, _line(voice), voice.key)
    return _labelled(reshape(Take("", sound, len(sound) / RATE_HZ), line, cents, speed), weight)


def _line(voice: Voice) -> Floats:
    return bridge(np.where(voice.midi > 0, voice.midi, np.nan))


def _wander(count: int, period_s: float, rng: Rng) -> Floats:
    knots = rng.standard_normal(round(count * HOP_S / period_s) + 2)
    return np.interp(np.linspace(0, len(knots) - 1, count), np.arange(len(knots)), knots)


def _in_another_range(voice: Voice, rng: Rng) -> list[Voice]:
    """With the same vowels, at another pace, and sometimes as level as a tuned record."""
    line = _line(voice)
    shift = np.clip(rng.uniform(48, 70) - np.median(line), -9, 6)
    level = np.round(smooth(line, 9) - voice.key % 1) + voice.key % 1
    cents = 100 * (shift + rng.choice([0, 0, 0.4, 0.75]) * smooth(level - line, 3))
    speed = rng.uniform(0.75, 1.5) * np.exp(0.2 * _wander(len(line), 0.7, rng))
    return _resung(voice, cents, speed, voice.weight / 2)


def _made_to_sing(voice: Voice, slowest: float, weight: float, rng: Rng) -> list[Voice]:
    line, count = _line(voice), len(voice.midi)
    lengths = rng.integers(6, 18, count) if slowest < 1 else rng.integers(12, 50, count)
    note = np.repeat(np.arange(count), lengths)[:count]
    degrees = np.clip(np.cumsum(rng.integers(-2, 3, count)), -4, 6)
    tune = (12 * (degrees // 7) + SCALE[degrees % 7])[note] + np.median(line) + rng.uniform(0, 9)
    speed = smooth(np.where(voice.midi > 0, rng.uniform(slowest, 1, count)[note], 1), 3)
    sung_s = np.cumsum(HOP_S / speed)
    vibrato = np.sin(2 * np.pi * rng.uniform(4.5, 6.5) * sung_s) * _wander(count, 0.5, rng).clip(0)
    aim = smooth(tune, int(rng.integers(2, 6))) + rng.uniform(0.05, 0.2) * _wander(count, 0.08, rng)
    aim += rng.choice([0, 0.2, 0.5]) * vibrato + rng.uniform(0.2, 0.7) * (line - smooth(line, 7))
    return _resung(voice, 100 * (aim - line), speed, weight)


def gather_voices(rng: Rng) -> list[Voice]:
    # A set of few singers, or of long vowels, would otherwise be most of what is heard.
    weights = {"medleydb": 1.5, "popbutfy": 1.5, "ravdess": 0.7, "vocadito": 3, "vocalset": 0.6}
    sung = [
        voice
        for clip, sound in real_clips("solo")
        for voice in _labelled(sound, weights.get(clip.dataset, 1))
    ]
    prompts = spoken_prompts()
    spoken = [
        v for n in rng.permutation(len(prompts))[:_PROMPTS] for v in _labelled(prompts[n], 0.05)
    ]
    spoken += [voice for _, sound in real_clips("speech") for voice in _labelled(sound, 0.3)] * 3
    vowels = [v for v in load_vowels() if not v.held_out and v.breathiness + v.strain < 60]
    held = [voice for v in vowels for voice in _labelled(load_take(v.path).samples, 0)]
    return [
        *sung,
        *spoken,
        *(made for voice in sung * 2 for made in _in_another_range(voice, rng)),
        *(made for voice in spoken for made in _made_to_sing(voice, 0.25, 0.25, rng)),
        *(made for voice in held for made in _made_to_sing(voice, 1, 0.4, rng)),
    ]
