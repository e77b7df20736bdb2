"""Runs the detectors, and weighs each measure against its limits. A finding holds no sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from statistics import NormalDist
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from coach.arrays import Mask, n_frames
from coach.issues import ISSUES
from coach.issues.aims import naming_aims, on_right_notes
from coach.issues.definition import MAJOR, MINOR, Detector, Drill, Event, Issue, Measure, Scale
from coach.issues.habits import likely_habit, measure_id, norm_of, weigh
from coach.issues.patterns import Pattern
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.analysis import Analysis
from coach.listening.notes import find_sections
from coach.reference.performance import Performance
from coach.schema import Evidence, Region, Severity

_MIN_REGION_S = 0.3  # heuristic: shorter is hard to hear
_MAX_REGIONS = 8  # heuristic: nobody plays more
_NEARLY = 0.85  # heuristic: from this size nothing is an example, and the whole take's is a step
CLEAN_SIZE = 0.6  # heuristic: well short of a fault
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
    places: int  # out of how many
    drill: Drill | None  # None where there is nothing to say
    pattern: Pattern | None = None
    in_part: bool = False  # the recording kept some phrases from being judged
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
    def share(self) -> tuple[int, int]:
        """How many show it, out of how many: its places, or the notes that they hold."""
        return self.events[0].share or (self.past_limit, self.places)

    @property
    def is_fault(self) -> bool:
        return self.size >= MINOR

    @property
    def severity(self) -> Severity:
        return "major" if self.size >= MAJOR else "minor" if self.is_fault else "polish"

    @property
    def measure_id(self) -> str:
        return measure_id(self.issue, self.detector)


def _holds(issue: Issue, detector: Detector) -> bool:
    """Its drill holds the note that was sung."""
    return issue.mend == "level" and detector.by_note


def run_detectors(heard: Performance) -> list[tuple[str, Detector, Measure]]:
    if heard not in _measured:
        as_meant = naming_aims(heard)
        _measured[heard] = [
            (name, detector, measure)
            for name, issue in ISSUES.items()
            for detector in issue.detectors
            if (safe := heard.without(detector.hazards)).phrases
            and (measure := detector.measure(safe))
            and (measure := as_meant(measure.of_solos(heard)))
            and (measure := on_right_notes(measure, heard) if _holds(issue, detector) else measure)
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
    """Every issue that could be measured."""
    return [each for each in one_for_each_issue(heard, preferences) if each.detector.fault]


def one_for_each_issue(heard: Performance, preferences: Preferences) -> list[Finding]:
    """With those that judge nothing. `coach.issues.choice` picks a review's among them."""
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
    measure = replace(measure, events=sorted(measure.events, key=lambda e: -scale.size(e.value)))
    size, habit, moments, pattern = weigh(heard, issue, detector, measure, preferences)
    count = int((measure.sizes(scale) >= MINOR).sum())
    kind, drill, lead = _advice(heard, issue, detector, measure, is_fault=size >= MINOR)
    events = list(measure.events)
    events.insert(0, events.pop(pattern.inside.index(True) if pattern else lead))
    shown = events[: moments or count] if kind == "fault" else events[:1]
    regions = [
        region(heard, e.first, e.stop) for e in (_joined if measure.joins else _apart)(shown)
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
        prominence=norm.prominence(likely_habit(heard, issue, detector, measure)),
        confidence=min(round(NormalDist(0, norm.noise).cdf(abs(size - MINOR)), 2), _MAX_CONFIDENCE),
        events=tuple(events),
        regions=tuple(dict.fromkeys(regions))[:_MAX_REGIONS],
        past_limit=count,
        places=len(events) + measure.unsure,
        drill=drill and (events[0].drill or drill),
        pattern=pattern,
        in_part=len(heard.without(detector.hazards).phrases) < len(heard.phrases),
    )


def _advice(
    heard: Performance, issue: str, detector: Detector, measure: Measure, *, is_fault: bool
) -> tuple[Kind, Drill | None, int]:
    """What kind of thing there is to say, its drill, and which event it is about."""
    drill = detector.drill or ISSUES[issue].drill
    if is_fault:
        return "fault", drill, 0
    sizes = measure.sizes(detector.scale)  # a style allows a fault, and does not undo it
    if sizes[0] >= (_NEARLY if detector.scale.whole_take else MINOR):
        return "step", drill if detector.step else None, 0
    lengths = np.array([event.stop - event.first for event in measure.events])
    fair = (sizes < _NEARLY) & _unspoilt(heard, measure.events) | detector.scale.whole_take
    drill = detector.stretch.drill if detector.stretch and fair.any() else None
    return "stretch", drill, int(np.lexsort((lengths, sizes < CLEAN_SIZE, fair))[-1])


def _unspoilt(heard: Performance, events: Sequence[Event]) -> Mask:
    """A note that wavers, sinks or is out of tune is no example of anything."""
    spoilt = np.zeros(len(heard.frames), bool)
    for issue, detector, measure in run_detectors(heard):
        mend = ISSUES[issue].mend
        if (mend == "level" or (mend and detector.by_note)) and not ISSUES[issue].often_style:
            for event in compress(measure.events, measure.sizes(detector.scale) >= MINOR):
                spoilt[event.first : event.stop] = True
    return np.array([2 * spoilt[e.first : e.stop].sum() < e.stop - e.first for e in events])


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
