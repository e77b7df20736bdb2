"""Samples that are no sound: not numbers, or so wild that they would drown the rest."""

import numpy as np
from numpy.typing import NDArray

from coach.audio.take import Samples

_MAX_SAMPLE = 2.0**32  # float files may use an integer scale; beyond it, or NaN, is damage
_WILD_COUNT = 32  # heuristic: so few samples of a block are no sound
_WILD_RATIO = 8.0  # heuristic: to all the rest of the block
_WILD_FLOOR = 0.5  # heuristic: a smaller click drowns nothing


def repair(block: Samples) -> tuple[int, int]:
    """Mends (frames, channels) in place. Gives how many frames held no number, and the first."""
    sizes, lost = np.abs(block), np.zeros(0, np.intp)
    if not sizes.max() < _MAX_SAMPLE:
        damaged = ~(sizes < _MAX_SAMPLE)
        lost = np.flatnonzero(damaged.any(axis=1))
        _bridge(block, damaged)
        sizes = np.abs(block)
    top = sizes.max()
    may_be_wild = top > _WILD_FLOOR and len(block) > _WILD_COUNT
    if may_be_wild and np.count_nonzero(sizes > top / _WILD_RATIO) <= _WILD_COUNT:
        usual = np.partition(sizes, -_WILD_COUNT - 1, axis=None)[-_WILD_COUNT - 1]
        _bridge(block, sizes > max(_WILD_RATIO * usual, _WILD_FLOOR))
    return len(lost), int(lost[0]) if len(lost) else 0


def _bridge(block: Samples, damaged: NDArray[np.bool_]) -> None:
    """With a straight line, since the step to a zero is a click that passes for a rough voice."""
    for channel, bad in zip(block.T, damaged.T, strict=True):
        if bad.all():
            channel[:] = 0.0
        elif bad.any():
            channel[bad] = np.interp(np.flatnonzero(bad), np.flatnonzero(~bad), channel[~bad])
