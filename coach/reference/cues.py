"""What the grade rests on, for a short passage. Each cue is 0 when flawless and grows with error.

Beside the note-by-note match it warps the whole line on to the melody, which needs no note starts
and so still says something about a take that is far off.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from coach.listening.arrays import HOP_S, Floats, runs, smooth
from coach.reference.matching import Outcome
from coach.reference.melody import Target, fold

PITCH_CUES = (
    "mean error",
    "frames 50 cents off",
    "frames 100 cents off",
    "frames 200 cents off",
    "mean note error",
    "worst note",
    "second worst note",
    "worst interval",
    "mean interval error",
    "wrong notes",
    "any wrong note",
    "matched note error",
    "extra notes",
    "held note error",
    "worst held note",
    "longest stretch off",
    "worst fifth of a second",
)
RHYTHM_CUES = (
    "warp",
    "length error",
    "worst length",
    "missed notes",
    "timing",
    "gap error",
    "worst gap",
    "notes run together",
)

# All heuristic.
_STEPS, _MAX_ERROR, _WARP_COST = 160, 2.0, 0.25
_KEYS = np.arange(0, 12, 0.25)
_WEIGHTY_S = 0.35  # a quicker note's error counts for less


def _written(targets: Sequence[Target]) -> tuple[np.ndarray, Floats]:
    """The target at each of `_STEPS` even steps, and how long each target is given."""
    lengths_s = np.diff([*(each.start_s for each in targets), targets[-1].end_s])
    # A piano's last note rings on, and nobody is expected to.
    lengths_s[-1] = min(lengths_s[-1], max(2 * np.median(lengths_s), 0.8))
    at_s = (np.arange(_STEPS) + 0.5) / _STEPS * lengths_s.sum()
    return np.searchsorted(np.cumsum(lengths_s), at_s), lengths_s


def _warp(sung: Floats, written: Floats, keys: Floats) -> tuple[np.ndarray, float]:
    """For each sung step, its written step; and the key in which that costs least."""
    total = np.full((len(keys), _STEPS + 3), np.inf)
    total[:, 3:7], moves = 0, []
    for pitch in sung:
        options = np.stack(
            [total[:, 3 - n : _STEPS + 3 - n] + _WARP_COST * abs(n - 1) for n in range(4)]
        )
        moves.append(options.argmin(axis=0))
        total[:, 3:] = options.min(axis=0) + np.minimum(
            np.abs(fold(pitch - written - keys[:, None])), _MAX_ERROR
        )
    best, path = int(total[:, -1].argmin()), [_STEPS - 1]
    for move in moves[:0:-1]:
        path.append(path[-1] - int(move[best, path[-1]]))
    return np.array(path[::-1]), float(keys[best])


def cues(
    centre: Floats,
    targets: Sequence[Target],
    outcomes: Sequence[Outcome],
    *,
    same_key: bool = False,
    key: float | None = None,
) -> Floats:
    """`outcomes` has one for each target, then any extra notes. `centre` must hold some pitch."""
    voiced = np.flatnonzero(~np.isnan(centre))
    sung = centre[voiced[((np.arange(_STEPS) + 0.5) / _STEPS * len(voiced)).astype(int)]]
    (which, lengths_s), midi = _written(targets), np.array([each.midi for each in targets])
    # Keys are tried from the take's own pitch, so that transposing it changes nothing.
    keys = _KEYS + np.median(sung) - np.median(midi) if key is None else np.array([key])
    keys = np.zeros(1) if same_key else keys
    path, key = _warp(sung, midi[which], keys)
    away, aimed = fold(sung - midi[which[path]] - key), which[path]
    away = away if same_key else away - np.median(away)
    error = np.minimum(np.abs(away), _MAX_ERROR)
    counts = np.bincount(aimed, minlength=len(targets))
    notes = np.array(
        [np.median(away[aimed == n]) if count else _MAX_ERROR / 2 for n, count in enumerate(counts)]
    )
    weights = np.minimum(lengths_s / _WEIGHTY_S, 1)
    off = np.minimum(np.abs(notes), _MAX_ERROR) * weights
    steps = np.minimum(np.abs(np.diff(notes)), _MAX_ERROR) * np.minimum(weights[1:], weights[:-1])
    due = _STEPS * lengths_s / lengths_s.sum()
    stretch = np.abs(np.log((counts + 4) / (due + 4)))

    own = [each for each in outcomes if each.index is not None]
    wrong = sum("wrong" in each.faults for each in own)
    matched = [min(abs(each.error_cents) / 100, 1) for each in own if each.error_cents is not None]
    late = [min(abs(each.late_ms) / 300, 1) for each in own if each.late_ms is not None]
    # A repeated note may have no start of its own, however well it was sung.
    started = [(t.start_s, o.start_s) for t, o in zip(targets, own, strict=True) if o.note]
    gaps = np.log(np.divide(*np.diff(started, axis=0).T)) if len(started) > 1 else np.zeros(1)
    gaps = np.minimum(np.abs(gaps - np.median(gaps)), 1.5)
    repeats = sum(
        not o.note and o.hit and abs(o.midi - before.midi) < 0.5 for before, o in pairwise(own)
    )
    held = np.array(
        [
            _MAX_ERROR if o.error_cents is None else min(abs(o.error_cents) / 100, _MAX_ERROR)
            for o in own
        ]
    )
    step_s = HOP_S * len(voiced) / _STEPS
    pitch = [
        error.mean(),
        *((error > limit).mean() for limit in (0.5, 1.0, 1.99)),
        off.sum() / weights.sum(),
        *np.sort(off)[:-3:-1],
        steps.max(),
        steps.mean(),
        wrong / len(own),
        min(wrong, 1),
        np.mean(matched or [1.0]),
        min((len(outcomes) - len(own)) / len(own), 1),
        held @ weights / weights.sum(),
        (held * weights).max(),
        min(step_s * max((b - a for a, b in runs(error > 0.65)), default=0), 1),
        np.minimum(
            np.abs(smooth(np.clip(away, -1.5, 1.5), max(round(0.2 / step_s), 1))), 1.2
        ).max(),
    ]
    rhythm = [
        5 * np.abs(path - np.arange(_STEPS)).mean() / _STEPS,
        stretch.mean(),
        stretch.max(),
        sum(each.status == "missed" for each in own) / len(own),
        np.mean(late or [0.0]),
        gaps.mean(),
        gaps.max(),
        1 - (len(started) + repeats) / len(own),
    ]
    return np.array([*pitch, *rhythm], float)
