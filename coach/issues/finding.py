"""Runs the detectors, and weighs each measure against its limits. A finding holds no sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from coach.arrays import n_frames
from coach.issues import ISSUES
from coach.issues.confidence import chance, cues
from coach.issues.definition import MAJOR, MINOR, Detector, Drill, Event, Measure, Scale
from coach.issues.habits import moment_limit, norm_of
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.analysis import Analysis
from coach.listening.notes import find_sections
from coach.reference.performance import Performance
from coach.schema import Evidence, Region, Severity

_MIN_REGION_S = 0.3  # heuristic: shorter is hard to hear
_MAX_REGIONS = 8  # heuristic: nobody plays more
_MAX_POLISH_REGIONS = 2  # heuristic: what is fine needs only an example
_ALIKE_SIZE = 0.15  # heuristic: a second example must be nearly as good a one
_HABIT_PLACES = 2  # one is a moment
_MAX_MOMENTS = 3  # heuristic: more are a habit
_MOMENT_GROWTH = 0.3  # heuristic: of a finding's size, for each unit by which its moment stands out
_NEARLY_MINOR = 0.97  # caps what may not be a fault
_NEARLY_MAJOR = 1.9  # caps what may not be major
_TOUCHING = n_frames(0.4)  # heuristic: passages a breath apart are one region

# Measuring does not depend on preferences, so it is done once for a performance.
_measured: WeakKeyDictionary[Performance, list[tuple[str, Detector, Measure]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Finding:
    issue: str
    detector: Detector
    scale: Scale  # the detector's, as the singer's preferences moved it
    size: float  # of its habit or its worst moment; see `Scale`
    habit: float  # the size of its habit alone
    moments: int  # how many places make it a fault, if no habit does
    standing: float | None  # the share of other singers' takes that do better, where known
    prominence: float  # see `Norm`
    confidence: float
    cues: tuple[float, ...]  # what the confidence rests on
    events: tuple[Event, ...]  # worst first
    regions: tuple[Region, ...]  # worst first
    past_limit: int  # how many places
    drill: Drill | None
    range_midi: tuple[int, int] | None = None  # of the singer, for the drill to fit

    @property
    def absent(self) -> bool:
        """No note under the pitch at all, say, which leaves nothing to point at."""
        return self.scale.ideal == 0 and self.events[0].value < min(1, self.scale.minor)

    @property
    def evidence(self) -> list[Evidence]:
        scale, value = self.scale, 0.0 if self.absent else round(self.events[0].value, 1)
        rows = [(scale.measure, value, scale.unit)]
        if not scale.whole_take:
            rows.append(("places measured", len(self.events), "count"))
            rows.append(("places past the limit", self.past_limit, "count"))
        if self.standing is not None:
            rows.append(("other singers' takes that do better", round(100 * self.standing), "%"))
        rows.append(("limit of the normal range", scale.minor, scale.unit))
        return [Evidence(name=name, value=value, unit=unit) for name, value, unit in rows]

    @property
    def is_fault(self) -> bool:
        return self.size >= MINOR

    @property
    def severity(self) -> Severity:
        return "major" if self.size >= MAJOR else "minor" if self.is_fault else "polish"


def run_detectors(heard: Performance) -> list[tuple[str, Detector, Measure]]:
    if heard not in _measured:
        _measured[heard] = [
            (name, detector, measure)
            for name, issue in ISSUES.items()
            for detector in issue.detectors
            if (safe := heard.without(detector.hazards)).phrases
            and (measure := detector.measure(safe))
            and (measure := measure.of_solos(heard))
            and measure.events
        ]
    return _measured[heard]


def measure_faults(heard: Performance, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """Every issue that could be measured. `coach.issues.choice` picks a review's among them."""
    found: dict[str, list[Finding]] = {}
    for each in run_detectors(heard):
        found.setdefault(each[0], []).append(_conclude(heard, *each, preferences))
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
    sizes = [scale.size(event.value) for event in ranked]
    count = sum(each >= MINOR for each in sizes)
    # Among other singers a habit has one size; a style or strictness moves only its limits.
    plain = [detector.scale.size(event.value) for event in ranked]
    likely, moments = norm.likely_habit(plain), 0
    if scale.whole_take:
        size = habit = sizes[0]
        moments = count if measure.slips and count <= _MAX_MOMENTS else 0
    else:
        limits = replace(detector.scale, ideal=0, minor=detector.habit[0], major=detector.habit[1])
        size = habit = preferences.moved(issue, limits).size(likely)
        repeats = max(scale.repeats, measure.repeats)
        if count < max(_HABIT_PLACES, repeats):
            size = habit = min(habit, _NEARLY_MINOR)
        limit = moment_limit(plain, norm, heard.sung_s, often_style=ISSUES[issue].often_style)
        if habit < MINOR and (far := sum(each >= limit for each in sizes)) >= repeats:
            moments = far
            size = MINOR + _MOMENT_GROWTH * (sizes[0] - limit)
        if moments > _MAX_MOMENTS or (measure.joins and moments == len(sizes)):
            size = habit = min(size, _NEARLY_MAJOR)
            moments = 0
    if moments or not (measure.sure and ISSUES[issue].spoils):
        size = min(size, _NEARLY_MAJOR)

    if size >= MINOR:
        faulty = ranked[: moments or count]
        shown = _joined(faulty) if measure.joins else _apart(faulty)
    else:
        alike = sum(each >= sizes[0] - _ALIKE_SIZE for each in sizes[:_MAX_POLISH_REGIONS])
        shown = _apart(ranked[:alike])
    regions = [region(heard, event.first, event.stop) for event in shown]
    if size >= MINOR and measure.throughout:
        sections = find_sections(heard.without(detector.hazards).phrases)
        regions += [region(heard, each[0].first, each[-1].stop) for each in sections]
    clues = cues(size, sizes[0], count, measure.trust)
    return Finding(
        issue=issue,
        detector=detector,
        scale=scale,
        size=size,
        habit=habit,
        moments=moments,
        standing=norm.standing(likely) if norm.deciles else None,
        prominence=norm.prominence(likely),
        confidence=chance(issue, clues),
        cues=clues,
        events=tuple(ranked),
        regions=tuple(dict.fromkeys(regions))[:_MAX_REGIONS],
        past_limit=count,
        drill=detector.drill or ISSUES[issue].drill,
    )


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
