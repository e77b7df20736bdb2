"""Finds a passage that has the earlier rhythm, only faster or slower. It needs no steady beat."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, Floats, n_frames, smooth
from coach.listening.frames import Frames
from coach.listening.notes import Phrase, find_sections

# All heuristic, from the tuning singers' takes with a passage sped up.
_BANDS, _FLOOR_DB, _NOTE_WEIGHT = slice(1, 14), -45.0, 6.0
_LAGS = np.arange(n_frames(0.16), n_frames(1.3))
_RATIOS = np.exp(np.arange(-0.06, 0.4, 0.02))
_SAME, _CHANGED = _RATIOS < 1.07, _RATIOS > 1.12
_MIN_BEFORE, _MAX_BEFORE = n_frames(4.0), n_frames(20.0)
_MIN_PASSAGE, _PASSAGES, _STEP = n_frames(2.2), (n_frames(3.5), n_frames(6.5)), n_frames(0.32)
_MIN_NOTES_BEFORE, _MIN_NOTES = 7, 5
_CHANCE_FIT, _STEADY_FIT = 0.2, 0.5
_SLOWER_GAIN = 0.15  # songs end on longer notes
# A longer take gives chance more tries.
_MIN_GAIN, _GAIN_PER_DOUBLING, _SHORT_TAKE_S = 0.42, 0.09, 12.0


@dataclass(frozen=True)
class NewTempo:
    first: int
    stop: int
    percent: float
    gain: float  # how much better the new tempo fits than the same one, in correlation


def _accents(frames: Frames, starts: np.ndarray) -> Floats:
    level_db = np.maximum(frames.band_db[:, _BANDS], _FLOOR_DB)
    rises = np.sqrt(np.maximum(np.diff(level_db, axis=0, prepend=level_db[:1]), 0).mean(axis=1))
    accents = rises / (rises.std() + 1e-9)
    accents[starts] += _NOTE_WEIGHT
    accents = smooth(smooth(accents, 4), 4)
    return accents - smooth(accents, n_frames(1.0))


def _repeats(accents: Floats, lags: Floats) -> Floats:
    """The autocorrelation at each row of lags, scaled so that a dot product correlates two."""
    size = 1 << (len(accents) + 2 * int(_LAGS[-1])).bit_length()
    whole = np.fft.irfft(np.abs(np.fft.rfft(accents, size)) ** 2)[: 2 * _LAGS[-1]]
    rows = np.interp(lags, np.arange(len(whole)), whole)
    rows -= rows.mean(axis=-1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9))


def _passages(
    accents: Floats, starts: np.ndarray, section: list[Phrase], sign: int
) -> list[NewTempo]:
    begin, end, found = section[0].first, section[-1].stop, []
    for first in range(begin + _MIN_BEFORE, end - _MIN_PASSAGE, _STEP):
        earliest = max(begin, first - _MAX_BEFORE)
        middle = (earliest + first) // 2
        one, other = (
            _repeats(half, _LAGS * 1.0)
            for half in (accents[earliest:middle], accents[middle:first])
        )
        if one @ other < _STEADY_FIT:  # free time has no tempo to leave
            continue
        before = _repeats(accents[earliest:first], _LAGS * 1.0)
        for stop in sorted({min(first + length, end) for length in _PASSAGES}):
            n_before, n_notes = np.diff(np.searchsorted(starts, [earliest, first, stop]))
            if n_before >= _MIN_NOTES_BEFORE and n_notes >= _MIN_NOTES:
                fits = (
                    _repeats(accents[first:stop], _LAGS / _RATIOS[:, None] ** sign) * before
                ).sum(1)
                ratio = _RATIOS[_CHANGED][fits[_CHANGED].argmax()]
                gain = fits[_CHANGED].max() - max(fits[_SAME].max(), _CHANCE_FIT)
                found.append(NewTempo(first, stop, 100 * abs(float(ratio**sign) - 1), float(gain)))
    return found


def find_new_tempo(frames: Frames, phrases: list[Phrase], sign: int) -> NewTempo | None:
    """`sign` is 1 for faster and -1 for slower."""
    length_s = (phrases[-1].stop - phrases[0].first) * HOP_S
    needed = _MIN_GAIN + _GAIN_PER_DOUBLING * max(np.log2(length_s / _SHORT_TAKE_S), 0)
    needed += _SLOWER_GAIN * (sign < 0)
    starts = np.array([note.first for phrase in phrases for note in phrase.notes])
    accents = _accents(frames, starts)
    found = [
        new for each in find_sections(phrases) for new in _passages(accents, starts, each, sign)
    ]
    best = max(found, key=lambda each: each.gain, default=None)
    return best if best and best.gain >= needed else None
