"""Quick, rough measures of a voice in a sound track, to choose among a file's tracks or sides."""

import numpy as np
import soxr

from coach.arrays import Floats, Mask
from coach.audio.take import RATE_HZ, Samples, peak

SILENT_PEAK = 1e-3  # heuristic
_WINDOW = 1024  # samples: 32 ms holds two periods of a low voice
_PLACES = 600  # heuristic: pairs of windows, spread over the track
_PERIODS = range(RATE_HZ // 1100, RATE_HZ // 75)  # samples: a voice's pitches
_CLEAR = 0.9  # heuristic: a correlation that one voice reaches, and a band seldom
_MOVING_CENTS = (3.0, 100.0)  # heuristic: between two windows. An instrument's note moves less
_QUIET = 0.02  # heuristic: of the peak
_ANY_SOUND = 1e-3  # so that it beats silence
_WIDE = 4 * _WINDOW  # a pair of windows, and room to fade in and out
_OVER = 1.5  # heuristic: two codecs leave the same sound nearer than this in size
_VOICE = 0.25  # heuristic: as `sung_share`. Singers have over 0.4, and their backings under 0.15
_MUSIC_RATIO = 0.5  # heuristic: of the voice's share; a second singer has more
_CONTAINED = 0.03  # heuristic: of a version's power, that the other may lack
_MIN_GUIDE_IF_WIDE = 0.28  # heuristic: of the places
_MIN_GUIDE = 0.04  # heuristic: of the places; a guide may sing one verse in four
_GUIDE_RATIO = 4.0  # heuristic: against what the other version adds
_LINING_HZ = 1000  # heuristic: the bass is enough to line two versions up
_LINING_S = 120  # heuristic


def voice_likeness(samples: Samples) -> float:
    """The share of the track that has one clear pitch, which is never quite still."""
    if len(samples) < 2 * _WINDOW or (top := peak(samples)) < SILENT_PEAK:
        return 0.0
    return _ANY_SOUND + float(_sung(spread(samples, 2 * _WINDOW) / top).mean())


def sung_share(samples: Samples) -> float:
    """The same, of the time that it sounds."""
    pairs = spread(samples, 2 * _WINDOW) / (peak(samples) or 1)
    return float(_sung(pairs).sum() / max((pairs.std(axis=1) > _QUIET).sum(), 1))


def spread(samples: Samples, size: int) -> Samples:
    """Pieces from all over the track, one to a row."""
    count = min(_PLACES, 1 + len(samples) // _WINDOW)
    firsts = np.linspace(0, max(len(samples) - size, 0), count).astype(int)
    return np.asarray(samples.take(firsts[:, None] + np.arange(size), mode="clip"))


def only_voice(one: Samples, other: Samples) -> int | None:
    """Which of the two is a voice on its own: 0, 1, or None for both or neither."""
    shares = [sung_share(one), sung_share(other)]
    found = max(shares) >= _VOICE and min(shares) <= _MUSIC_RATIO * max(shares)
    return int(np.argmax(shares)) if found else None


def guide_of(one: Samples, other: Samples) -> int | None:
    """Which of two versions of some music adds a singer to it: 0, 1, or None for neither."""
    if (alone := only_voice(one, other)) is not None:
        return alone
    window = np.hanning(_WIDE).astype(np.float32)
    spectra = [
        np.fft.rfft(spread(each, _WIDE) * (window / (peak(each) or 1)), norm="ortho")
        for each in (one, other)
    ]
    shares, extra = np.zeros((2, 2))
    for at, (own, rest) in enumerate((spectra, spectra[::-1])):
        size, under = np.abs(own) + 1e-9, np.abs(rest) + 1e-9
        # The music's own level may differ between them, at each frequency.
        under *= _OVER * np.median(size / under, axis=0)
        added = own * np.maximum(1 - (under / size) ** 2, 0)
        sound = np.fft.irfft(added, _WIDE, norm="ortho") / np.maximum(window, 0.1)
        shares[at] = _sung(sound[:, _WINDOW:-_WINDOW]).mean()
        extra[at] = np.sum(np.abs(added) ** 2) / np.sum(size**2)
    at = int(shares.argmax())
    # Where the music itself differs, as between the sides of a wide sound, more proof is needed.
    needed = _MIN_GUIDE if extra[1 - at] < _CONTAINED else _MIN_GUIDE_IF_WIDE
    return at if shares[at] > max(needed, _GUIDE_RATIO * shares[1 - at]) else None


def lined_up(version: Samples, model: Samples) -> Samples:
    """On the clock of another version of the same music, which may have another lead-in."""
    one, other = (
        soxr.resample(each[: _LINING_S * RATE_HZ], RATE_HZ, _LINING_HZ, "LQ")
        for each in (version, model)
    )
    size = 1 << (len(one) + len(other)).bit_length()
    cross = np.fft.rfft(one, size) * np.fft.rfft(other, size).conj()
    best = int(np.abs(np.fft.irfft(cross / (np.abs(cross) + 1e-12), size)).argmax())
    lag = (best - size * (best > len(one))) * (RATE_HZ // _LINING_HZ)
    moved = version[max(lag, 0) :]
    return np.pad(moved, (max(-lag, 0), max(len(model) - len(moved), 0)))[: len(model)]


def _sung(pairs: Floats) -> Mask:
    """For each pair of windows, whether it has one clear pitch that moves a little."""
    windows = pairs.reshape(-1, _WINDOW)
    windows = windows - windows.mean(axis=1, keepdims=True)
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
    return np.asarray(clear & (cents > _MOVING_CENTS[0]) & (cents < _MOVING_CENTS[1]))
