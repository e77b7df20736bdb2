"""Runs the detectors, and weighs each measure against its limits. A finding holds no sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from coach.arrays import n_frames
from coach.issues import ISSUES
from coach.issues.cues import standings
from coach.issues.definition import MAJOR, MINOR, Detector, Drill, Event, Measure, Scale
from coach.issues.habits import measure_id, moment_limit, norm_of
from coach.issues.patterns import Pattern, pattern_in
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.analysis import Analysis
from coach.listening.notes import find_sections
from coach.reference.performance import Performance
from coach.schema import Evidence, Region, Severity
from coach.taxonomy import Category

_MIN_REGION_S = 0.3  # heuristic: shorter is hard to hear
_MAX_REGIONS = 8  # heuristic: nobody plays more
_HABIT_PLACES = 2  # one is a moment
_MAX_MOMENTS = 3  # heuristic: more are a habit
_MOMENT_GROWTH = 0.3  # heuristic: of a finding's size, for each unit by which its moment stands out
_NEARLY_MINOR = 0.9  # caps what may not be a fault
_NEARLY_MAJOR = 1.9  # caps what may not be major
_HEARD_SIZE = 0.75  # heuristic: a smaller place is not worth an exercise
_MAJOR_HABIT = 1.8  # heuristic: times the limit of a habit
_LEEWAY = ((0.3, 1.3), (1.0, 1.4))  # heuristic: standings in pitch, and times that limit
_TOUCHING = n_frames(0.4)  # heuristic: passages a breath apart are one region
_MAX_CONFIDENCE = 0.99

# A fault; a place that can be heard, but no fault; or nothing to hear.
Kind = Literal["fault", "step", "stretch"]

# Measuring does not depend on preferences, so it is done once for a performance.
_measured: WeakKeyDictionary[Performance, list[tuple[str, Detector, Measure]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Finding:
    issue: str
    detector: Detector
    scale: Scale  # the detector's, as the singer's preferences moved it
    kind: Kind
    size: float  # of its habit or its worst moment; see `Scale`
    habit: float  # the size of its habit alone
    moments: int  # how many places make it a fault, if no habit does
    prominence: float  # see `Norm`
    confidence: float  # that it is a fault, or none, in another recording of this singing
    events: tuple[Event, ...]  # first the one that its sentence is about, then worst first
    regions: tuple[Region, ...]  # likewise
    past_limit: int  # how many places
    drill: Drill | None  # None where there is nothing to say
    pattern: Pattern | None = None
    allowed: bool = False  # it would be a fault, but for the singer's style or strictness
    range_midi: tuple[int, int] | None = None  # of the singer, for the drill to fit

    @property
    def worst(self) -> float:
        value = max((each.value for each in self.events), key=self.scale.size)
        return round(max(value, 0) if self.scale.ideal == 0 else value, 1)

    @property
    def evidence(self) -> list[Evidence]:
        scale = self.scale
        rows = [(scale.measure, self.worst, scale.unit)]
        if not scale.whole_take:
            rows.append(("places measured", len(self.events), "count"))
            rows.append(("places past the limit", self.past_limit, "count"))
        rows.append(("limit of the normal range", scale.minor, scale.unit))
        return [Evidence(name=name, value=value, unit=unit) for name, value, unit in rows]

    @property
    def is_fault(self) -> bool:
        return self.size >= MINOR

    @property
    def severity(self) -> Severity:
        return "major" if self.size >= MAJOR else "minor" if self.is_fault else "polish"

    @property
    def measure_id(self) -> str:
        return measure_id(self.issue, self.detector)


def run_detectors(heard: Performance) -> list[tuple[str, Detector, Measure]]:
    if heard not in _measured:
        _measured[heard] = [
            (name, detector, measure)
            for name, issue in ISSUES.items()
            for detector in issue.detectors
            if (safe := heard.without(detector.hazards)).phrases
            and (measure := detector.measure(safe))
            and (measure := measure.of_solos(heard))
            and (measure := measure.on_right_notes(heard) if issue.mend == "level" else measure)
            and measure.events
        ]
    return _measured[heard]


def all_findings(heard: Performance, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """One for each detector that this take gave a chance."""
    found = [_conclude(heard, *each, preferences) for each in run_detectors(heard)]
    if preferences == DEFAULTS:
        return found
    return [
        replace(own, allowed=usual.is_fault and not own.is_fault)
        for own, usual in zip(found, all_findings(heard), strict=True)
    ]


def measure_faults(heard: Performance, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """Every issue that could be measured. `coach.issues.choice` picks a review's among them."""
    found: dict[str, list[Finding]] = {}
    for each in all_findings(heard, preferences):
        found.setdefault(each.issue, []).append(each)
    # Where two measures show one issue, the first speaks for it unless another finds a worse fault.
    return [max(own, key=lambda each: each.size * each.is_fault) for own in found.values()]


def region(analysis: Analysis, first: int, stop: int) -> Region:
    start_s, end_s = analysis.frames.time_s(first), analysis.frames.time_s(stop)
    pad_s = max(_MIN_REGION_S - (end_s - start_s), 0) / 2
    return Region(
        start_s=round(max(start_s - pad_s, analysis.start_s), 3),
        end_s=min(round(end_s + pad_s, 3), round(analysis.end_s, 3)),
    )


