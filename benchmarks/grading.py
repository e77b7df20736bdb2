"""The grade against the MAST jury and experts, with each melody left out of fitting in turn."""

from collections.abc import Callable

import numpy as np
from scipy.stats import spearmanr

from benchmarks.figures import Figure, resampled, share_of
from benchmarks.mast import load_exams
from coach.reference.grading import PASS_SCORE, grade_of, held_down, score_of
from fitting.grade import fit, hear_all

_PANEL = 5  # the expert grades of a fully graded MAST take


def main() -> None:
    exams = load_exams()
    matches, cues = hear_all(exams)
    melodies, scores = [e.melody for e in exams], np.zeros(len(exams))
    for melody in set(melodies):
        out = np.array(melodies) == melody
        scores[out] = score_of(cues[out], fit(cues[~out], [e for e in exams if e.melody != melody]))
    scores = np.array([held_down(*each) for each in zip(scores, matches, strict=True)])
    jury, ours = np.array([exam.passed for exam in exams]), scores >= PASS_SCORE
    experts = np.array([np.mean(exam.grades) for exam in exams])

    def over_melodies(statistic: Callable[[np.ndarray], float], *, is_share: bool) -> Figure:
        value = statistic(np.arange(len(exams)))
        return Figure(value, *resampled(melodies, statistic), f"{len(exams)} takes", is_share)

    def balanced(rows: np.ndarray) -> float:
        return float(np.mean([(ours[rows] == side)[jury[rows] == side].mean() for side in (0, 1)]))

    full = [(e, s) for e, s in zip(exams, scores, strict=True) if len(e.grades) == _PANEL]
    alike = [(exam, score) for exam, score in full if len(set(exam.grades)) == 1]
    rows = {
        "Jury's pass or fail, accuracy": (
            share_of(list(zip(melodies, ours == jury, strict=True))),
            "90%",
        ),
        "The same, balanced": (over_melodies(balanced, is_share=True), "87%"),
        "Pass or fail where all experts graded alike": (
            share_of([(e.melody, (s >= PASS_SCORE) == (e.grades[0] > 2)) for e, s in alike]),
            "96%",
        ),
        "Their very grade, from 1 to 4, on those takes": (
            share_of([(e.melody, grade_of(s) == e.grades[0]) for e, s in alike]),
            "",
        ),
        "Spearman with the mean expert grade": (
            over_melodies(lambda r: float(spearmanr(scores[r], experts[r])[0]), is_share=False),
            "0.85",
        ),
    }
    # How often one person stands apart shows how far any grader can get.
    apart = [
        (exam.melody, own - np.array(exam.grades[:n] + exam.grades[n + 1 :]))
        for exam, _ in full
        for n, own in enumerate(exam.grades)
    ]
    alone = [(melody, (gaps != 0).all()) for melody, gaps in apart]
    far = [(melody, float(abs(np.median(gaps)) >= 2)) for melody, gaps in apart]
    rows["A human grade that none of the other four gave"] = share_of(alone), ""
    rows["A human grade two or more from the others' median"] = share_of(far), ""
    print("| Measure | Result | Count | 95% interval | Target |\n| --- | --- | --- | --- | --- |")
    for title, (figure, target) in rows.items():
        print(f"| {title} | {figure} | {target} |")


if __name__ == "__main__":
    main()
