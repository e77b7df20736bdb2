"""Small operations on frame tracks. NumPy only: SciPy's import would double a cold start."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

HOP_S = 0.016  # the pitch model's frame period, shared by every track
_MAX_THREADS = 4  # heuristic: each holds a chunk in memory

_Item = TypeVar("_Item")
_Made = TypeVar("_Made")


def n_frames(duration_s: float) -> int:
    return round(duration_s / HOP_S)


def to_db(power: ArrayLike) -> Floats:
    return np.asarray(10 * np.log10(np.maximum(power, 1e-12)))


def mean_db(level_db: Floats) -> float:
    """The level of the mean power."""
    return float(to_db(np.mean(10 ** (level_db / 10))))


def runs(mask: Mask) -> list[tuple[int, int]]:
    """(first, stop) of each stretch of True."""
    closed = np.concatenate(([False], mask, [False]))
    edges = (closed[1:] != closed[:-1]).nonzero()[0]
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def close_gaps(mask: Mask, longest: int) -> Mask:
    """Join stretches of True that lie at most `longest` frames apart."""
    closed = mask.copy()
    for first, stop in runs(~mask):
        if first > 0 and stop < len(mask) and stop - first <= longest:
            closed[first:stop] = True
    return closed


def drop_short(mask: Mask, shortest: int) -> Mask:
    kept = mask.copy()
    for first, stop in runs(mask):
        if stop - first < shortest:
            kept[first:stop] = False
    return kept


def windows(track: Floats, width: int) -> Floats:
    """A centred window for each frame, with the ends repeated."""
    padded = track.take(np.arange(-(width // 2), len(track) + (width - 1) // 2), mode="clip")
    return sliding_window_view(padded, width)


def smooth(track: Floats, width: int) -> Floats:
    return np.asarray(windows(track, width).mean(axis=1))


def bridge(track: Floats) -> Floats:
    """Draw straight lines across NaN. The track must hold at least one number."""
    known = np.flatnonzero(~np.isnan(track))
    return np.interp(np.arange(len(track)), known, track[known])


def weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    total = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(total, total[-1] / 2)])


def side_by_side(work: Callable[[_Item], _Made], items: Iterable[_Item]) -> Iterator[_Made]:
    """`map` on several cores, which NumPy and ONNX Runtime can use from threads."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
        yield from pool.map(work, items)
