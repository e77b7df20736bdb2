"""The one habit to work on. It follows from the kept takes alone, by heuristic rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from coach.issues import ISSUES
from coach.issues.definition import MINOR, Detector
from coach.issues.habits import measure_id
from coach.practice.classroom.book import row_of
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import CARD, SIZE
from coach.practice.journal.progress import whole_takes
from coach.schema import N_SLOTS

ORDINARY_SIZE = 0.6  # as `progress.ORDINARY`, for the size of a habit
GOOD_TAKES = 2  # in a row, since one may be luck
_STUCK_DAYS, _STUCK_TAKES = 14, 4
RECENT = 5  # takes that have a say in the choice
_FADING = 0.7  # of a take's say, for each take that came after it


@dataclass(frozen=True)
class Focus:
    issue: str
    chosen_at: Entry  # the take that later ones are set against

    @property
    def is_fault(self) -> bool:
        return _is_fault(self.chosen_at, self.issue)

    def is_better_in(self, take: Entry) -> bool:
        """No longer a fault; or, in the same song, smaller than ordinary variation explains."""
        size, was = (each.measures[SIZE + self.issue] for each in (take, self.chosen_at))
        return size < MINOR or (take.song == self.chosen_at.song and was - size > ORDINARY_SIZE)


@dataclass(frozen=True)
class Habit:
    focus: Focus
    take: Entry  # the latest that names it, which gives the exercise its line
    good_takes: int  # in a row, of the `GOOD_TAKES` that move the plan on
    is_stuck: bool  # it has been practised for two weeks, to no effect
    improved: str | None  # what the plan moved on from, at the latest take

    @property
    def issue(self) -> str:
        return self.focus.issue

    @property
    def is_fault(self) -> bool:
        """Or else no habit is, and this is polish."""
        return self.focus.is_fault

    @property
    def _detector(self) -> Detector | None:
        """The one that found it."""
        own = ISSUES[self.issue].detectors
        return next((d for d in own if measure_id(self.issue, d) in self.take.measures), None)

    @property
    def variant(self) -> str | None:
        return self._detector.variant if self._detector else None

    @property
    def gist(self) -> str:
        return (self._detector.gist if self._detector else "") or ISSUES[self.issue].gist

    @property
    def at_s(self) -> float:
        """Its worst place in that take."""
        own = (d for d in self.take.review.diagnoses if d.issue == self.issue and d.regions)
        return next((each.regions[0].start_s for each in own), 0.0)


def _is_fault(take: Entry, issue: str) -> bool:
    return take.measures.get(SIZE + issue, 0) >= MINOR


def _cards(take: Entry) -> list[str]:
    """As a teacher left them."""
    named = (issue for issue in ISSUES if {CARD + issue, SIZE + issue} <= take.measures.keys())
    ours = sorted(named, key=lambda issue: take.measures[CARD + issue])
    if not take.edits:
        return ours
    return [card.key for card in row_of(take).edits.cards(take.review) if card.key in ours]


def _set_aside(take: Entry) -> list[str]:
    """What the singer meant, or the teacher rejected."""
    return take.review.on_purpose + (row_of(take).edits.rejected if take.edits else [])


def _kind(issue: str) -> str:
    return ISSUES[issue].narrows or issue


def _faults(recent: Sequence[Entry]) -> list[str]:
    """What keeps coming back, early on the list, goes first. What has since gone is left out."""
    votes = Counter[str]()
    for age, take in enumerate(reversed(recent)):
        for place, issue in enumerate(_cards(take)):
            votes[issue] += round(100 * _FADING**age) * (N_SLOTS - place) * _is_fault(take, issue)
    kinds: dict[str, str] = {}
    for issue, count in votes.most_common():
        latest = next(take for take in reversed(recent) if SIZE + issue in take.measures)
        if count and _is_fault(latest, issue) and issue not in _set_aside(recent[-1]):
            kinds.setdefault(_kind(issue), issue)
    return list(kinds.values())


def _choose(recent: Sequence[Entry], improved: str | None) -> Focus:
    faults = _faults(recent)
    fresh = [issue for issue in faults if not improved or _kind(issue) != _kind(improved)]
    polish = [issue for issue in _cards(recent[-1]) if issue != improved]
    issue = (fresh or faults or polish or _cards(recent[-1]))[0]
    return Focus(issue, next(take for take in reversed(recent) if SIZE + issue in take.measures))


def habit_of(entries: Sequence[Entry]) -> Habit | None:
    """For one singer's takes, oldest first. None if none of them gives anything to work on."""
    takes = [each for each in whole_takes(entries) if _cards(each)]
    if not takes:
        return None
    focus, good_takes, improved = _choose(takes[:1], None), 0, None
    for n, take in enumerate(takes[1:], 2):
        recent = takes[:n][-RECENT:]
        if focus.is_fault and SIZE + focus.issue in take.measures:
            good_takes = good_takes + 1 if focus.is_better_in(take) else 0
        has_improved = good_takes >= GOOD_TAKES
        improved = focus.issue if has_improved else None
        has_lapsed = not any(focus.issue in _cards(each) for each in recent)
        if has_improved or has_lapsed or not focus.is_fault or focus.issue in _set_aside(take):
            focus, good_takes = _choose(recent, improved), 0
    recent, issue = takes[-RECENT:], focus.issue
    naming = [each for each in recent if issue in _cards(each)]
    since = [
        t.kept_at - focus.chosen_at.kept_at for t in takes if t.kept_at > focus.chosen_at.kept_at
    ]
    is_long = len(since) >= _STUCK_TAKES and since[-1].days >= _STUCK_DAYS
    return Habit(
        focus,
        ([each for each in naming if _is_fault(each, issue)] or naming)[-1],
        good_takes=good_takes,
        is_stuck=focus.is_fault and not good_takes and is_long,
        improved=improved,
    )
