"""Which target each sung note aims at: a beam search that follows key and tempo as it goes.

It keeps a fixed number of paths at each sung note, so its memory grows only with the length.
"""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.reference.melody import Line, Melody, fold

EXTRA = -1  # in place of a target's index

# Costs are roughly negative log odds.
_BEAM = 200  # heuristic: paths kept after each note
_FIRST_BEAM = 3000  # heuristic: more, while the place and key are unknown
_FIRST_STEPS = 5  # heuristic: the melody may begin at any of this many sung notes
_SPREAD_SEMITONES = 0.45  # heuristic: how far a right note strays
_WRONG_COST = 4.0  # heuristic: the most that a note's pitch can cost
_FULL_NOTE_S = 0.25  # heuristic: a shorter note counts for less
_EXTRA_COST = 4.6  # heuristic: a note that is not written; dearer than a wrong one
_SPLIT_COST = 0.9  # heuristic: one written note heard as two
_SKIP_COST = 2.2  # heuristic: a written note left out
_REPEAT_COST = 0.4  # heuristic: a repeated note heard as one long one
_HOLE_COST = 2.0  # heuristic: an extra note where the reference has a hole
_HOLE_STRETCH = 2.0  # heuristic: how much longer than the reference's a hole may last
_MAX_SKIP = 4  # heuristic: the most written notes that one step moves on
_DOUBTED_SKIP_COST = 0.5  # heuristic: a note found with doubt may not be in the tune
_DOUBTED_COST = 2.0  # heuristic: the most that its pitch can cost
_MAX_DOUBTED = 6  # heuristic: the most of them that one step passes besides
_JUMP_COST = 14.0  # heuristic: going on from elsewhere, after a pause
_AGAIN_COST = 5.0  # heuristic: starting again, after the end
_LATE_START_COST = 1.5  # heuristic: starting after the first note
_TIME_SPREAD = 0.3  # heuristic: of the log of time taken over time written
_MAX_TIME_COST = 3.0  # heuristic: timing never outweighs a wrong pitch
_MAX_PAUSE_COST = 1.0  # heuristic: a singer may wait as long as they like
_TIME_FLOOR_S = 0.15  # heuristic: steadies the ratio of two short times
_KEY_FOLLOWS = 0.15  # heuristic: the least share of a note's error that moves the key
_TEMPO_FOLLOWS = 0.25  # heuristic: the same, for the tempo
_PAUSE_S = 0.15  # heuristic: a longer gap may be a breath or a restart
# Columns of a path: its cost, last target, key, log tempo, when that target began, and its length.
_COST, _INDEX, _KEY, _TEMPO, _BEGAN_S, _COUNT = range(6)


@dataclass(frozen=True)
class Alignment:
    targets: list[int]  # for each sung note, or `EXTRA`
    restarts: list[int]  # the sung notes at which a pass through the melody begins
    misfit: float  # the cost for each full note sung
    by_outline: bool = False


def _pitch_cost(away: Floats) -> Floats:
    return np.asarray(np.minimum(0.5 * (away / _SPREAD_SEMITONES) ** 2, _WRONG_COST))


def _fresh(indices: np.ndarray, keys: Floats, cost: Floats, tempo: float, at_s: float) -> Floats:
    ones = np.ones(len(indices))
    return np.column_stack([cost * ones, indices, keys, tempo * ones, at_s * ones, 0 * ones])


def _advanced(
    paths: Floats, melody: Melody, skip: int, at_s: float, paused: bool
) -> tuple[Floats, np.ndarray]:
    """The paths that move on by `skip` targets, with the cost of skipping and of the time taken."""
    rows = np.flatnonzero(paths[:, _INDEX] + skip < len(melody.notes))
    if skip > _MAX_SKIP:  # only over doubtful ones
        n_sure, at = np.cumsum(melody.sure), paths[rows, _INDEX].astype(int)
        rows = rows[n_sure[at + skip - 1] - n_sure[at] < _MAX_SKIP]
    moved, here = paths[rows], paths[rows, _INDEX].astype(int)
    written_s = melody.starts_s[here + skip] - melody.starts_s[here]
    taken_s = at_s - moved[:, _BEGAN_S]
    slip = np.log(
        (taken_s + _TIME_FLOOR_S) / (written_s * np.exp(moved[:, _TEMPO]) + _TIME_FLOOR_S)
    )
    spread = _TIME_SPREAD * (1 + 2 / (1 + moved[:, _COUNT]))  # the tempo is not known at first
    most = np.where(paused & (slip > 0), _MAX_PAUSE_COST, _MAX_TIME_COST)
    moved[:, _COST] += np.minimum(0.5 * (slip / spread) ** 2, most)
    for passed in range(1, skip):
        # A repeated note is often heard as one long one, and a quick one not at all.
        repeated = np.abs(melody.midi[here + passed] - melody.midi[here + passed - 1]) < 0.5
        length = (melody.ends_s - melody.starts_s)[here + passed] / _FULL_NOTE_S
        cost = np.where(repeated, _REPEAT_COST, _SKIP_COST * np.clip(length, 0.4, 1))
        moved[:, _COST] += np.where(melody.sure[here + passed], cost, _DOUBTED_SKIP_COST)
    moved[:, _TEMPO] += np.clip(slip, -0.7, 0.7) * np.maximum(
        _TEMPO_FOLLOWS, 1 / (1.5 + moved[:, _COUNT])
    )
    moved[:, _INDEX], moved[:, _BEGAN_S] = here + skip, at_s
    moved[:, _COUNT] += 1
    return moved, rows


