"""The best thing measured in a take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coach.arrays import n_frames
from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.cues import CRAFTS, standings
from coach.issues.definition import MINOR, Event
from coach.issues.finding import CLEAN_SIZE, Finding
from coach.issues.pitch import is_in_tune, tuned_songs
from coach.reference.performance import Performance
from coach.schema import N_SLOTS
from coach.taxonomy import Category

_PRAISED_PLACES = 3  # heuristic: fewer go well by luck
_PRAISED_SLIPS = 0.15  # heuristic: of the places may still pass the limit
_PITCH_LEAD = 0.6  # heuristic, of prominence: it is what singers most want to know
_LONG_PHRASE_S = 3.5  # heuristic: a shorter one is nothing to praise
_HIDES_A_NOTE = n_frames(1.0)  # heuristic: of another sound, which may have covered one
_GOOD_RUN = 4  # heuristic: held notes in a row, which chance seldom gives


@dataclass(frozen=True)
class Praise:
    kind: str  # `coach.wording.strengths` has the sentence for each
    category: Category
    event: Event
    finding: Finding | None = None


def find_strength(
    heard: Performance, findings: list[Finding], good: list[Finding]
) -> Praise | None:
    """A good habit that no card speaks of; or else one place that went well."""
    named = [each.events[0] for each in findings[:N_SLOTS] if each.kind != "stretch"]

    def merit(event: Event) -> tuple[bool, int]:
        apart = not any(e.first < event.stop and event.first < e.stop for e in named)
        return apart, event.stop - event.first

    for habit in good:
        if habit not in findings[:N_SLOTS]:
            clean = (each for each in habit.events if habit.scale.size(each.value) < CLEAN_SIZE)
            best = max(clean, key=merit, default=habit.events[-1])
            return Praise("habit", CATEGORY_OF[habit.issue], best, habit)
    return _in_tune_run(heard, findings) or _longest_phrase(heard.without(), findings)


def good_habits(heard: Performance, findings: Sequence[Finding]) -> list[Finding]:
    """Best first. Never in an area at fault, even one that a style allows."""
    barred = {CATEGORY_OF[each.issue] for each in findings if each.is_fault or each.allowed}
    # Nor pitch that has no rating, nor rhythm that even a melody gave none.
    known = dict.fromkeys(CRAFTS if heard.match else [Category.PITCH], -1.0) | standings(heard)
    barred |= {area for area, own in known.items() if area in CRAFTS and own < 0}
    good = (
        each
        for place, each in enumerate(findings)
        if CATEGORY_OF[each.issue] not in barred
        and _is_good(each)
        and (each.kind != "step" or place >= N_SLOTS)
    )
    return sorted(
        good, key=lambda f: f.prominence - _PITCH_LEAD * (CATEGORY_OF[f.issue] == Category.PITCH)
    )


def _is_good(finding: Finding) -> bool:
    scale, places = finding.detector.scale, len(finding.events)
    slips = sum(scale.size(event.value) >= MINOR for event in finding.events)
    return bool(
        ISSUES[finding.issue].praise
        and finding.detector.fault
        and finding.size <= CLEAN_SIZE
        and finding.prominence <= 0
        and slips <= _PRAISED_SLIPS * places
        and (scale.whole_take or places >= _PRAISED_PLACES)
    )


def _in_tune_run(heard: Performance, findings: list[Finding]) -> Praise | None:
    habits = (each for each in findings if each.is_fault and not each.moments)
    if any(CATEGORY_OF[each.issue] == Category.PITCH for each in habits):
        return None
    lost = [heard.frames_between(o.start_s, o.end_s)[0] for o in heard.targets if not o.hit]
    faulty = np.zeros(len(heard.frames), bool)
    for fault in (each for each in findings if each.is_fault and ISSUES[each.issue].mend):
        for place in fault.events[: fault.past_limit]:
            faulty[place.first : place.stop] = True
    best: list[Event] = []
    for song in tuned_songs(heard):
        run: list[Event] = []
        for each in song:
            broken = run and (
                any(run[-1].first < frame < each.note.first for frame in lost)
                or heard.foreign[run[-1].stop : each.note.first].sum() >= _HIDES_A_NOTE
            )
            good = is_in_tune(each) and not faulty[each.note.core.stop - 1]
            run = [*([] if broken else run), Event.on(each.note, 0)] if good else []
            best = max(best, run, key=len)
    if len(best) < _GOOD_RUN:
        return None
    event = Event(len(best), best[0].first, best[-1].stop, best[0].midi)
    return Praise("run", Category.PITCH, event)


def _longest_phrase(heard: Performance, findings: list[Finding]) -> Praise | None:
    """Said when nothing else stands out."""
    breaks = [
        event
        for each in findings
        if each.is_fault and each.issue in ("choppy_line", "fading_phrase_ends")
        for event in each.events[: each.past_limit]
    ]
    whole = (
        p for p in heard.phrases if not any(e.first < p.stop and p.first < e.stop for e in breaks)
    )
    phrase = max(whole, key=lambda each: each.duration_s, default=None)
    if not phrase or phrase.duration_s < _LONG_PHRASE_S:
        return None
    event = Event(phrase.duration_s, phrase.first, phrase.stop, phrase.notes[0].midi)
    return Praise("line", Category.BREATH, event)
