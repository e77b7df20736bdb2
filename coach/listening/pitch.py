"""Pitch from the SwiftF0 model, refined from the signal's own harmonics."""

from functools import cache

import numpy as np
from swift_f0 import SwiftF0

from coach.arrays import Floats, Mask, drop_short, runs, windows
from coach.audio.take import Samples
from coach.listening.spectra import ANALYSIS_HZ, HOP, Spectrum
from coach.notation import hz_to_midi

VOICED_CONFIDENCE = 0.5  # SwiftF0 is calibrated to this
SHORT_WINDOW_FROM_HZ = 130.0  # 32 ms holds the four periods that separate harmonics
_RANGE_HZ = (55.0, 1400.0)  # C2 to C6, with room for vibrato and overshoot
_REACH = 12  # frames: the model looks 11 to each side, and a glide needs the next frame
_HARMONICS = np.arange(1, 13)  # heuristic
_TOP_HZ = 3800.0  # an 8 kHz file holds no more
_AGREEMENT = 0.01  # heuristic: 17 cents
_MAX_CORRECTION = 0.035  # heuristic: 60 cents; a peak further off belongs to another sound
_SLIP_WINDOW = 15  # frames; heuristic: an octave held under half of this is a tracking slip
_SPIKE_SEMITONES = 3.0  # heuristic: no voice goes this far and back within two frames


@cache
def _model() -> SwiftF0:
    # One thread a call: chunks of a take run side by side instead.
    return SwiftF0(threads=1, spin=False)


def track(samples: Samples, wanted: Mask) -> tuple[Floats, Floats]:
    """A pitch in Hz and a confidence for every frame, though true only for those `wanted`."""
    f0_hz, confidence = np.full(len(wanted), _RANGE_HZ[0]), np.zeros(len(wanted))
    # The model is most of a review's cost, so it hears nothing beyond its reach of those frames.
    heard = windows(wanted.astype(float), 2 * _REACH + 1).any(axis=1)
    if heard.any():
        result = _model().detect(samples.reshape(-1, HOP)[heard].ravel(), ANALYSIS_HZ, *_RANGE_HZ)
        f0_hz[heard], confidence[heard] = np.clip(result.pitch_hz, *_RANGE_HZ), result.confidence
    return f0_hz, confidence


def refine(f0_hz: Floats, plain: Spectrum) -> Floats:
    """Average the harmonics' instantaneous frequencies, since a room bends each its own way."""
    bin_width_hz = ANALYSIS_HZ / (2 * (plain.shape[1] - 1))
    bins = np.minimum(np.rint(f0_hz[:, None] * _HARMONICS / bin_width_hz), plain.shape[1] - 2)
    below, at, above = (np.take_along_axis(plain, bins.astype(int) + k, 1) for k in (-1, 0, 1))
    value, slope = at - 0.5 * (below + above), -0.5j * (below - above)  # Hann, and its derivative
    strength = value.real**2 + value.imag**2 + 1e-20
    heard_hz = (bins - (slope * value.conj()).imag / strength) * bin_width_hz / _HARMONICS
    usable = np.abs(heard_hz / f0_hz[:, None] - 1) < _MAX_CORRECTION
    say = np.sqrt(strength) * _HARMONICS * (usable & (bins * bin_width_hz < _TOP_HZ))
    for _ in range(2):  # a harmonic that disagrees with the rest loses weight
        weight = say / (1 + ((heard_hz / f0_hz[:, None] - 1) / _AGREEMENT) ** 2)
        total = weight.sum(axis=1)
        mean_hz = (weight * heard_hz).sum(axis=1) / np.maximum(total, 1e-20)
        f0_hz = np.where(total > 0, mean_hz, f0_hz)
    return f0_hz


def contour(f0_hz: Floats, voiced: Mask) -> Floats:
    """MIDI pitch, NaN where unvoiced, with brief octave slips and spikes put back."""
    midi = np.where(drop_short(voiced, 3), hz_to_midi(f0_hz), np.nan)
    for first, stop in runs(~np.isnan(midi)):
        piece = midi[first:stop]
        if np.ptp(piece) > 10:
            padded = np.pad(piece, _SLIP_WINDOW // 2, "reflect")
            usual = np.median(windows(padded, _SLIP_WINDOW), axis=1)
            away = piece - usual[_SLIP_WINDOW // 2 : -(_SLIP_WINDOW // 2)]
            piece -= np.where(np.abs(np.abs(away) - 12) < 1.5, 12 * np.sign(away), 0)
        if np.ptp(piece) > _SPIKE_SEMITONES:
            usual = np.median(windows(piece, 5), axis=1)
            piece[:] = np.where(np.abs(piece - usual) > _SPIKE_SEMITONES, usual, piece)
    return midi
