"""Harmonics and the noise between them, measured over four periods of the voice.

Time is warped to follow the pitch, so vibrato and slides do not smear the harmonics, and a high
note has as many bins between its harmonics as a low one.
"""

import numpy as np

from coach.arrays import HOP_S, Floats, to_db
from coach.audio.take import RATE_HZ, Samples

_PERIODS, _POINTS = 4, 512
_CYCLES = ((np.arange(_POINTS) / _POINTS - 0.5) * _PERIODS).astype(np.float32)
_WINDOW = np.hanning(_POINTS + 1)[:-1].astype(np.float32)
_NUMBERS = np.arange(1, _POINTS // (2 * _PERIODS))
# The top edge keeps every measure the same for an 8 kHz file.
_BAND_EDGES_HZ = (0.0, 1000.0, 2000.0, 3600.0)
_FLOOR = 1e-6  # heuristic: 60 dB under the voice, below which files differ only by rounding

# Columns of the result, in dB relative to the frame's whole power.
FIRST, SECOND = 0, 1
HARMONIC_BANDS, NOISE_BANDS = slice(2, 5), slice(5, 8)
N_COLUMNS = 8


def measure(samples: Samples, times_s: Floats, f0_hz: Floats, glide: Floats) -> Floats:
    """Levels of the first two harmonics, then of harmonics and of noise in three bands.

    `glide` is the change in log pitch from one frame to the next.
    """
    lag_s = _CYCLES / f0_hz[:, None].astype(np.float32)
    lag_s *= 1 - (np.clip(glide, -0.05, 0.05) / (2 * HOP_S))[:, None].astype(np.float32) * lag_s
    lag = lag_s * np.float32(RATE_HZ)
    whole = np.floor(lag)
    index = whole.astype(np.int32) + np.rint(times_s * RATE_HZ).astype(np.int32)[:, None]
    left = samples.take(index, mode="clip")
    warped = left + (lag - whole) * (samples.take(index + 1, mode="clip") - left)
    spectrum = np.fft.rfft(warped * _WINDOW)
    # A Hann window over four periods leaves the bin midway between harmonics exactly empty.
    harmonic = np.abs(spectrum[:, _NUMBERS * _PERIODS]) ** 2
    noise = np.abs(spectrum[:, _NUMBERS * _PERIODS + _PERIODS // 2]) ** 2
    total = harmonic.sum(axis=1) + noise.sum(axis=1) + 1e-12
    columns = [harmonic[:, 0], harmonic[:, 1]]
    for part, offset in ((harmonic, 0.0), (noise, 0.5)):
        # Each component stands for one harmonic spacing, shared between the bands it overlaps.
        low_hz = ((_NUMBERS + offset - 0.5) * f0_hz[:, None]).astype(np.float32)
        below = [np.clip((edge - low_hz) / f0_hz[:, None], 0, 1) for edge in _BAND_EDGES_HZ]
        columns += [(part * (below[k + 1] - below[k])).sum(axis=1) for k in range(len(below) - 1)]
    return to_db(np.stack(columns, axis=1) / total[:, None] + _FLOOR)