def align(line: Line, melody: Melody) -> Alignment:
    count, everywhere = len(melody.notes), np.arange(len(melody.notes))
    skips = range(1, _MAX_SKIP + 1 + min(int((~melody.sure).sum()), _MAX_DOUBTED))
    history: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
    paths: Floats = np.zeros((0, 6))
    waiting_cost, previous_stop, heard = 0.0, 0, 0.0
    for step, note in enumerate(line.notes):
        at_s, paused = note.first * HOP_S, (note.first - previous_stop) * HOP_S > _PAUSE_S
        weight = min(note.duration_s / _FULL_NOTE_S, 1) * (1 if note.settled else 0.5)
        previous_stop, heard = note.stop, heard + weight
        # Each option: its paths, where each came from, and its kind: 1 extra, 2 a restart.
        options = []
        if step < _FIRST_STEPS:
            cost = waiting_cost + _LATE_START_COST * (everywhere > 0)
            options.append(
                (_fresh(everywhere, note.midi - melody.midi, cost, 0, at_s), np.full(count, -1), 2)
            )
            waiting_cost += _EXTRA_COST * weight
        if len(paths):
            rows, best = np.arange(len(paths)), paths[0]
            split = paths.copy()
            split[:, _COST] += _SPLIT_COST * (1 + 2 * paused)
            options.append((split, rows, 0))
            options += [(*_advanced(paths, melody, n, at_s, paused), 0) for n in skips]
            if paused:
                finished = best[_INDEX] >= count - 3
                jump = np.full(count, best[_COST] + _JUMP_COST)
                jump[0] -= finished * (_JUMP_COST - _AGAIN_COST)
                same_key = np.full(count, best[_KEY])
                options.append(
                    (_fresh(everywhere, same_key, jump, best[_TEMPO], at_s), 0 * everywhere, 2)
                )
                # An exercise is often sung again a step higher.
                new_key = note.midi - melody.midi[:1]
                again = _fresh(everywhere[:1], new_key, jump[:1] + 1, best[_TEMPO], at_s)
                options.append((again, 0 * everywhere[:1], 2))
        for each, _, _ in options:
            away = fold(note.midi - melody.midi[each[:, _INDEX].astype(int)] - each[:, _KEY])
            is_sure, cost = melody.sure[each[:, _INDEX].astype(int)], _pitch_cost(away)
            each[:, _COST] += weight * np.where(is_sure, cost, np.minimum(cost, _DOUBTED_COST))
            follows = np.maximum(_KEY_FOLLOWS, 1 / (1 + each[:, _COUNT])) * weight
            each[:, _KEY] += follows * away * (np.abs(away) < 0.75)
        if len(paths):
            extra = paths.copy()
            here = paths[:, _INDEX].astype(int)
            # A hole ends, or a poor take could be put into one whole.
            room_s = np.diff(melody.starts_s, append=0)[here] * np.exp(paths[:, _TEMPO])
            in_hole = melody.holes[here] & (at_s - paths[:, _BEGAN_S] < _HOLE_STRETCH * room_s)
            extra[:, _COST] += np.where(in_hole, _HOLE_COST, _EXTRA_COST) * weight
            options.append((extra, np.arange(len(paths)), 1))

        every = np.concatenate([each for each, _, _ in options])
        order = np.argsort(every[:, _COST], kind="stable")
        places = (
            every[order, _INDEX].astype(int) * 24 + np.rint(2 * every[order, _KEY]).astype(int) % 24
        )
        kept = order[np.sort(np.unique(places, return_index=True)[1])]
        kept = kept[: _FIRST_BEAM if step < 2 * _FIRST_STEPS else _BEAM]
        paths = every[kept]
        origins = np.concatenate([rows for _, rows, _ in options])[kept]
        kinds = np.concatenate([np.full(len(rows), kind, np.int8) for _, rows, kind in options])
        history.append((origins.astype(np.int16), paths[:, _INDEX].astype(np.int16), kinds[kept]))

    targets, restarts, row = [EXTRA] * len(history), [], 0
    for step in reversed(range(len(history))):
        origins, indices, kinds = history[step]
        targets[step] = EXTRA if kinds[row] == 1 else int(indices[row])
        restarts += [step] * bool(kinds[row] == 2)
        if (row := int(origins[row])) < 0:
            break
    return Alignment(targets, restarts[::-1], float(paths[0, _COST]) / heard)
