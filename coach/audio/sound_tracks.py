"""A quick, rough measure of how much a sound track is one voice, to choose among a file's."""

import numpy as np

from coach.audio.take import RATE_HZ, Samples, peak

_WINDOW = 1024  # samples: 32 ms holds two periods of a low voice
_PLACES = 600  # heuristic: pairs of windows, spread over the track
_PERIODS = range(RATE_HZ // 1100, RATE_HZ // 75)  # samples: a voice's pitches
_CLEAR = 0.9  # heuristic: a correlation that one voice reaches, and a band seldom
_MOVING_CENTS = (3.0, 100.0)  # heuristic: between two windows. An instrument's note moves less
_QUIET = 0.02  # heuristic: of the peak
_SILENT_PEAK = 1e-3  # heuristic
_ANY_SOUND = 1e-3  # so that it beats silence


def voice_likeness(samples: Samples) -> float:
    """The share of the track that has one clear pitch, which is never quite still."""
    if len(samples) < 2 * _WINDOW or (top := peak(samples)) < _SILENT_PEAK:
        return 0.0
    firsts = np.linspace(0, len(samples) - 2 * _WINDOW, _PLACES).astype(int)
    windows = samples[firsts[:, None] + np.arange(2 * _WINDOW)].reshape(-1, _WINDOW) / top
    windows -= windows.mean(axis=1, keepdims=True)
    products = np.fft.irfft(np.abs(np.fft.rfft(windows, 2 * _WINDOW)) ** 2)[:, :_WINDOW]
    power = np.cumsum(windows**2, axis=1)
    # McLeod and Wyvill's normalised square difference: 1 at an exact period.
    likeness = 2 * products / (power[:, ::-1] + power[:, -1:] - power + 1e-9)
    left, own, right = (likeness[:, _PERIODS.start + n : _PERIODS.stop + n] for n in (-1, 0, 1))
    peaks = (own > left) & (own >= right) & (own > _CLEAR)
    at = np.arange(len(own)), peaks.argmax(axis=1)
    bend = np.minimum(left[at] - 2 * own[at] + right[at], -1e-9)
    periods = _PERIODS.start + at[1] + np.clip((left[at] - right[at]) / (2 * bend), -1, 1)
    clear = (peaks.any(axis=1) & (windows.std(axis=1) > _QUIET)).reshape(-1, 2).all(axis=1)
    cents = np.abs(1200 * np.log2(periods[::2] / periods[1::2]))
    return _ANY_SOUND + float(
        np.mean(clear & (cents > _MOVING_CENTS[0]) & (cents < _MOVING_CENTS[1]))
    )
