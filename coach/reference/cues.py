"""What the grade rests on, for a short passage. Each cue is 0 when flawless and grows with error.

Some come from the note-by-note match, and some from a warp of the whole line. The caps and scales,
which keep each cue near the range 0 to 2, are heuristic.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from coach.arrays import HOP_S, Floats, runs, smooth
from coach.reference.matching import Outcome
from coach.reference.melody import Melody, Target
from coach.reference.warp import MAX_ERROR, STEPS, Warped, warp

IS_PITCH = np.repeat([True, False], 10)  # of each cue
_WEIGHTY_S = 0.35  # heuristic: a quicker note's error counts for less
_WRONG_INTERVAL = 0.8  # heuristic: semitones of error that make a step another interval
_OFF = 0.65  # heuristic: semitones from the melody that count as off it


def cues(
    centre: Floats,
    melody: Melody,
    outcomes: Sequence[Outcome],
    *,
    same_key: bool = False,
    key: float | None = None,
) -> Floats:
    """`outcomes` are the passage's notes, with any extra. `centre` must hold some pitch."""
    own = [each for each in outcomes if each.index is not None]
    rows = [each.index or 0 for each in own]
    targets = [melody.notes[row] for row in rows]
    warped = warp(centre, targets, melody.holes[rows], 0.0 if same_key else key)
    weights = np.minimum(warped.lengths_s / _WEIGHTY_S, 1)
    step_s = HOP_S * np.ptp(np.flatnonzero(~np.isnan(centre))) / STEPS
    return np.array(
        [
            *_line_pitch(warped, weights, step_s, same_key),
            *_note_pitch(own, weights, len(outcomes) - len(own)),
            *_line_rhythm(warped, melody.midi[rows]),
            *_note_rhythm(own, targets),
        ]
    )


def _line_pitch(warped: Warped, weights: Floats, step_s: float, same_key: bool) -> list[float]:
    heard = ~np.isnan(warped.away)
    away, aimed = warped.away[heard], warped.aimed[heard]
    away = away if same_key else away - np.median(away)
    sung, cores = np.unique(aimed), []
    for index in sung:
        steps = away[aimed == index]
        cores.append(np.median(steps[len(steps) // 4 : len(steps) - len(steps) // 8]))
    notes, kept = np.array(cores), weights[sung]
    if not same_key:
        notes -= np.average(notes, weights=kept * (np.abs(notes) < _OFF) + 1e-6)
    off = np.minimum(np.abs(notes), 1)
    wrong_steps = 1 / (1 + np.exp((_WRONG_INTERVAL - np.abs(np.diff(notes))) / 0.1))
    fifths = smooth(np.clip(away, -1.5, 1.5), max(round(0.2 / max(step_s, 1e-3)), 1))
    return [
        np.minimum(np.abs(away), MAX_ERROR).mean(),
        np.sort([0, *(off * kept)])[-2],  # the second worst note
        off[-1],  # a jury remembers the last
        min(wrong_steps @ np.minimum(kept[1:], kept[:-1]), 3) / 2,
        min(weights.sum() - kept.sum(), 2) / 2,  # notes that no step landed on
        min(step_s * max((b - a for a, b in runs(np.abs(away) > _OFF)), default=0), 1),
        min(np.abs(fifths).max(), 1.2),
    ]


def _note_pitch(own: Sequence[Outcome], weights: Floats, n_extra: int) -> list[float]:
    errors = [MAX_ERROR if o.error_cents is None else abs(o.error_cents) / 100 for o in own]
    return [
        any("wrong" in each.faults for each in own),
        (np.minimum(errors, MAX_ERROR) * weights).max(),
        min(n_extra / len(own), 1),
    ]


def _line_rhythm(warped: Warped, midi: Floats) -> list[float]:
    taken = np.bincount(warped.aimed, minlength=len(midi))
    due = STEPS * warped.lengths_s / warped.lengths_s.sum()
    # The warp cannot tell where one repeated note ends, nor should the last note's length count.
    groups = np.cumsum(np.r_[0, np.abs(np.diff(midi)) > 0.5])
    sung, written = (np.bincount(groups, each)[:-1] for each in (taken, due))
    longer = np.log((sung + 2) / (written + 2)) if len(sung) else np.zeros(1)
    astray = np.zeros(1)
    if len(sung) > 2:
        ends, due_ends = np.cumsum(sung), np.cumsum(written)
        astray = np.abs(ends - np.polyval(np.polyfit(due_ends, ends, 1), due_ends))
    return [
        5 * np.abs(warped.path - np.arange(STEPS)).mean() / STEPS,
        np.abs(np.log((taken + 4) / (due + 4))).max(),
        np.sort([0, *np.abs(longer - np.median(longer))])[-2],
        max(-longer.min(), 0),  # the most hurried note
        min(2 * astray.mean() / np.median(due), 2),  # from a steady tempo
    ]


def _note_rhythm(own: Sequence[Outcome], targets: Sequence[Target]) -> list[float]:
    late = [min(abs(each.late_ms) / 300, 1) for each in own if each.late_ms is not None]
    # A repeated note may have no start of its own, however well it was sung.
    started = [(t.start_s, o.start_s) for t, o in zip(targets, own, strict=True) if o.note]
    gaps = np.log(np.divide(*np.diff(started, axis=0).T)) if len(started) > 1 else np.zeros(1)
    gaps = np.minimum(np.abs(gaps - np.median(gaps)), 1.5)
    repeats = sum(
        not o.note and o.hit and abs(o.midi - before.midi) < 0.5 for before, o in pairwise(own)
    )
    return [
        sum(each.status == "missed" for each in own) / len(own),
        float(np.mean(late or [0.0])),
        gaps.mean(),
        gaps.max(),
        1 - (len(started) + repeats) / len(own),
    ]
