"""Short-time spectra that can be turned back into sound."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.audio.take import Samples
from coach.listening.spectra import Spectrum

OVERLAP = 4  # windows over each sample


def cut(samples: Samples, first: int, stop: int) -> Samples:
    """With silence where that runs past either end."""
    piece = np.zeros(stop - first, np.float32)
    inside = samples[max(first, 0) : max(stop, 0)]
    piece[max(-first, 0) : max(-first, 0) + len(inside)] = inside
    return piece


def _hann(size: int) -> Samples:
    return np.hanning(size + 1)[:-1].astype(np.float32)


def spectra_of(samples: Samples, size: int, hop: int | None = None) -> Spectrum:
    """One row for each hop, centred on it."""
    framed = sliding_window_view(np.pad(samples, size // 2), size)[:: hop or size // OVERLAP]
    # Under the default norm NumPy transforms in double precision, at half the speed.
    return np.fft.rfft(framed * _hann(size), norm="ortho").astype(np.complex64, copy=False)


def sound_of(spectra: Spectrum, length: int) -> Samples:
    size = 2 * (spectra.shape[1] - 1)
    window = _hann(size)
    framed = np.fft.irfft(spectra, norm="ortho") * (window / (OVERLAP * np.mean(window**2)))
    hops = np.zeros((len(spectra) + OVERLAP, size // OVERLAP), np.float32)
    for step, part in enumerate(np.split(framed, OVERLAP, axis=1)):
        hops[step : step + len(spectra)] += part
    return hops.ravel()[size // 2 : size // 2 + length]


def power(spectra: Spectrum) -> Samples:
    return np.asarray(spectra.real**2 + spectra.imag**2)
