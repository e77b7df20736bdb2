"""A rating for each area that can have one, and the take's score, which lies among them."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from coach.issues import CATEGORY_OF, fitted
from coach.issues.cues import CRAFTS, cues_of, following, standings
from coach.issues.definition import MAJOR, MINOR
from coach.issues.finding import Finding
from coach.reference.performance import Performance
from coach.taxonomy import Category

TOP = 5.0  # of every scale here
# The rest is heuristic, and sets the scale's ends: the order of singers comes from the fit.
# The rating of the mean rated singer, and how far it can move. Only pitch and rhythm sink far
# with no fault to show for it.
_CRAFT, _COLOUR = (3.2, 1.8), (3.9, 1.0)
_SLOPE = 0.5  # of a rating, for each spread over that singer
_CAPS = ((MINOR, MAJOR, 3.0), (3.4, 2.4, 1.2))  # sizes of a habit, and the most that they leave
_MINOR_SHARE = 0.6  # of the way there, for a minor one
_LEAST_COST = 0.15  # of any fault, even a moment
_UNRATED = 4.0  # where an area with no cue starts from
_FAULT_COST = 0.06  # of the score, for each unit of any fault
_MAJOR_SHARE = 0.5  # of the way that the score falls towards an area with a major fault


def _span(area: Category) -> tuple[float, float]:
    return _CRAFT if area in CRAFTS else _COLOUR


def _before_faults(heard: Performance, on_purpose: Collection[str]) -> dict[Category, float]:
    found = {
        area: _span(area)[0] + _span(area)[1] * math.tanh(_SLOPE * spreads)
        for area, spreads in standings(heard, on_purpose=on_purpose).items()
    }
    if Category.RHYTHM in found:  # its one cue is a mark out of 100, so it has a true top
        found[Category.RHYTHM] = max(TOP * cues_of(heard)["melody_rhythm"] / 100, _CAPS[1][-1])
    return found


def ratings(
    heard: Performance, findings: Sequence[Finding], on_purpose: Collection[str] = ()
) -> dict[Category, float]:
    """An area with neither a cue that listeners follow nor a fault has none."""
    found = _before_faults(heard, on_purpose)
    for each in sorted((f for f in findings if f.is_fault), key=lambda f: f.size):
        before = found.get(area := CATEGORY_OF[each.issue], _UNRATED)
        over = 0 if each.moments else max(before - float(np.interp(each.size, *_CAPS)), 0)
        share = 1 if each.size >= MAJOR else _MINOR_SHARE
        found[area] = max(before - max(share * over, _LEAST_COST), _CAPS[1][-1])
    return {area: found[area] for area in Category if area in found}


def score(
    heard: Performance, findings: Sequence[Finding], on_purpose: Collection[str] = ()
) -> float | None:
    """From 0 to 5, and never outside the ratings. None where pitch could not be rated."""
    by_cues, rated = _before_faults(heard, on_purpose), ratings(heard, findings, on_purpose)
    if Category.PITCH not in by_cues:
        return None
    spreads = fitted.fitted().weights[following(heard)].areas
    weights = [spreads[area] / _span(area)[1] for area in by_cues]
    points = float(np.average([*by_cues.values()], weights=weights))
    points -= _FAULT_COST * sum(min(each.size, MAJOR) for each in findings if each.is_fault)
    if majors := [rated[CATEGORY_OF[each.issue]] for each in findings if each.size >= MAJOR]:
        points -= _MAJOR_SHARE * max(points - min(majors), 0)
    return min(max(points, min(rated.values())), max(rated[area] for area in by_cues))
