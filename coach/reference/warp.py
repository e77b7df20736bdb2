"""Warps a short sung line on to its melody.

It needs no note starts, and so still says something about a take that is far off.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coach.arrays import Floats, Mask
from coach.reference.melody import Target, fold

STEPS = 160  # heuristic: several for each note of an exercise
MAX_ERROR = 2.0  # heuristic: semitones; further off is no more wrong
_WARP_COST = 0.25  # heuristic: for each step hurried or held
_UNKNOWN_COST = 0.35  # heuristic: where either pitch is unknown
_MIN_HEARD_STEPS = 5  # heuristic: fewer give no key
_KEYS = np.arange(0, 12, 0.5)


@dataclass(frozen=True)
class Warped:
    """The take in `STEPS` even steps."""

    path: np.ndarray  # each one's step in the melody
    aimed: np.ndarray  # and its target
    away: Floats  # semitones from that target; NaN in a rest, or in a hole of the reference
    lengths_s: Floats  # of each target, up to the next


def warp(centre: Floats, targets: Sequence[Target], holes: Mask, key: float | None) -> Warped:
    """With no `key`, in the one that fits best. `centre` must hold some pitch."""
    voiced, middles = np.flatnonzero(~np.isnan(centre)), (np.arange(STEPS) + 0.5) / STEPS
    sung = centre[voiced[0] + (middles * (voiced[-1] + 1 - voiced[0])).astype(int)]
    sung[0] = centre[voiced[0]] if np.isnan(sung).all() else sung[0]  # every step fell in a rest
    starts_s, ends_s, midi = np.array([(t.start_s, t.end_s, t.midi) for t in targets]).T
    lengths_s = np.diff([*starts_s, ends_s[-1]])
    # A piano's last note rings on, and nobody is expected to.
    lengths_s[-1] = min(lengths_s[-1], max(2 * np.median(lengths_s), 0.8))
    at_s = middles * lengths_s.sum()
    which = np.searchsorted(np.cumsum(lengths_s), at_s)
    unknown = holes[which] & (starts_s[0] + at_s > ends_s[which])
    # Keys are tried from the take's own pitch, so that transposing it changes nothing.
    keys = _KEYS + np.nanmedian(centre) - np.median(midi) if key is None else np.array([key])
    path, key = _cheapest(sung, midi[which], np.where(unknown, _UNKNOWN_COST, MAX_ERROR), keys)
    away = fold(sung - midi[which[path]] - key)
    if (~np.isnan(away) & ~unknown[path]).sum() >= _MIN_HEARD_STEPS:
        away[unknown[path]] = np.nan
    return Warped(path, which[path], away, lengths_s)


def _cheapest(
    sung: Floats, written: Floats, caps: Floats, keys: Floats
) -> tuple[np.ndarray, float]:
    """For each sung step, its written step; and the key in which that costs least."""
    total = np.full((len(keys), STEPS + 3), np.inf)
    total[:, 3:7], moves = 0, []
    for pitch in sung:
        options = np.stack(
            [total[:, 3 - n : STEPS + 3 - n] + _WARP_COST * abs(n - 1) for n in range(4)]
        )
        moves.append(options.argmin(axis=0))
        cost = _UNKNOWN_COST if np.isnan(pitch) else np.abs(fold(pitch - written - keys[:, None]))
        total[:, 3:] = options.min(axis=0) + np.minimum(cost, caps)
    best, path = int(total[:, -1].argmin()), [STEPS - 1]
    for move in moves[:0:-1]:
        path.append(path[-1] - int(move[best, path[-1]]))
    return np.array(path[::-1]), float(keys[best])
