"""The pulse that the note starts follow, when they clearly follow one."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.listening.notes import Phrase

_MIN_GAP_S = 0.14  # heuristic: a shorter note is an ornament
_MIN_GAPS = 12  # heuristic
_UNITS_S = np.exp(np.arange(np.log(0.17), np.log(1.0), 0.02))  # 60 to 350 a minute, in 2% steps
_MULTIPLES = np.array([0.5, 1, 1.5, 2, 3, 4])  # the usual note values
_MULTIPLE_SHARES = np.array([0.05, 0.55, 0.05, 0.23, 0.06, 0.06])  # heuristic
_JITTER_S = 0.022  # heuristic: sung note starts are uncertain by tens of milliseconds
_JITTER_SHARE = 0.035  # heuristic: and more so after a long note
_MISS_S = 0.05  # heuristic
_STRAY_SHARE = 0.1  # heuristic: of gaps that follow no pulse
_STEP_COST = 0.6  # heuristic: log odds against a 2% change of tempo
_JUMP_COST = 9.0  # heuristic: log odds against any change
_MAX_RATIO = 1.35  # heuristic: a bigger change of unit is new note values, not a new tempo
_MIN_EVIDENCE = 6.0  # heuristic: log odds against having no pulse
_MIN_EVIDENCE_PER_GAP = 0.35  # heuristic


@dataclass(frozen=True, eq=False)
class Pulse:
    """One entry for each gap between note starts inside a phrase. Rests are not timed."""

    first: np.ndarray
    stop: np.ndarray
    units: Floats  # how many pulses the gap spans
    unit_s: Floats  # the pulse's length at that point

    @property
    def gaps_s(self) -> Floats:
        return np.asarray((self.stop - self.first) * HOP_S)


def find_pulse(phrases: list[Phrase]) -> Pulse | None:
    spans: list[tuple[int, int]] = []
    for phrase in phrases:
        starts = [phrase.first]
        for note in phrase.notes[1:]:
            if (note.first - starts[-1]) * HOP_S >= _MIN_GAP_S:
                starts.append(note.first)
        spans += pairwise(starts)
    if len(spans) < _MIN_GAPS:
        return None
    first, stop = np.array(spans).T
    gaps_s = (stop - first) * HOP_S

    # The rival account: gaps of this singer's usual size and spread, but on no grid.
    logs = np.log(gaps_s)
    spread = max(float(logs.std()), 0.4)
    free = np.exp(-0.5 * ((logs - logs.mean()) / spread) ** 2) / spread / gaps_s
    expected_s = _UNITS_S[:, None] * _MULTIPLES
    jitter_s = _JITTER_S + _JITTER_SHARE * expected_s
    fits = np.exp(-0.5 * ((gaps_s[:, None, None] - expected_s) / jitter_s) ** 2) / jitter_s
    fits *= _MULTIPLE_SHARES
    evidence = np.log(_STRAY_SHARE + (1 - _STRAY_SHARE) * fits.sum(axis=2) / free[:, None])

    path, total = _best_path(evidence)
    unit_s = _UNITS_S[path]
    confident = total >= max(_MIN_EVIDENCE, _MIN_EVIDENCE_PER_GAP * len(spans))
    if not confident or unit_s.max() / unit_s.min() > _MAX_RATIO:
        return None
    # A gap between two note values is more likely the commoner one, sung off the beat.
    misses = np.abs(gaps_s[:, None] - expected_s[path]) / _MISS_S
    nearest = (np.log(_MULTIPLE_SHARES) - misses).argmax(axis=1)
    return Pulse(first, stop, _MULTIPLES[nearest], unit_s)


def _best_path(evidence: Floats) -> tuple[list[int], float]:
    states = np.arange(len(_UNITS_S))
    cost = np.minimum(_STEP_COST * np.abs(states[:, None] - states), _JUMP_COST)
    score, back = evidence[0], []
    for row in evidence[1:]:
        options = score - cost
        back.append(options.argmax(axis=1))
        score = options.max(axis=1) + row
    path = [int(score.argmax())]
    for pointers in reversed(back):
        path.append(int(pointers[path[-1]]))
    return path[::-1], float(score.max())
