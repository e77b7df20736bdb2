"""A take's score, and a rating for each area, from its habits. All heuristic."""

import math
from collections.abc import Sequence

import numpy as np

from coach.arrays import HOP_S
from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.definition import MAJOR
from coach.issues.finding import Finding
from coach.issues.technique.uneven_vibrato import FITTING_HZ
from coach.reference.performance import Performance
from coach.taxonomy import Category

TOP = 5.0  # of every scale here
_MIN_FINDINGS = 2  # fewer say too little
# Points lost for each unit of the habits that musicians' ratings follow, fault or not.
_CRAFT = {"off_centre_notes": 0.6, "unsteady_pitch": 0.8, "scooping": 0.4}
_BEST = 5.45  # before those, of which even a professional has a little
_USUAL_HABIT = 0.7  # stands for one of those that could not be measured: middling, not perfect
_FREE_SIZE = 0.7  # any other finding costs nothing up to here,
_COST = 0.3  # then this for each unit,
_SPOILING_COST = 0.6  # or this, if it can spoil a song
_MAX_OTHERS = 1.2  # all together, since faults come in company
_MAX_SIZE = 3.0  # so that one finding cannot take all
_VIBRATO_POINTS = 0.6  # a straight tone is no fault, but musicians rate a free vibrato higher
_FULL_VIBRATO_SHARE = 0.6  # of the long notes' time, as the best of the rated singers have
_USUAL_VIBRATO_SHARE = 0.2  # of the tuning singers
_PRIOR_S = 3.0  # of long notes, at that share: a short take proves little
_LONG_NOTE_S = 0.5  # has room for a vibrato
_MIN_EXTENT_CENTS = 15.0  # narrower is no vibrato
_MELODY_SHARE = 0.3  # of the score that the grade against a melody decides
_PASS = 2.5  # takes with a major fault score under this, and all others over it
_BEND = 0.5  # within this of it, scores are bent to stay on their side
_RATINGS = ((0.3, 1, 2, 3), (TOP, 3.4, 1.9, 0.8))  # sizes, and the ratings that they earn
_MOMENT_SIZE = 0.2  # what a moment adds to its habit


def _size(finding: Finding) -> float:
    size = min(finding.size, finding.habit + _MOMENT_SIZE) if finding.moments else finding.size
    return min(max(size, 0), _MAX_SIZE)


def vibrato_share(heard: Performance) -> float:
    """Of the time spent on long notes."""
    long_s = sum(note.duration_s for note in heard.notes if note.duration_s >= _LONG_NOTE_S)
    swinging_s = HOP_S * sum(
        float(each.turns[-1] - each.turns[0])
        for each in heard.vibratos
        if FITTING_HZ[0] <= each.rate_hz <= FITTING_HZ[1] and each.extent_cents >= _MIN_EXTENT_CENTS
    )
    return min((swinging_s + _PRIOR_S * _USUAL_VIBRATO_SHARE) / (long_s + _PRIOR_S), 1)


def score(heard: Performance, findings: Sequence[Finding]) -> float | None:
    """From 0 to 5, from its `counted_findings`."""
    if len(findings) < _MIN_FINDINGS:
        return None
    sizes = _sizes(findings)
    points = _BEST - _VIBRATO_POINTS * max(1 - vibrato_share(heard) / _FULL_VIBRATO_SHARE, 0)
    points -= sum(cost * sizes.pop(issue, _USUAL_HABIT) for issue, cost in _CRAFT.items())
    others = sum(
        (_SPOILING_COST if ISSUES[issue].spoils else _COST) * max(size - _FREE_SIZE, 0)
        for issue, size in sizes.items()
    )
    points -= _MAX_OTHERS * math.tanh(others / _MAX_OTHERS)
    if heard.match and heard.grade:
        points += _MELODY_SHARE * (TOP * heard.grade.score / 100 - points)
    side = -1 if any(each.size >= MAJOR for each in findings) else 1
    from_pass = _bent(side * (points - _PASS))
    return _PASS + side * (_PASS - _bent(_PASS - from_pass))


def _bent(points: float) -> float:
    """The same, but never down to zero, and still in order."""
    return points if points >= _BEND else _BEND * math.exp(points / _BEND - 1)


def _sizes(findings: Sequence[Finding]) -> dict[str, float]:
    return {ISSUES[each.issue].narrows or each.issue: _size(each) for each in reversed(findings)}


def ratings(findings: Sequence[Finding]) -> dict[Category, float]:
    """From 0 to 5, for each area in which anything was measured."""
    sizes, found = _sizes(findings), {}
    for category in Category:
        own = {issue: size for issue, size in sizes.items() if CATEGORY_OF[issue] == category}
        if own:
            if category == Category.RHYTHM:  # a smooth line alone does not earn full marks
                own.setdefault("uneven_pulse", _USUAL_HABIT)
            # Half is the worst in it, so that many clean measures do not hide one fault.
            usual = np.average([*own.values()], weights=[_COST + _CRAFT.get(i, 0) for i in own])
            found[category] = round(float(np.interp((usual + max(own.values())) / 2, *_RATINGS)), 1)
    return found
