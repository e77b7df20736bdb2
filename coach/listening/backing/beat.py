"""How far the syllables lie from the music's accents. Heuristics are from the tuning singers."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, n_frames
from coach.listening.backing.music import Music
from coach.listening.backing.singing import Sung

_LATES = np.arange(-n_frames(0.36), n_frames(0.36) + 1)  # further is another beat
_EXPECTED_MS = 50.0  # heuristic: of two beats, a singer more often trails one than leads the next
_SPREAD_MS = 300.0  # heuristic
_CHORD_WEIGHT = 2.0  # heuristic: notes that change with the chords tell one beat from the next
_MIN_FIT = 0.05  # heuristic: a correlation under this is no shared rhythm,
_MIN_SCORE = 3.0  # heuristic: nor is one that so few frames give by chance
_RIVAL = 0.6  # heuristic: a reading this near the best may be the true one


@dataclass(frozen=True)
class Lateness:
    late_ms: float  # negative is early
    frames: int  # the same, as the accents lie
    rival_ms: float | None  # on the other side of the beat, if that fits nearly as well


def find_lateness(sung: Sung, music: Music) -> Lateness | None:
    fit = sung.fit_by_lateness(music, _LATES)
    peaks = 1 + np.flatnonzero((fit[1:-1] > fit[:-2]) & (fit[1:-1] >= fit[2:]) & (fit[1:-1] > 0))
    if not len(peaks) or fit[peaks].max() < max(_MIN_FIT, _MIN_SCORE / np.sqrt(len(sung.accents))):
        return None
    below, at, above = (fit[peaks + k] for k in (-1, 0, 1))
    lates_ms = 1000 * HOP_S * (_LATES[peaks] + 0.5 * (below - above) / (below - 2 * at + above))
    key = int(sung.fit_by_key(music).argmax())
    chords = np.array([sung.fit_by_key(music, late)[key] for late in _LATES[peaks]])
    odds = at / at.max() + _CHORD_WEIGHT * chords - ((lates_ms - _EXPECTED_MS) / _SPREAD_MS) ** 2
    best = int(odds.argmax())
    rivals = (lates_ms * lates_ms[best] < 0) & (odds > odds[best] - _RIVAL)
    rival_ms = float(lates_ms[rivals][odds[rivals].argmax()]) if rivals.any() else None
    return Lateness(float(lates_ms[best]), int(_LATES[peaks[best]]), rival_ms)
