"""Fits how likely a finding is to hold when the tuning singers' takes are recorded differently.

python -m fitting.confidence     rewrites coach/issues/weights/confidence.npz
"""

from pathlib import Path

import numpy as np

from benchmark_bridge.ear.results import MIN_IOU, iou
from benchmarks.clips import Clip, excerpt, load_clips
from coach.audio.conditions import CONDITIONS, Condition
from coach.audio.take import Take
from coach.errors import NoSingingError
from coach.issues import confidence
from coach.issues.finding import Finding
from coach.pipeline import Request, run
from coach.schema import N_SLOTS, Region
from fitting.logistic import fit_logistic

MIN_S = 4.0  # heuristic: a whole phrase
_EXACT = ("level", "silence")  # these change nothing at all, and would only flatter the figure
_RIDGE = 0.3  # heuristic: the penalty on large weights
_OWN_SCALE = 0.3  # heuristic: an issue's own weights are held nearer to zero


def findings_in(take: Take) -> list[Finding]:
    try:
        return run(Request(take)).findings
    except NoSingingError:
        return []


def verdicts(take: Take, changed: dict[Condition, list[Finding]]) -> list[tuple[Finding, bool]]:
    """For each of the five and each change: is polish still no fault, and a fault still there?"""
    results = []
    for finding in findings_in(take)[:N_SLOTS]:
        for condition, others in changed.items():
            same = [f for f in others if f.issue == finding.issue and f.severity != "polish"]
            moved = [
                Region(
                    start_s=condition.moved(r.start_s, take), end_s=condition.moved(r.end_s, take)
                )
                for r in finding.regions
            ]
            there = any(iou(a, b) >= MIN_IOU for f in same for a in f.regions for b in moved)
            if condition.name not in _EXACT:
                results.append((finding, not same if finding.severity == "polish" else there))
    return results


def _of_clip(clip: Clip) -> list[tuple[Finding, bool]]:
    take = excerpt(clip)
    return verdicts(
        take, {c: findings_in(c.version(take)) for c in CONDITIONS if c.name not in _EXACT}
    )


def main() -> None:
    clips = [
        clip
        for clip in load_clips()
        if clip.kind == "solo"
        and clip.duration_s > MIN_S
        and not clip.held_out
        and clip.dataset != "popbutfy"
    ]
    cases = [case for clip in clips for case in _of_clip(clip)]
    issues = sorted({finding.issue for finding, _ in cases})
    own = np.zeros((len(cases), len(issues), 2))
    for row, (finding, _) in enumerate(cases):
        own[row, issues.index(finding.issue), int(finding.cues[0])] = _OWN_SCALE
    shared = np.array([finding.cues for finding, _ in cases])
    weights = fit_logistic(
        np.c_[own.reshape(len(cases), -1), shared], np.array([h for _, h in cases], float), _RIDGE
    )
    path = Path(confidence.__file__).with_name("weights") / confidence.WEIGHTS_FILE
    path.parent.mkdir(exist_ok=True)
    by_issue = _OWN_SCALE * weights[: 2 * len(issues)].reshape(-1, 2)
    np.savez(path, issues=issues, own=by_issue, shared=weights[2 * len(issues) :])
    print(f"{len(cases)} verdicts on {len(clips)} clips: {weights[2 * len(issues) :].round(2)}")


if __name__ == "__main__":
    main()
