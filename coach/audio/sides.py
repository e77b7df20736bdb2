"""A stereo file whose two sides are different sounds, as from an interface with two inputs."""

from typing import NamedTuple

import numpy as np

from coach.audio.mixing import Mix, weighted
from coach.audio.sound_tracks import guide_of, only_voice, spread
from coach.audio.take import RATE_HZ, Samples

NAMES = ("left", "right")
_MIN_FRAMES = 2 * RATE_HZ  # heuristic: less is too little to tell
_PIECE = 2048  # samples
_UNUSED = 0.01  # heuristic: a side 40 dB under the other is an input with nothing in it
_MAX_CROSSTALK = 0.35  # heuristic: each way; more is a sound panned between the sides
_SAME_SOUND = 0.4  # heuristic: a correlation of spectra that a voice has with its own echo


class Side(NamedTuple):
    number: int  # in `NAMES`
    mix: Mix


def voice_side(sides: Samples) -> Side | None:
    """Without what leaks in from the other. None unless only one is a voice, and both sound."""
    if sides.shape[1] < _MIN_FRAMES or not _both_sound(sides):
        return None
    leaks = [_leak(*sides), _leak(*sides[::-1])]
    if abs(leaks[0] * leaks[1]) > _MAX_CROSSTALK**2:
        return None
    apart = sides - np.array(leaks, np.float32)[:, None] * sides[::-1]
    if not _both_sound(apart) or _alike(*apart) > _SAME_SOUND:
        return None
    if (number := only_voice(*apart)) is None:
        return None
    return Side(number, weighted(-leaks[1], 1) if number else weighted(1, -leaks[0]))


def music_side(sides: Samples) -> Side | None:
    """The side with no singer, if the other has one."""
    if sides.shape[1] < _MIN_FRAMES or not _both_sound(sides):
        return None
    guide = guide_of(*sides)
    return None if guide is None else Side(1 - guide, weighted(guide, 1 - guide))


def _both_sound(sides: Samples) -> bool:
    levels = sides.std(axis=1)
    return bool(levels.min() > _UNUSED * levels.max())


def _leak(side: Samples, other: Samples) -> float:
    """How much of `other` is in `side`, going by the moments when it has least of its own."""
    own, source = (np.diff(spread(each, _PIECE).astype(float)) for each in (side, other))
    powers, shared, sources = (
        (a * b).sum(1) for a, b in ((own, own), (own, source), (source, source))
    )
    leak = 0.0
    for _ in range(4):
        weights = 1 / (
            powers - 2 * leak * shared + leak**2 * sources + 1e-4 * powers.mean() + 1e-20
        )
        leak = float(weights @ shared / (weights @ sources + 1e-20))
    return leak


def _alike(one: Samples, other: Samples) -> float:
    """The correlation of how their spectra change, which no delay or room takes away."""
    changes = []
    for side in (one, other):
        sizes = np.sqrt(np.abs(np.fft.rfft(spread(side, _PIECE) * np.hanning(_PIECE))))
        sizes -= sizes.mean(axis=0)
        changes.append(sizes / (sizes.std() + 1e-20))
    return float(np.mean(changes[0] * changes[1]))
