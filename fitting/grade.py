"""Fits the grade to the jury and the experts of the MAST melodies.

python -m fitting.grade     rewrites coach/reference/weights/grade.npz
"""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.mast import Exam, load_exams
from coach.arrays import Floats
from coach.reference import grading
from coach.reference.matching import Match, match
from coach.reference.reading import load_melody
from coach.reference.tracks import read_track

_RIDGE = 1.0  # heuristic: the penalty on large weights
_JURY_SHARE = 0.7  # heuristic: the jury's weight in the target, against the experts'
_melody = cache(load_melody)


def _heard(numbered: tuple[int, Exam]) -> tuple[Match, Floats]:
    """Against one of the melody's piano renderings, taken in turn."""
    number, exam = numbered
    line = read_track(exam.path.read_bytes(), exam.path.name)
    melody = _melody(exam.references[number % len(exam.references)])
    found = match(line, melody)
    return found, np.mean([*grading.passage_cues(line, found)], axis=0)


def hear_all(exams: list[Exam]) -> tuple[Sequence[Match], Floats]:
    """Each take's match and cues."""
    with ProcessPoolExecutor() as pool:
        matches, cues = zip(*pool.map(_heard, enumerate(exams), chunksize=20), strict=True)
    return matches, np.array(cues)


def fit(cues: Floats, exams: list[Exam]) -> Floats:
    """Logistic, to a blend of the jury's verdict and the experts' grade, each from 0 to 1."""
    judged = np.array([(exam.passed, (np.mean(exam.grades) - 1) / 3) for exam in exams])
    wanted = judged @ [_JURY_SHARE, 1 - _JURY_SHARE]

    def loss(weights: Floats) -> tuple[float, Floats]:
        slopes, log_odds = weights[:-1], weights[-1] - cues @ weights[:-1]
        excess = 1 / (1 + np.exp(-log_odds)) - wanted
        total = (np.logaddexp(0, log_odds) - wanted * log_odds).sum() + _RIDGE * slopes @ slopes / 2
        return float(total), np.r_[_RIDGE * slopes - cues.T @ excess, excess.sum()]

    bounds = [*[(0, None)] * cues.shape[1], (None, None)]
    return np.asarray(minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x)


def main() -> None:
    exams = load_exams()
    path = Path(grading.__file__).with_name("weights") / grading.WEIGHTS_FILE
    path.parent.mkdir(exist_ok=True)
    np.savez(path, weights=(weights := fit(hear_all(exams)[1], exams)))
    print(f"{len(exams)} takes: {weights.round(1)}")


if __name__ == "__main__":
    main()
