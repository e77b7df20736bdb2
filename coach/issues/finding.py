"""Runs the detectors, and weighs each measure against its limits. A finding holds no sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from coach.arrays import n_frames
from coach.issues import ISSUES
from coach.issues.confidence import chance, cues
from coach.issues.definition import MAJOR, MINOR, Detector, Event, Measure, Scale
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.analysis import Analysis
from coach.listening.notes import find_sections
from coach.reference.performance import Performance
from coach.schema import Evidence, Region, Severity

_MIN_REGION_S = 0.3  # heuristic: shorter is hard to hear
_MAX_REGIONS = 8  # heuristic: nobody plays more
_MAX_POLISH_REGIONS = 2  # heuristic: what is fine needs only an example
_ALIKE_SIZE = 0.15  # heuristic: a second example must be nearly as good a one
_FEW = 5  # heuristic: with fewer chances than this, a share is counted out of this many
_RARE_SHARE = 0.04  # heuristic: so rare a slip is ordinary,
_RARE_SIZE = 1.25  # if it is also this small
_TRUST_WEIGHT = 3.0  # heuristic: of a scale's trust against a finding's size, in their order
_WORTH_SAYING = 0.45  # heuristic: two cents flat is no priority, however surely measured
_NEARLY_MINOR = 0.97  # caps what may not be a fault
_NEARLY_MAJOR = 1.6  # caps what may not be major
_TOUCHING = n_frames(0.4)  # heuristic: passages a breath apart are one region

# Measuring does not depend on preferences, so it is done once for a performance.
_measured: WeakKeyDictionary[Performance, list[tuple[str, Detector, Measure]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Finding:
    issue: str
    detector: Detector
    scale: Scale  # the detector's, as the singer's preferences moved it
    size: float  # see `Scale`
    confidence: float
    cues: tuple[float, ...]  # what the confidence rests on
    events: tuple[Event, ...]  # worst first
    regions: tuple[Region, ...]  # worst first
    past_limit: int  # how many places

    @property
    def absent(self) -> bool:
        """No note under the pitch at all, say, which leaves nothing to point at."""
        return self.scale.ideal == 0 and self.events[0].value < min(1, self.scale.minor)

    @property
    def evidence(self) -> list[Evidence]:
        scale, value = self.scale, 0.0 if self.absent else round(self.events[0].value, 1)
        counts = {"places measured": len(self.events), "places past the limit": self.past_limit}
        return [
            Evidence(name=scale.measure, value=value, unit=scale.unit),
            *(
                Evidence(name=k, value=n, unit="count")
                for k, n in counts.items()
                if not scale.whole_take
            ),
            Evidence(name="limit of the normal range", value=scale.minor, unit=scale.unit),
        ]

    @property
    def rank(self) -> tuple[int, float]:
        """By severity. Within one, what is surely the singer's goes before what a room fakes."""
        worth = min(max(self.size, 0) / _WORTH_SAYING, 1)
        return min(max(int(self.size), 0), 2), self.size + _TRUST_WEIGHT * self.scale.trust * worth

    @property
    def severity(self) -> Severity:
        return "major" if self.size >= MAJOR else "minor" if self.size >= MINOR else "polish"


def find_faults(heard: Performance, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """Every issue that there is something to say about, worst first."""
    findings = measure_faults(heard, preferences)
    return [f for f in findings if not f.absent and f.issue not in preferences.on_purpose]


def measure_faults(heard: Performance, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """Every issue that could be measured, worst first."""
    if heard not in _measured:
        _measured[heard] = [
            (name, detector, measure)
            for name, issue in ISSUES.items()
            for detector in issue.detectors
            if (safe := heard.without(detector.hazards)).phrases
            and (measure := detector.measure(safe))
            and measure.events
        ]
    findings = [_conclude(heard, *each, preferences) for each in _measured[heard]]
    findings.sort(key=lambda finding: finding.rank, reverse=True)
    # Where two measures show one issue, the worse speaks for it.
    worst = {each.issue: each for each in sorted(findings, key=lambda finding: finding.size)}
    return [finding for finding in findings if worst[finding.issue] is finding]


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
    scale = preferences.moved(issue, detector.scale)
    ranked = sorted(measure.events, key=lambda event: -scale.size(event.value))
    sizes = [scale.size(event.value) for event in ranked]
    size = sizes[0] if scale.whole_take else _overall(sizes, max(measure.repeats, scale.repeats))
    size = size if measure.sure else min(size, _NEARLY_MAJOR)
    count = sum(each >= MINOR for each in sizes)
    if size >= MINOR:
        shown = (_joined(ranked[:count]) if measure.joins else ranked[:count])[:_MAX_REGIONS]
    else:
        shown = ranked[: sum(s >= sizes[0] - _ALIKE_SIZE for s in sizes[:_MAX_POLISH_REGIONS])]
    regions = [region(heard, event.first, event.stop) for event in shown]
    if size >= MINOR and measure.throughout:
        sections = find_sections(heard.without(detector.hazards).phrases)
        wholes = (region(heard, each[0].first, each[-1].stop) for each in sections)
        regions = list(dict.fromkeys([*regions, *wholes]))[:_MAX_REGIONS]
    clues = cues(size, sizes[0], count, measure.trust)
    sure = chance(issue, clues)
    return Finding(issue, detector, scale, size, sure, clues, tuple(ranked), tuple(regions), count)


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


def _overall(sizes: list[float], repeats: int) -> float:
    """One slip is minor unless it is gross; it takes a habit to be major."""
    worst, faults = sizes[0], [size for size in sizes if size >= MINOR]
    if repeats > 1 and len(faults) < repeats:
        return min(
            sum(min(max(size, 0), MINOR) for size in sizes[:repeats]) / repeats, _NEARLY_MINOR
        )
    if (len(faults) < _RARE_SHARE * len(sizes) and worst < _RARE_SIZE) or not faults:
        return min(worst, _NEARLY_MINOR)
    habit = sum(min(size, MAJOR) for size in faults) / max(len(sizes), _FEW)
    return MINOR + 0.3 * min(worst - MINOR, 2.0) + 0.8 * habit
