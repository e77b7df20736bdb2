"""How far the singing lies from the music's beat. Heuristics are from the tuning singers."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, n_frames
from coach.listening.backing.music import Music
from coach.listening.backing.singing import Sung

_LATES = np.arange(-n_frames(0.35), n_frames(0.35) + 1)  # further is another beat
_SPREAD_MS = 100.0  # heuristic: of singers round the beat; wider takes the next beat for it
_CHORD_WEIGHT = 0.5  # heuristic: notes that change with the chords tell one beat from the next
_ELSEWHERE_MS = 90.0  # heuristic: a reading this far from the best is another reading
_MIN_FIT = 0.05  # heuristic: a correlation of accents under this is no shared rhythm
_SURE_GAIN = 3.0  # heuristic: in spreads of chance; gives the right direction nine times in ten


@dataclass(frozen=True)
class Lateness:
    late_ms: float  # negative is early
    frames: int  # the same, as the accents lie


def find_lateness(sung: Sung, music: Music, shift: int) -> Lateness | None:
    """None unless one reading is clearly the best: early for one beat is late for the last.

    `shift` is how many of the music's steps the voice lies over it.
    """
    accents, lates_ms = sung.fit_by_lateness(music, _LATES), 1000 * HOP_S * _LATES
    chords = np.array([sung.fit_in_key(music, shift, late) for late in _LATES.tolist()])
    odds = (accents + _CHORD_WEIGHT * chords) * np.sqrt(len(sung.accents))
    odds -= 0.5 * (lates_ms / _SPREAD_MS) ** 2
    best = int(odds.argmax())
    rivals = np.abs(lates_ms - lates_ms[best]) >= _ELSEWHERE_MS
    if accents[best] < _MIN_FIT or odds[best] - odds[rivals].max() < _SURE_GAIN:
        return None
    return Lateness(float(lates_ms[best]), int(_LATES[best]))