def _conclude(
    heard: Performance, issue: str, detector: Detector, measure: Measure, preferences: Preferences
) -> Finding:
    scale, norm = preferences.moved(issue, detector.scale), norm_of(issue, detector)
    ranked = sorted(measure.events, key=lambda event: -scale.size(event.value))
    sizes = np.array([scale.size(event.value) for event in ranked])
    count, moments, pattern = int((sizes >= MINOR).sum()), 0, None
    # Among other singers a habit has one size; a style or strictness moves only its limits.
    plain = [detector.scale.size(event.value) for event in ranked]
    likely = detector.habit(heard) if detector.habit else norm.likely_habit(plain)
    if scale.whole_take:
        size = habit = float(sizes[0])
        moments = count if measure.slips and count <= _MAX_MOMENTS else 0
    else:
        minor, major = (MINOR, MAJOR) if detector.habit else (norm.limit, _MAJOR_HABIT * norm.limit)
        limits = replace(detector.scale, ideal=0, minor=minor, major=major)
        size = habit = preferences.moved(issue, limits).size(likely / _leeway(heard, issue))
        if count < (1 if detector.habit else max(_HABIT_PLACES, measure.repeats)):
            size = habit = min(habit, _NEARLY_MINOR)
        if habit < MINOR and not detector.habit:
            limit = moment_limit(plain, norm, heard.sung_s, often_style=ISSUES[issue].often_style)
            if (far := int((sizes >= limit).sum())) >= measure.repeats:
                moments, size = far, MINOR + _MOMENT_GROWTH * float(sizes[0] - limit)
        if moments > _MAX_MOMENTS or (measure.joins and moments == len(sizes)):
            size = habit = min(size, _NEARLY_MAJOR)
            moments = 0
        if detector.by_note and (size >= MINOR or not ISSUES[issue].often_style):
            pattern = pattern_in(heard, ranked, sizes >= MINOR)
        if pattern:
            size = habit = max(size, MINOR + _MOMENT_GROWTH)
            ranked.insert(0, ranked.pop(pattern.inside.index(True)))
            moments = 0
    if moments or not ISSUES[issue].spoils:
        size = min(size, _NEARLY_MAJOR)

    is_heard = max(sizes[0], plain[0]) >= _HEARD_SIZE  # a style allows it, and does not undo it
    kind: Kind = "fault" if size >= MINOR else "step" if is_heard else "stretch"
    drill = detector.drill or ISSUES[issue].drill if kind == "fault" or detector.step else None
    if kind == "stretch":
        ranked.insert(0, ranked.pop(int(np.argmax([e.stop - e.first for e in ranked]))))
        drill = detector.stretch.drill if detector.stretch else None
    faulty = ranked[: moments or count] if kind == "fault" else ranked[:1]
    regions = [
        region(heard, e.first, e.stop) for e in (_joined if measure.joins else _apart)(faulty)
    ]
    if kind == "fault" and measure.throughout:
        sections = find_sections(heard.without(detector.hazards).phrases)
        regions += [region(heard, each[0].first, each[-1].stop) for each in sections]
    return Finding(
        issue=issue,
        detector=detector,
        scale=scale,
        kind=kind,
        size=size,
        habit=habit,
        moments=moments,
        prominence=norm.prominence(likely),
        confidence=min(round(NormalDist(0, norm.noise).cdf(abs(size - MINOR)), 2), _MAX_CONFIDENCE),
        events=tuple(ranked),
        regions=tuple(dict.fromkeys(regions))[:_MAX_REGIONS],
        past_limit=count,
        drill=drill,
        pattern=pattern,
    )


def _leeway(heard: Performance, issue: str) -> float:
    """What an accomplished singer does throughout a song is more likely a choice."""
    if not ISSUES[issue].often_style or not heard.has_words(
        heard.notes[0].first, heard.notes[-1].stop
    ):
        return 1.0
    return float(np.interp(standings(heard, "nothing").get(Category.PITCH, 0), *_LEEWAY))


def _apart(events: Sequence[Event]) -> list[Event]:
    """Without those that lie mostly inside a worse one, which would be heard twice."""
    kept: list[Event] = []
    for event in events:
        shared = (min(event.stop, each.stop) - max(event.first, each.first) for each in kept)
        if 2 * max(shared, default=0) < event.stop - event.first:
            kept.append(event)
        if len(kept) == _MAX_REGIONS:
            break
    return kept


def _joined(events: Sequence[Event]) -> list[Event]:
    """Still worst first."""
    groups: list[tuple[int, Event]] = []
    for rank, event in sorted(enumerate(events), key=lambda pair: pair[1].first):
        if groups and event.first <= groups[-1][1].stop + _TOUCHING:
            best, last = groups[-1]
            groups[-1] = min(best, rank), replace(last, stop=max(last.stop, event.stop))
        else:
            groups.append((rank, event))
    return [event for _, event in sorted(groups, key=lambda pair: pair[0])]
