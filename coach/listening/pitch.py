"""Pitch from the SwiftF0 model, refined from the signal's own harmonics."""

from functools import cache
from itertools import pairwise

import numpy as np
from swift_f0 import SwiftF0

from coach.listening.arrays import Floats, Mask, drop_short, runs, windows
from coach.listening.spectra import ANALYSIS_HZ, Spectrum, power
from coach.take import Samples

VOICED_CONFIDENCE = 0.5  # SwiftF0 is calibrated to this
SHORT_WINDOW_FROM_HZ = 130.0  # 32 ms holds the four periods that separate harmonics
_RANGE_HZ = (55.0, 1400.0)  # C2 to C6, with room for vibrato and overshoot
_HARMONICS = np.arange(1, 7)
_MAX_CORRECTION = 0.035  # heuristic: 60 cents; a peak further off belongs to another sound
_SLIP_WINDOW = 15  # frames; heuristic: an octave held under half of this is a tracking slip
_SPIKE_SEMITONES = 3.0  # heuristic: no voice goes this far and back within two frames
# All heuristic, for a voice with other sound behind it.
_SWITCH_SEMITONES, _BEHIND_DB, _DIP_DB = 1.5, 7.0, 2.0
_BRIEF, _DROPOUT = 5, 12  # frames


@cache
def _model() -> SwiftF0:
    # One thread a call: chunks of a take run side by side instead.
    return SwiftF0(threads=1, spin=False)


def track(samples: Samples) -> tuple[Floats, Floats]:
    """A pitch in Hz and a confidence for every frame, voiced or not."""
    result = _model().detect(samples, ANALYSIS_HZ, *_RANGE_HZ)
    return np.clip(result.pitch_hz, *_RANGE_HZ), result.confidence


def refine(f0_hz: Floats, spectrum: Spectrum, derivative: Spectrum) -> Floats:
    """Average the instantaneous frequencies of the first harmonics."""
    bin_width_hz = ANALYSIS_HZ / (2 * (spectrum.shape[1] - 1))
    bins = np.minimum(np.rint(f0_hz[:, None] * _HARMONICS / bin_width_hz), spectrum.shape[1] - 1)
    value, slope = (np.take_along_axis(s, bins.astype(np.intp), 1) for s in (spectrum, derivative))
    strength = power(value) + 1e-20
    heard_hz = (bins - (slope * value.conj()).imag / strength) * bin_width_hz / _HARMONICS
    agrees = np.abs(heard_hz / f0_hz[:, None] - 1) < _MAX_CORRECTION
    weight = np.sqrt(strength) * _HARMONICS * agrees
    total = weight.sum(axis=1)
    return np.where(total > 0, (weight * heard_hz).sum(axis=1) / np.maximum(total, 1e-20), f0_hz)


def to_midi(f0_hz: Floats) -> Floats:
    return np.asarray(69 + 12 * np.log2(f0_hz / 440.0))


def contour(f0_hz: Floats, voiced: Mask) -> Floats:
    """MIDI pitch, NaN where unvoiced, with brief octave slips and spikes put back."""
    midi = np.where(drop_short(voiced, 3), to_midi(f0_hz), np.nan)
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


def through_masking(midi: Floats, level_db: Floats) -> Floats:
    """The voice's line, when other sound draws the tracker away in the gaps and mid-note."""
    if np.isnan(midi).all():
        return midi
    line, voice_db = midi.copy(), np.percentile(level_db[~np.isnan(midi)], 60)
    for first, stop in runs(~np.isnan(line)):
        edges = [
            first,
            *(first + 1 + np.flatnonzero(np.abs(np.diff(line[first:stop])) > _SWITCH_SEMITONES)),
            stop,
        ]
        for begin, end in pairwise(edges):
            if end - begin < _BRIEF or level_db[begin:end].mean() < voice_db - _BEHIND_DB:
                line[begin:end] = np.nan
    for first, stop in runs(np.isnan(line)):
        inside = first > 0 and stop < len(line) and stop - first <= _DROPOUT
        if (
            inside
            and abs(line[first - 1] - line[stop]) < _SWITCH_SEMITONES
            and level_db[first:stop].min() > level_db[[first - 1, stop]].min() - _DIP_DB
        ):
            line[first - 1 : stop + 1] = np.linspace(line[first - 1], line[stop], stop - first + 2)
    return line
