"""Changes of level and tone, and of the conditions of recording."""

import io
from collections.abc import Callable

import numpy as np
import soundfile
import soxr

from coach.arrays import Floats
from coach.audio.psola import moving_mean
from coach.audio.take import RATE_HZ, Samples, export_gain


def filtered(samples: Floats, gain_at_hz: Callable[[Floats], Floats]) -> Floats:
    size = 1 << (len(samples) + RATE_HZ // 10).bit_length()
    gains = gain_at_hz(np.fft.rfftfreq(size, 1 / RATE_HZ))
    return np.fft.irfft(np.fft.rfft(samples, size) * gains)[: len(samples)]


def low_pass(samples: Floats, cutoff_hz: float, order: int) -> Floats:
    return filtered(samples, lambda hz: (1 + (hz / cutoff_hz) ** (2 * order)) ** -0.5)


def envelope(samples: Floats, width_s: float = 0.03) -> Floats:
    power = moving_mean(np.square(samples, dtype=float), round(width_s * RATE_HZ))
    return np.asarray(np.sqrt(np.maximum(power, 0)))


def _sung_rms(samples: Floats) -> float:
    level = envelope(samples)
    return float(np.sqrt(np.mean(level[level >= 0.05 * level.max()] ** 2)))


def air(samples: Floats) -> Floats:
    """Aspiration noise that follows the voice's level, and is as strong as it."""
    white = np.random.default_rng(0).standard_normal(len(samples))
    noise = filtered(
        white, lambda hz: (hz / 1000) ** 2 / (1 + (hz / 1000) ** 2) / (1 + (hz / 3500) ** 2)
    )
    return np.asarray(envelope(samples) * noise / noise.std())


def with_noise(samples: Floats, under_db: float, seed: int = 0) -> Floats:
    """Steady pink noise, as of a fan."""
    white = np.random.default_rng(seed).standard_normal(len(samples))
    noise = filtered(white, lambda hz: (hz > 50) / np.sqrt(np.maximum(hz, 50)))
    return np.asarray(samples + noise * _sung_rms(samples) / noise.std() * 10 ** (-under_db / 20))


def in_room(samples: Floats, rt60_s: float, under_db: float, seed: int = 0) -> Floats:
    """A synthetic room, whose reverberation lies `under_db` below the direct sound."""
    times_s = np.arange(round(rt60_s * RATE_HZ)) / RATE_HZ
    tail = low_pass(np.random.default_rng(seed).standard_normal(len(times_s)), 5000, 1)
    tail *= 10 ** (-3 * times_s / rt60_s) * (times_s > 0.004)
    size = 1 << (len(samples) + len(tail)).bit_length()
    wet = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(tail, size))[: len(samples)]
    return np.asarray(samples + wet * samples.std() / wet.std() * 10 ** (-under_db / 20))


def through_mp3(samples: Samples) -> Floats:
    """At 64 kbit/s."""
    file, gain = io.BytesIO(), export_gain(samples)
    options = {"bitrate_mode": "CONSTANT", "compression_level": 0.88}
    soundfile.write(file, samples * gain, RATE_HZ, format="MP3", **options)
    file.seek(0)
    return np.asarray(soundfile.read(file)[0] / gain)


def retuned(samples: Samples, cents: float) -> Floats:
    """Played a little faster or slower."""
    return np.asarray(soxr.resample(samples, RATE_HZ * 2 ** (cents / 1200), RATE_HZ))
