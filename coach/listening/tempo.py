"""Finds a passage that has the earlier rhythm, only faster or slower. It needs no steady beat."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, Floats, n_frames, smooth
from coach.listening.frames import Frames
from coach.listening.notes import Phrase, find_sections

# The heuristics come from the tuning singers' takes with a passage sped up.
_BANDS = slice(1, 14)  # heuristic
_FLOOR_DB = -45.0  # heuristic: quieter is silence
_NOTE_WEIGHT = 6.0  # heuristic: of a note's start, against a usual rise in level
_LAGS = np.arange(n_frames(0.16), n_frames(1.3))  # heuristic: a quick note to a slow beat
_RATIOS = np.exp(np.arange(-0.06, 0.4, 0.02))  # of the tempos, in 2% steps
_SAME = _RATIOS < 1.07  # heuristic
_CHANGED = _RATIOS > 1.12  # heuristic
_MIN_BEFORE = n_frames(4.0)  # heuristic: enough to set a tempo
_MAX_BEFORE = n_frames(20.0)  # heuristic
_MIN_PASSAGE = n_frames(2.2)  # heuristic
_PASSAGES = (n_frames(3.5), n_frames(6.5))  # heuristic: the lengths tried
_STEP = n_frames(0.32)  # heuristic
_MIN_NOTES_BEFORE = 7  # heuristic
_MIN_NOTES = 5  # heuristic
_CHANCE_FIT = 0.2  # heuristic: unrelated rhythms correlate this well
_STEADY_FIT = 0.5  # heuristic: under it the time is free, and has no tempo to leave
_MIN_GAIN = 0.42  # heuristic
_SLOWER_GAIN = 0.15  # heuristic: songs end on longer notes
_GAIN_PER_DOUBLING = 0.09  # heuristic: a longer take gives chance more tries
_SHORT_TAKE_S = 12.0  # heuristic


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


def _autocorrelations(accents: Floats, first: np.ndarray, stop: np.ndarray) -> Floats:
    """Of each span, along a new last axis. Spans overlap, so they share one running sum a lag."""
    found = np.empty((*first.shape, int(_LAGS[-1] * _RATIOS[-1]) + 2))
    for lag in range(found.shape[-1]):
        sums = np.cumsum(np.append(0, accents[lag:] * accents[: len(accents) - lag]))
        found[..., lag] = sums[stop - lag] - sums[first]
    return found


def _rhythm(autocorrelations: Floats, ratio: float = 1.0) -> Floats:
    """Read at `ratio` times the tempo, and scaled so that a dot product correlates two."""
    share, lags = np.modf(_LAGS / ratio)
    left, right = (autocorrelations[..., lags.astype(int) + step] for step in (0, 1))
    rows = left + share * (right - left)
    rows -= rows.mean(axis=-1, keepdims=True)
    return np.asarray(rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9))


def find_new_tempo(frames: Frames, phrases: list[Phrase], sign: int) -> NewTempo | None:
    """`sign` is 1 for faster and -1 for slower."""
    starts = np.array([note.first for phrase in phrases for note in phrase.notes])
    spans = [
        (max(each[0].first, first - _MAX_BEFORE), first, min(first + length, each[-1].stop))
        for each in find_sections(phrases)
        for first in range(each[0].first + _MIN_BEFORE, each[-1].stop - _MIN_PASSAGE, _STEP)
        for length in _PASSAGES
    ]
    if not spans:
        return None
    earliest, first, stop = np.array(spans).T
    n_before, n_notes = np.diff(np.searchsorted(starts, [earliest, first, stop]), axis=0)
    middle = (earliest + first) // 2
    edges = np.array([(earliest, middle, earliest, first), (middle, first, first, stop)])
    *earlier, passage = _autocorrelations(_accents(frames, starts), *edges)
    one_half, other_half, before = map(_rhythm, earlier)
    steady = np.vecdot(one_half, other_half) >= _STEADY_FIT
    tried = np.flatnonzero(steady & (n_before >= _MIN_NOTES_BEFORE) & (n_notes >= _MIN_NOTES))
    fits = np.array([np.vecdot(_rhythm(passage[tried], r**sign), before[tried]) for r in _RATIOS])
    gains = fits[_CHANGED].max(axis=0) - np.maximum(fits[_SAME].max(axis=0), _CHANCE_FIT)

    length_s = (phrases[-1].stop - phrases[0].first) * HOP_S
    needed = _MIN_GAIN + _GAIN_PER_DOUBLING * max(np.log2(length_s / _SHORT_TAKE_S), 0)
    if gains.max(initial=0) < needed + _SLOWER_GAIN * (sign < 0):
        return None
    best = gains.argmax()
    ratio = float(_RATIOS[_CHANGED][fits[_CHANGED, best].argmax()] ** sign)
    _, begin, end = spans[tried[best]]
    return NewTempo(begin, end, 100 * abs(ratio - 1), float(gains[best]))
