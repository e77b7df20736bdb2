"""What to practise tonight, and in the two weeks ahead. It follows from the kept takes alone.

Every dose here is common teaching practice, and heuristic.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from coach.issues import ISSUES
from coach.issues.definition import MINOR
from coach.issues.finding import Finding
from coach.issues.habits import measure_id
from coach.practice.classroom.book import row_of
from coach.practice.journal.entries import Entry
from coach.practice.journal.measures import CARD, EASY_MIDI, SIZE
from coach.practice.journal.progress import whole_takes
from coach.practice.sing_along.guide_tones import Tone, guide_tones, phrase_of
from coach.reference.performance import Performance
from coach.schema import N_SLOTS

ORDINARY_SIZE = 0.6  # as `progress.ORDINARY`, for the size of a habit
GOOD_TAKES = 2  # in a row, since one may be luck
_STUCK_DAYS, _STUCK_TAKES = 14, 4
DAYS_AHEAD = 14
_DAYS_BETWEEN_RESTS = 3
RECENT = 5  # takes that have a say in the choice
_FADING = 0.7  # of a take's say, for each take that came after it
_WARM_UP_SEMITONES = 7  # a fifth, round the easy note
_PHRASE_REACH_S, _PHRASE_MARGIN_S = 6.0, 0.3  # round the weak place
_FIVE_NOTES = (0, 2, 4, 5, 7, 5, 4, 2, 0)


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
class Stretch:
    """Days in a row with one thing to do. `issue` is None for rest."""

    first: date
    last: date
    issue: str | None


@dataclass(frozen=True)
class Plan:
    issue: str
    is_fault: bool  # or else no habit is, and this is polish
    take: Entry  # the latest that names it, which gives the drill its notes and the weak phrase
    seen_in: int  # how many of the recent takes have it as a fault
    recent: int
    good_takes: int  # in a row, of the `GOOD_TAKES` that move the plan on
    is_stuck: bool  # it has been practised for two weeks, to no effect
    improved: str | None  # what the plan moved on from, at the latest take
    later: tuple[str, ...]  # the other faults, in their turn
    days_sung: int  # in a row, up to yesterday

    @property
    def needs_rest(self) -> bool:
        return self.days_sung >= _DAYS_BETWEEN_RESTS

    @property
    def gist(self) -> str:
        """The habit in a clause, by the measure that found it."""
        issue, measures = ISSUES[self.issue], self.take.measures
        found = (d.gist for d in issue.detectors if measure_id(self.issue, d) in measures)
        return next(found, "") or issue.gist

    @property
    def easy_midi(self) -> int:
        return round(self.take.measures[EASY_MIDI])

    def ahead(self, today: date) -> list[Stretch]:
        """Three days and a rest. The first week is this habit's, and the second the next ones'."""
        found: list[Stretch] = []
        run, waiting, issue = self.days_sung, list(self.later), self.issue
        for n in range(DAYS_AHEAD):
            day, resting = today + timedelta(n), run >= _DAYS_BETWEEN_RESTS
            if not run and 2 * n >= DAYS_AHEAD and waiting:
                issue = waiting.pop(0)
            if run and not resting and found:
                found[-1] = Stretch(found[-1].first, day, issue)
            else:
                found.append(Stretch(day, day, None if resting else issue))
            run = 0 if resting else run + 1
        return found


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


def plan(entries: Sequence[Entry], today: date) -> Plan | None:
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
    days = {each.kept_at.astimezone().date() for each in entries}
    since = [
        t.kept_at - focus.chosen_at.kept_at for t in takes if t.kept_at > focus.chosen_at.kept_at
    ]
    is_long = len(since) >= _STUCK_TAKES and since[-1].days >= _STUCK_DAYS
    return Plan(
        issue,
        focus.is_fault,
        ([each for each in naming if _is_fault(each, issue)] or naming)[-1],
        seen_in=sum(_is_fault(each, issue) for each in recent),
        recent=len(recent),
        good_takes=good_takes,
        is_stuck=focus.is_fault and not good_takes and is_long,
        improved=improved,
        later=tuple(each for each in _faults(recent) if _kind(each) != _kind(issue)),
        days_sung=next(n for n in range(len(days) + 1) if today - timedelta(n + 1) not in days),
    )


def weak_phrase(heard: Performance, finding: Finding) -> tuple[tuple[float, float], list[Tone]]:
    """Where the phrase with the finding's worst place is, and its notes: slowly, then at speed."""
    assert finding.drill
    worst, time_s = finding.events[0], heard.frames.time_s
    phrase = phrase_of(heard, worst)
    at_s = time_s(worst.first)
    start_s = max(time_s(min(phrase.first, worst.first)), at_s - _PHRASE_REACH_S)
    end_s = min(time_s(max(phrase.stop, worst.stop)), at_s + 2 * _PHRASE_REACH_S)
    drill = replace(finding.drill, tones=("slow phrase", "phrase"))
    span_s = max(start_s - _PHRASE_MARGIN_S, 0), end_s + _PHRASE_MARGIN_S
    return span_s, guide_tones(heard, replace(finding, drill=drill))


def warm_up(easy_midi: int, range_midi: tuple[int, int] | None) -> list[Tone]:
    """Hums, glides and a short scale, after Titze's warm-ups. Never outside a known range."""
    low, high = range_midi or (0, 127)
    span = min(_WARM_UP_SEMITONES, high - low)
    first = min(max(easy_midi - 4, low), high - span)
    steps = [step for step in _FIVE_NOTES if step <= span]
    hums = [[Tone((first + step,), 4.0)] for step in (*steps[1:3], 0)]
    glides = [[Tone((first, first + span, first), 4.0)]] * 3
    scales = [[Tone((first + step,), 0.55) for step in steps]] * 3
    return [tone for part in (*hums, *glides, *scales) for tone in (*part, Tone((), 2.0))]
