"""What a detector returns, and how measurements become a severity."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from coach.arrays import n_frames
from coach.issues.confidence import chance, cues
from coach.issues.scales import MAJOR, MINOR, Scale
from coach.listening.analysis import Analysis
from coach.listening.notes import Note, find_sections
from coach.notation import clock, note_name, number
from coach.schema import Evidence, Region, Severity

# All heuristic.
_MIN_REGION_S = 0.3  # shorter is hard to hear
_MAX_REGIONS, _MAX_POLISH_REGIONS = 8, 2
_FEW = 5  # with fewer chances than this, a share is counted out of this many
_RARE_SHARE, _RARE_SIZE = 0.04, 1.25  # so rare and so small a slip is ordinary
_REPEATS_WITH_WORDS, _SHARE_WITH_WORDS = 2, 0.7
_ALIKE_SIZE = 0.15
_TRUST_WEIGHT, _WORTH_SAYING = 3.0, 0.45
_NEARLY_MINOR, _NEARLY_MAJOR = 0.97, 1.6
_TOUCHING = n_frames(0.4)


@dataclass(frozen=True)
class Event:
    """One measurement, in its issue's unit, over frames `first` to `stop`."""

    value: float
    first: int
    stop: int
    midi: float

    @classmethod
    def on(cls, note: Note, value: float) -> "Event":
        return cls(float(value), note.first, note.stop, note.midi)


@dataclass(frozen=True)
class Tally:
    """What a diagnosis's wording draws on. Note, time and value are the worst event's."""

    fault: bool
    count: int
    total: int
    value: float
    note: str
    time: str
    limit: float

    @property
    def where(self) -> str:
        return f"{self.note} at {self.time}"

    def of(self, plural: str, one: str, several: str) -> str:
        """For example "Two of nine held notes sit" or "The one long phrase sinks"."""
        if self.total == 1:
            return f"The one {plural[:-1]} {one}"
        if self.count == self.total:
            return (
                f"{'Both' if self.total == 2 else f'All {number(self.total)}'} {plural} {several}"
            )
        verb = one if self.count == 1 else several
        return f"{number(self.count).capitalize()} of {number(self.total)} {plural} {verb}"


@dataclass(frozen=True)
class Finding:
    issue: str
    scale: Scale
    size: float  # on the scale that all issues share: see `scales`
    text: str
    cues: tuple[float, ...]  # what its confidence rests on
    events: tuple[Event, ...]  # worst first
    evidence: tuple[Evidence, ...]
    regions: tuple[Region, ...]  # worst first
    note: str  # where to practise
    time: str
    past_limit: int  # how many places
    absent: bool  # no note under the pitch at all, say, which leaves nothing to point at

    @property
    def confidence(self) -> float:
        return chance(self.issue, self.cues)

    @property
    def rank(self) -> tuple[int, float]:
        """By severity. Within one, what is surely the singer's goes before what a room fakes."""
        worth = min(max(self.size, 0) / _WORTH_SAYING, 1)  # two cents flat is no priority
        return min(max(int(self.size), 0), 2), self.size + _TRUST_WEIGHT * self.scale.trust * worth

    @property
    def severity(self) -> Severity:
        return "major" if self.size >= MAJOR else "minor" if self.size >= MINOR else "polish"


@dataclass(frozen=True)
class Measure:
    """Every chance that the singer had to show an issue, and how to word the result."""

    issue: str
    events: Sequence[Event]
    word: Callable[[Tally], str]
    trust: float = 1.0
    repeats: int = 1
    scale: str = ""  # its name in `SCALES`, if that is not the issue's
    sure: bool = True  # False keeps a finding from being major
    throughout: bool = False  # as a fault it covers all the singing; its event is an example
    joins: bool = False  # its events are passages, which make one region where they touch


Detector = Callable[[Analysis], Measure | None]


def region(analysis: Analysis, first: int, stop: int) -> Region:
    start_s, end_s = analysis.frames.time_s(first), analysis.frames.time_s(stop)
    pad_s = max(_MIN_REGION_S - (end_s - start_s), 0) / 2
    return Region(
        start_s=round(max(start_s - pad_s, analysis.start_s), 3),
        end_s=min(round(end_s + pad_s, 3), round(analysis.end_s, 3)),
    )


def name_of(analysis: Analysis, midi: float) -> str:
    """A note's name in the singer's own tuning."""
    return note_name(midi - (analysis.tuning.offset_cents / 100 if analysis.tuning else 0))


def beyond_consonants(analysis: Analysis, events: Sequence[Event]) -> int:
    """How often an abrupt edge must come to be the singer's, not a "b", "d" or "t" of the words."""
    if any(analysis.has_words(event.first, event.stop) for event in events):
        return max(_REPEATS_WITH_WORDS, math.ceil(_SHARE_WITH_WORDS * len(events)))
    return 1


def conclude(analysis: Analysis, measure: Measure, scale: Scale) -> Finding | None:
    """Weigh a measure against its limits. No chances, no finding."""
    issue, events, word, trust, repeats = (
        measure.issue,
        measure.events,
        measure.word,
        measure.trust,
        measure.repeats,
    )
    ranked = sorted(events, key=lambda event: -scale.size(event.value))
    sizes = [scale.size(event.value) for event in ranked]
    if not ranked:
        return None
    size = sizes[0] if scale.whole_take else _overall(sizes, max(repeats, scale.repeats))
    size = size if measure.sure else min(size, _NEARLY_MAJOR)
    count = sum(each >= MINOR for each in sizes)
    if size >= MINOR:
        shown = (_joined(ranked[:count]) if measure.joins else ranked[:count])[:_MAX_REGIONS]
    else:
        shown = ranked[
            : sum(each >= sizes[0] - _ALIKE_SIZE for each in sizes[:_MAX_POLISH_REGIONS])
        ]
    worst, regions = ranked[0], [region(analysis, event.first, event.stop) for event in shown]
    if size >= MINOR and measure.throughout:
        wholes = (region(analysis, s[0].first, s[-1].stop) for s in find_sections(analysis.phrases))
        regions = list(dict.fromkeys([*regions, *wholes]))[:_MAX_REGIONS]
    note, time = name_of(analysis, worst.midi), clock(regions[0].start_s)
    absent = scale.ideal == 0 and worst.value < min(1, scale.minor)
    value = 0.0 if absent else round(worst.value, 1)
    evidence = [Evidence(name=scale.measure, value=value, unit=scale.unit)]
    if not scale.whole_take:
        evidence += [
            Evidence(name="places measured", value=len(sizes), unit="count"),
            Evidence(name="places past the limit", value=count, unit="count"),
        ]
    evidence.append(Evidence(name="limit of the normal range", value=scale.minor, unit=scale.unit))
    text = word(Tally(size >= MINOR, count, len(sizes), worst.value, note, time, scale.minor))
    clues = cues(size, sizes[0], count, trust)
    return Finding(
        issue,
        scale,
        size,
        text,
        clues,
        tuple(ranked),
        tuple(evidence),
        tuple(regions),
        note,
        time,
        count,
        absent,
    )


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
