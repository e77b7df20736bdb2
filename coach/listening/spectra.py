"""Short-time spectra, and what is read from them frame by frame."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from coach.arrays import HOP_S, Floats, to_db
from coach.audio.take import Samples

ANALYSIS_HZ = 16_000  # the pitch model's rate
HOP = round(HOP_S * ANALYSIS_HZ)
SHORT = 512  # a window of 32 ms follows consonants
LONG = 1024  # one of 64 ms resolves a bass's harmonics
N_BANDS = 20  # heuristic
_STILLNESS_LAG = 5  # frames; the two long windows then share no samples
_TEXTURE_BANDS_HZ = ((60.0, 1000.0), (1000.0, 3600.0))  # an 8 kHz file holds both

Spectrum = NDArray[np.complex64]

# Evenly spaced on the mel scale, from just under C2 to the top that resampling keeps.
_BAND_EDGES_HZ = np.geomspace(60.0 + 700, 7600.0 + 700, N_BANDS + 2) - 700
BAND_CENTRES_HZ = _BAND_EDGES_HZ[1:-1]


def bin_hz(size: int) -> Floats:
    return np.fft.rfftfreq(size, 1 / ANALYSIS_HZ).astype(np.float32)


def stft(samples: Samples, size: int) -> Spectrum:
    """Unwindowed spectra centred on each hop. A window is then a kernel three bins wide."""
    framed = sliding_window_view(np.pad(samples, size // 2), size)[: len(samples) : HOP]
    # Under the default norm NumPy transforms in double precision, at half the speed.
    plain = np.fft.rfft(framed, norm="forward").astype(np.complex64, copy=False)
    plain[:, 0] = 0  # an offset is not sound
    return plain


def power(plain: Spectrum) -> Floats:
    """Under a Hann window."""
    halves, hann = 0.5 * plain, plain.copy()
    hann[:, 1:] -= halves[:, :-1]
    hann[:, :-1] -= halves[:, 1:]
    return hann.real**2 + hann.imag**2


@cache
def _band_weights() -> Floats:
    rows = [
        np.interp(bin_hz(SHORT), _BAND_EDGES_HZ[band : band + 3], [0.0, 1.0, 0.0])
        for band in range(N_BANDS)
    ]
    return np.array(rows, np.float32).T


def band_power(short: Spectrum) -> Floats:
    """Power in `N_BANDS` overlapping mel bands."""
    # einsum stays on this thread; BLAS threads would fight the other chunks for cores.
    return np.asarray(np.einsum("fb,bk->fk", power(short), _band_weights()))


def texture(long: Spectrum, f0_hz: Floats) -> Floats:
    """Cues that tell a voice from instruments and noise, one row a frame.

    For a low and a high band: how peaky the spectrum is, how still its peaks stay, how still
    they stay away from the tracked harmonics, and the level there. Last, the level below the pitch.
    """
    hz = bin_hz(LONG)
    hz = hz[hz < _TEXTURE_BANDS_HZ[-1][1]]
    spectrum = power(long[:, : len(hz) + 1])[:, :-1]
    total = spectrum.sum(axis=1) + 1e-9
    level = np.log(spectrum + 1e-6 * total[:, None] + 1e-10)
    sums = np.cumsum(np.pad(level, ((0, 0), (8, 7)), "edge"), axis=1)
    fine = level - (sums[:, 15:] - sums[:, :-15]) / 15
    product = fine * np.roll(fine, _STILLNESS_LAG, axis=0)
    pitch_hz = f0_hz[:, None].astype(np.float32)
    between = np.abs(hz - np.maximum(np.rint(hz / pitch_hz), 1) * pitch_hz) > 0.25 * pitch_hz
    columns = []
    for low_hz, high_hz in _TEXTURE_BANDS_HZ:
        band = slice(*np.searchsorted(hz, [low_hz, high_hz]))
        columns += [
            fine[:, band].std(axis=1),
            product[:, band].mean(axis=1),
            (product[:, band] * between[:, band]).mean(axis=1),
            to_db((spectrum[:, band] * between[:, band]).sum(axis=1) / total + 1e-5) / 20,
        ]
    under = (hz > 40) & (hz < 0.7 * pitch_hz)
    columns.append(to_db((spectrum * under).sum(axis=1) / total + 1e-5) / 20)
    return np.stack(columns, axis=1)
