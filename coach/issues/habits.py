"""Tells a habit from a moment."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coach.issues import ISSUES, fitted
from coach.issues.cues import standings
from coach.issues.definition import MAJOR, MINOR, NEARLY_MINOR, Detector, Measure
from coach.issues.fitted import Norm
from coach.issues.patterns import Pattern, pattern_in
from coach.issues.preferences import Preferences
from coach.reference.performance import Performance
from coach.taxonomy import Category

_HABIT_PLACES = 2  # one is a moment
_MAX_MOMENTS = 3  # heuristic: more are a habit
_MOMENT_GROWTH = 0.3  # heuristic: of a finding's size, for each unit by which its moment stands out
_NEARLY_MAJOR = 1.9  # caps what may not be major
_MAJOR_HABIT = 1.8  # heuristic: times the limit of a habit
_LEEWAY = ((0.3, 1.3), (1.0, 1.4))  # heuristic: standings in pitch, and times that limit
_SHORT_TAKE_S = 16.0  # heuristic: three or four lines, in which any slip is noticed
_SIZE_PER_DOUBLING = 0.5  # heuristic: in a longer take a slip must be larger to be remembered
_MANNER_SIZE = 0.8  # heuristic: a second place this large shows a manner, and not a slip,
_MANNER_ALLOWANCE = 0.28  # heuristic: which is allowed this much, where good singers have it
_MAX_SCATTER = 0.35  # heuristic: of sizes round their mean, however large that is
_SURPRISE = 1.0  # heuristic: the log odds against this singer's other places giving one so large
# Heuristic, for a measure that too few singers gave a chance to.
_UNKNOWN = Norm(mean=0.4, spread=0.4, chances=3, own=0.5, limit=0.8, noise=0.3)


class Weight(NamedTuple):
    """What a measure's places amount to. `Finding` explains the fields."""

    size: float
    habit: float
    moments: int = 0
    pattern: Pattern | None = None


def measure_id(issue: str, detector: Detector) -> str:
    return f"{issue}.{detector.variant}".rstrip(".")


def norm_of(issue: str, detector: Detector) -> Norm:
    return fitted.fitted().norms.get(measure_id(issue, detector), _UNKNOWN)


def likely_habit(heard: Performance, issue: str, detector: Detector, measure: Measure) -> float:
    """Among other singers a habit has one size; a style or strictness moves only its limits."""
    if detector.habit:
        return detector.habit(heard)
    return norm_of(issue, detector).likely_habit(measure.sizes(detector.scale).tolist())


def weigh(
    heard: Performance, issue: str, detector: Detector, measure: Measure, preferences: Preferences
) -> Weight:
    """The measure's events come worst first."""
    sizes = measure.sizes(preferences.moved(issue, detector.scale))
    if detector.scale.whole_take:
        count = int((sizes >= MINOR).sum())
        moments = count if measure.slips and count <= _MAX_MOMENTS else 0
        weight = Weight(float(sizes[0]), float(sizes[0]), moments)
    else:
        weight = _of_places(heard, issue, detector, measure, preferences)
    may_be_major = ISSUES[issue].spoils and not (weight.moments or measure.events[0].doubtful)
    return weight if may_be_major else weight._replace(size=min(weight.size, _NEARLY_MAJOR))


def _of_places(
    heard: Performance, issue: str, detector: Detector, measure: Measure, preferences: Preferences
) -> Weight:
    norm, often_style = norm_of(issue, detector), ISSUES[issue].often_style
    sizes = measure.sizes(preferences.moved(issue, detector.scale))
    count, moments = int((sizes >= MINOR).sum()), 0
    minor, major = (MINOR, MAJOR) if detector.habit else (norm.limit, _MAJOR_HABIT * norm.limit)
    limits = preferences.moved(issue, replace(detector.scale, ideal=0, minor=minor, major=major))
    size = habit = limits.size(
        likely_habit(heard, issue, detector, measure) / _leeway(heard, issue)
    )
    if count < (1 if detector.habit else max(_HABIT_PLACES, measure.repeats)):
        size = habit = min(habit, NEARLY_MINOR)
    if habit < MINOR and not detector.habit:
        usual = measure.sizes(detector.scale).tolist()
        limit = moment_limit(usual, norm, heard.sung_s, often_style=often_style)
        if (far := int((sizes >= limit).sum())) >= measure.repeats:
            moments, size = far, MINOR + _MOMENT_GROWTH * float(sizes[0] - limit)
    mostly = 2 * count > len(sizes) + measure.unsure and (count >= _HABIT_PLACES or measure.joins)
    if moments > _MAX_MOMENTS or (moments and mostly):
        size = habit = min(size, _NEARLY_MAJOR)
        moments = 0
    may_gather = detector.by_note and (size >= MINOR or not often_style)
    if may_gather and (pattern := pattern_in(heard, measure.events, sizes >= MINOR)):
        size = max(size, MINOR + _MOMENT_GROWTH)
        return Weight(size, size, pattern=pattern)
    return Weight(size, habit, moments)


def _leeway(heard: Performance, issue: str) -> float:
    """What an accomplished singer does throughout a song is more likely a choice."""
    first, stop = heard.notes[0].first, heard.notes[-1].stop
    if not (ISSUES[issue].often_style and heard.has_words(first, stop)):
        return 1.0
    return float(np.interp(standings(heard, "nothing").get(Category.PITCH, 0), *_LEEWAY))


def moment_limit(sizes: Sequence[float], norm: Norm, sung_s: float, *, often_style: bool) -> float:
    """The size from which one place stands out from the take's ordinary ones.

    A song has a hundred places, and the worst of a hundred is always bad: the largest of n
    exponential values is about their mean times log n.
    """
    ordinary = norm.likely_habit([size for size in sizes if size < MINOR])
    doublings = math.log2(max(sung_s / _SHORT_TAKE_S, 1))
    manner = often_style and sum(size >= _MANNER_SIZE for size in sizes) > 1
    floor = MINOR + doublings * _SIZE_PER_DOUBLING + manner * _MANNER_ALLOWANCE
    return max(ordinary + min(ordinary, _MAX_SCATTER) * (math.log(len(sizes)) + _SURPRISE), floor)
