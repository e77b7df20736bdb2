"""The beat to count a singer in with: from a melody's notes, a song's beats or a track's onsets."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import Floats, smooth
from coach.audio.take import RATE_HZ, Samples, peak

_QUICKEST_S = 0.42  # heuristic: a count's beat lies between this and twice this
_SAME_LENGTH = 0.05  # heuristic: octaves of tempo within which two notes are as long
_HEARD_S = 12.0  # heuristic: enough bars, and too few for a band's tempo to drift
_FEWEST_BEATS = 4  # a bar
_HOP = RATE_HZ // 100
_WINDOW = 1024
_PERIOD_STEP_S = 0.001  # heuristic: adds up to under a hop in half of `_HEARD_S`
_ON_THE_BEAT_S = 0.07  # heuristic: a start this little before a beat is on it


def beat_of_notes(starts_s: Floats) -> float:
    """The commonest time from note to note, doubled or halved to an easy count."""
    octaves = np.log2(np.maximum(np.diff(starts_s[:200]), 0.01) / _QUICKEST_S)
    apart = np.abs((octaves[:, None] - octaves + 0.5) % 1 - 0.5)
    votes = np.maximum(1 - apart / _SAME_LENGTH, 0).sum(axis=1)
    return float(_QUICKEST_S * 2 ** (octaves[votes.argmax()] % 1))


def beat_among(beats_s: Sequence[float], start_s: float) -> tuple[float, float] | None:
    """As `beat_of_sound`, from known beats. None if too few of them follow soon."""
    soon_s = np.unique([s for s in beats_s if 0 <= s - start_s + _ON_THE_BEAT_S < _HEARD_S])
    if len(soon_s) < _FEWEST_BEATS:
        return None
    usual_s = float(np.median(np.diff(soon_s)))
    beat_s = _QUICKEST_S * 2 ** (math.log2(usual_s / _QUICKEST_S) % 1)
    n_before = math.ceil((soon_s[0] - start_s - _ON_THE_BEAT_S) / beat_s)
    return float(soon_s[0] - max(n_before, 0) * beat_s), beat_s


def beat_of_sound(samples: Samples, start_s: float) -> tuple[float, float]:
    """The time of the last beat up to `start_s`, and a beat's length in the music that follows."""
    piece = samples[round(start_s * RATE_HZ) :][: round(_HEARD_S * RATE_HZ)]
    piece = np.pad(piece / (peak(piece) or 1), (_WINDOW // 2 + _HOP, _WINDOW))
    frames = sliding_window_view(piece, _WINDOW)[::_HOP] * np.hanning(_WINDOW)
    levels = np.log1p(np.abs(np.fft.rfft(frames)))
    onsets = smooth(np.maximum(np.diff(levels, axis=0), 0).sum(axis=1), 3)
    onsets -= onsets.mean()
    onsets[:3] = 0  # a cut is no beat
    hop_s, best = _HOP / RATE_HZ, (-np.inf, 0.0, 0.0)
    times_s = np.arange(len(onsets)) * hop_s
    for beat_s in np.arange(_QUICKEST_S, 2 * _QUICKEST_S, _PERIOD_STEP_S):
        firsts_s = np.arange(0, beat_s, hop_s)
        beats_s = firsts_s[:, None] + np.arange(0, _HEARD_S, beat_s)
        fits = np.interp(beats_s, times_s, onsets, right=0).mean(axis=1)
        best = max(best, (fits.max(), float(firsts_s[fits.argmax()]), float(beat_s)))
    _, first_s, beat_s = best
    return start_s + first_s - beat_s * (first_s > _ON_THE_BEAT_S), beat_s
