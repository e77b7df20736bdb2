"""Sets the outline of one line of notes against another's: when it rises and when it falls.

It needs no note to be right, so it can follow a poor attempt, and tell one from another song. The
yardstick is the same melody backwards or upside down, which fits only as well as chance allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coach.arrays import Floats, Mask
from coach.reference.melody import Target

_STEP_S = 0.125  # heuristic: about the shortest sung note
_PAUSE_S = 0.25  # heuristic: a longer gap may be a restart
_RINGS_S = 1.0  # heuristic: a note stands for the rest after it, as singers breathe anywhere
_MEMORY_STEPS = 24  # heuristic: to each side; a poor singer holds a key no longer
_MAX_LEAP = 9.0  # heuristic: semitones from the notes round it; more is the tracker's slip
_MIN_SPREAD = 0.7  # heuristic: semitones; a monotone's tremors are not blown up into a tune
_MAX_COST = 1.5  # heuristic: of one step, in spreads of the line
_WARP_COST = 0.3  # heuristic: for each step hurried or held
_JUMP_COST = 16.0  # heuristic: going on from elsewhere, after a pause
_LEFT_OUT_COST = 0.6  # heuristic: for each step missing at an end of a whole take
_MAX_PACE = 1.7  # heuristic: a take this much longer or shorter is not the whole melody, once
_EARLY_STEPS = 3  # heuristic: by now a note has arrived
_PACES = (1.0, 0.7, 1.4)  # heuristic: the warp covers what lies between
_BLOCK_STEPS = 1000  # a longer take is followed in blocks, which bounds the memory
# Of the fit against chance, between unrelated songs of the tuning singers: its spread at 50 s, and
# the power of the length by which that narrows.
_CHANCE_SPREAD = 0.05
_CHANCE_POWER = 0.35
_CHANCE_S = 50.0
_WHOLE_SPREADS = 2.8  # about one unrelated song in a hundred beats chance by this many
_PART_SPREADS = 3.3  # the same, where it may choose its parts
_IN_STEP, _HURRIED, _HELD, _STAYED, _JUMPED = range(5)
_Moves = tuple[np.ndarray, int]  # at a sung step: to each written one, and where a jump comes from


@dataclass(frozen=True, eq=False)
class _Outline:
    """In even steps of time."""

    heights: Floats  # above the notes round it, in spreads of the whole line
    notes: np.ndarray  # each step's
    paused: Mask  # whether a pause came just before


@dataclass(frozen=True)
class Reading:
    """One way to lay a take on a melody."""

    pace: float  # time taken over time written, roughly
    whole: bool  # all of it, once; or else any parts of it


def _outline(notes: Sequence[Target], pace: float = 1.0) -> _Outline:
    starts_s, ends_s, midi = np.array([(n.start_s, n.end_s, n.midi) for n in notes]).T
    next_s = np.append(starts_s[1:], ends_s[-1])
    lengths_s = np.maximum(np.minimum(next_s, ends_s + _RINGS_S) - starts_s, 1e-3)
    steps = np.diff(np.ceil(np.cumsum(lengths_s) * pace / _STEP_S), prepend=0).astype(int)
    rows, width = np.repeat(np.arange(len(notes)), steps), 2 * _MEMORY_STEPS + 1
    padded = np.pad(midi[rows], _MEMORY_STEPS, mode="symmetric")
    line = midi[rows] - np.convolve(padded, np.ones(width) / width, "valid")
    line = np.clip(line, -_MAX_LEAP, _MAX_LEAP)
    pauses = np.cumsum(np.r_[0, (next_s - ends_s > _PAUSE_S)[:-1]])[rows]
    spread = max(1.25 * float(np.abs(line).mean()), _MIN_SPREAD)  # as a standard deviation
    return _Outline(line / spread, rows, np.diff(pauses, prepend=0) > 0)


def _warp(
    heights: Floats, paused: Mask, written: Floats, whole: bool, moves: list[_Moves] | None = None
) -> Floats:
    """The least cost of ending at each written step, for each row of them."""
    options = np.full((_JUMPED + 1, *written.shape), np.inf)
    left_out = whole * _LEFT_OUT_COST * np.arange(written.shape[-1])
    total = before = (last := np.zeros(written.shape)) + left_out
    for height, may_jump in zip(heights, paused & (not whole), strict=True):
        options[_IN_STEP, ..., 1:] = total[..., :-1]
        options[_HURRIED, ..., 2:] = total[..., :-2] + _WARP_COST
        options[_HELD, ..., 1:] = before[..., :-1] + last[..., 1:] + _WARP_COST
        # A first note may last as long as a singer likes, and so may a last.
        options[_STAYED][..., [0, -1]] = total[..., [0, -1]] + _WARP_COST
        options[_JUMPED] = total.min(axis=-1, keepdims=True) + _JUMP_COST if may_jump else np.inf
        if moves is not None:
            moves.append((options.argmin(axis=0).astype(np.int8), int(total.argmin())))
        before, last = total, np.minimum(np.abs(written - height), _MAX_COST)
        total = options.min(axis=0) + last
    return np.asarray(total + left_out[::-1])


def find_reading(sung: Sequence[Target], written: Sequence[Target], doubt: float) -> Reading | None:
    """None if no reading beats chance, with `doubt` spreads to spare. It hears the first block."""
    own, n_written = _outline(sung), len(_outline(written).notes)
    heard_s = _STEP_S * min(len(own.notes), n_written, _BLOCK_STEPS)
    spread = _CHANCE_SPREAD * (_CHANCE_S / heard_s) ** _CHANCE_POWER

    def spreads(paces: Sequence[float], whole: bool) -> tuple[float, Reading]:
        """By which the melody beats chance."""
        costs = []
        for pace in paces:
            tune = _outline(written, pace).heights[: _BLOCK_STEPS if whole else None]
            rows = [tune, tune[::-1], -tune, -tune[::-1]]
            rows += [np.roll(each, len(tune) // 3) for each in rows[1:] if whole]
            block = own.heights[:_BLOCK_STEPS], own.paused[:_BLOCK_STEPS]
            costs.append(_warp(*block, np.array(rows), whole).min(axis=1) + 1e-9)
        fit, *chance = np.min(costs, axis=0)
        pace = paces[int(np.argmin([each[0] for each in costs]))]
        margin = float(1 - fit / np.median(chance)) / spread
        return margin - (_WHOLE_SPREADS if whole else _PART_SPREADS), Reading(pace, whole)

    found, pace = [spreads(_PACES, whole=False)], len(own.notes) / n_written
    if 1 / _MAX_PACE < pace < _MAX_PACE:
        found.append(spreads([pace], whole=True))
    margin, reading = max(found, key=lambda each: each[0])
    return reading if margin > doubt else None


def follow(
    sung: Sequence[Target], written: Sequence[Target], reading: Reading
) -> tuple[list[int], list[int]]:
    """The target of each sung note, and the sung notes at which a pass begins."""
    own, tune, path = _outline(sung), _outline(written, reading.pace), list[int]()
    whole = reading.whole and len(own.notes) <= _BLOCK_STEPS
    for first in range(0, len(own.notes), _BLOCK_STEPS):
        block, moves = slice(first, first + _BLOCK_STEPS), list[_Moves]()
        ends = _warp(own.heights[block], own.paused[block], tune.heights, whole, moves)
        back = [int(ends.argmin())]
        while (step := len(moves) - len(back)) > 0:
            at, (taken, source) = back[-1], moves[step]
            back += ([at - 1], [at - 2], [at, at - 1], [at], [source])[taken[at]]
        path += back[: len(moves)][::-1]
    # A note aims at the target under its early part, since its tail may be a rest.
    starts = np.searchsorted(own.notes, np.arange(len(sung) + 1))
    early = np.minimum(starts[:-1] + np.minimum(np.diff(starts) // 2, _EARLY_STEPS), len(path) - 1)
    targets = tune.notes[reached := np.array(path)[early]]
    jumps = (np.diff(targets) < 0) | (np.diff(reached) > 2 * np.diff(early))
    return targets.tolist(), [0, *(np.flatnonzero(jumps) + 1).tolist()]
