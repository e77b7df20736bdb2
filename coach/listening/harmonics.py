"""Harmonics and the noise between them, measured over four periods of the voice.

Time is warped to follow the pitch, so vibrato and slides do not smear the harmonics, and a high
note has as many bins between its harmonics as a low one.
"""

import numpy as np

from coach.arrays import HOP_S, Floats, to_db
from coach.audio.take import RATE_HZ, Samples

_PERIODS = 4  # the fewest that leave an empty bin between harmonics
_POINTS = 512  # 63 harmonics, which reach the top band from C2
# The top edge keeps every measure the same for an 8 kHz file.
_BAND_EDGES_HZ = np.array([0.0, 1000.0, 2000.0, 3600.0])
_FLOOR = 1e-6  # heuristic: 60 dB under the voice, below which files differ only by rounding

# Columns of the result, in dB relative to the frame's whole power.
FIRST = 0
HARMONIC_BANDS = slice(2, 5)
NOISE_BANDS = slice(5, 8)
N_COLUMNS = 8


def measure(samples: Samples, times_s: Floats, f0_hz: Floats, glide: Floats) -> Floats:
    """Levels of the first two harmonics, then of harmonics and of noise in three bands.

    `glide` is the change in log pitch from one frame to the next.
    """
    return to_db(shares(samples, times_s, f0_hz, glide, _BAND_EDGES_HZ, _POINTS) + _FLOOR)


def shares(
    samples: Samples, times_s: Floats, f0_hz: Floats, glide: Floats, edges_hz: Floats, points: int
) -> Floats:
    """Of the power: the first two harmonics, the harmonics in each band, then the noise in each."""
    cycles = ((np.arange(points) / points - 0.5) * _PERIODS).astype(np.float32)
    window = np.hanning(points + 1)[:-1].astype(np.float32)
    lag_s = cycles / f0_hz[:, None].astype(np.float32)
    lag_s *= 1 - (np.clip(glide, -0.05, 0.05) / (2 * HOP_S))[:, None].astype(np.float32) * lag_s
    lag = lag_s * np.float32(RATE_HZ)
    whole = np.floor(lag)
    index = whole.astype(np.intp) + np.rint(times_s * RATE_HZ).astype(np.intp)[:, None]
    left = samples.take(index, mode="clip")
    warped = (left + (lag - whole) * (samples[1:].take(index, mode="clip") - left)) * window
    # Adding the halves leaves only the bins on the harmonics and midway between them, where a
    # Hann window over four periods leaks nothing.
    spectrum = np.fft.rfft(np.add(*np.hsplit(warped, 2)), norm="forward")[:, 2:-1] * (points / 2)
    power = spectrum.real**2 + spectrum.imag**2
    columns = [power[:, 0:1], power[:, 2:3]]
    for part, lowest in ((power[:, ::2], 0.5), (power[:, 1::2], 1.0)):
        # Each component stands for one harmonic spacing, shared between the bands it overlaps.
        count = np.clip(edges_hz / f0_hz[:, None] - lowest, 0, part.shape[1] - 1e-9)
        at_edges = np.arange(len(part))[:, None], count.astype(int)
        below = part.cumsum(axis=1, dtype=float)[at_edges] - (1 - count % 1) * part[at_edges]
        columns.append(np.diff(below))
    return np.asarray(np.hstack(columns) / (power.sum(axis=1, keepdims=True) + 1e-12))
