"""Which findings a review holds, and in what order: as a teacher would choose them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.definition import MAJOR, NEARLY_MINOR, Drill
from coach.issues.finding import Finding, one_for_each_issue
from coach.issues.preferences import DEFAULTS, Preferences
from coach.listening.keys import scale_fit
from coach.reference.performance import Performance
from coach.taxonomy import Category

_LEAN_SHARE = 0.75  # heuristic: of the faulty places, for a narrower issue to speak for them all
# Heuristic, all in the unit of `Norm.prominence`.
_SPOILS_LEAD = 0.4  # a fault that can spoil a song goes first
_FIRST_LEAD = 10.0  # for the first card, by this order of areas
_FIRST = ["PITCH", "RHYTHM", "PHONATION", "DICTION", "BREATH", "TECHNIQUE", "EXPRESSION"]
_HEARD_LEAD = 0.2  # a place that can be heard goes before a harder version of what is right
_MOMENT_LAG = 1.0  # a habit goes before a moment
_UNJUDGED_LAG = 2.0  # what was measured goes before what any singer could try
_SAME_AREA_LAG = 0.6  # for each earlier card of its area
_TUNE_NOTES = 20  # heuristic: fewer do not show that a tune is lost
_LOST_FIT = 0.2  # heuristic: of `scale_fit`; singers who are rated in tune have 0.5 or more
_LOST_SIZE = 2.8  # heuristic: nothing is worse
_LOST_HIT_SHARE = 0.5  # heuristic: with fewer of a melody's notes hit, it is not yet that tune

MATCH_A_NOTE = Drill(
    do="Do this before the song. Play {easy}, an easy note for your voice, on a keyboard or app. "
    "Listen, then hum, and slide slowly up and down until the two blend into one sound. "
    "Stay there.",
    dose="Three minutes a day. When that is easy, try the notes on either side.",
    check="you find the note within two seconds, three times running.",
    tones=("easy", "easy"),
)


def find_faults(heard: Performance, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """Every issue that there is something to say about, the first to work on first."""
    return worth_saying(counted_findings(heard, preferences))


def worth_saying(counted: list[Finding]) -> list[Finding]:
    return [each for each in counted if each.drill]


def counted_findings(heard: Performance, preferences: Preferences = DEFAULTS) -> list[Finding]:
    """Those worth saying, and the ones so clean that they leave nothing to say."""
    found = one_for_each_issue(heard, preferences)
    measured = [each for each in found if not preferences.excuses(each.issue)]
    kept = [*_one_of_a_kind(measured, preferences)]
    for fault in sorted((each for each in kept if each.is_fault), key=lambda each: -each.size):
        if fault in kept:
            covered = [fault, *(f for f in kept if f.issue in ISSUES[fault.issue].silences)]
            speaks = replace(fault, size=max(each.size for each in covered))
            kept = [*(each for each in kept if each not in covered), speaks]
    ordered = _spread(kept)
    if first := _lost_tune(heard, ordered):
        # With no tune, there is no key to drift.
        ordered = [each for each in ordered if each is not first and each.issue != "key_drift"]
        ordered.insert(0, replace(first, size=max(first.size, _LOST_SIZE), drill=MATCH_A_NOTE))
    return [replace(each, range_midi=preferences.range_midi) for each in ordered]


def _one_of_a_kind(findings: list[Finding], preferences: Preferences) -> Iterator[Finding]:
    """Flat notes, say, only where the errors lean that way; otherwise the wider issue."""
    for wide in (each for each in findings if not ISSUES[each.issue].narrows):
        narrow = [f for f in findings if ISSUES[f.issue].narrows == wide.issue and f.is_fault]
        lean = max(narrow, key=lambda each: each.past_limit, default=None)
        if any(ISSUES[name].narrows == wide.issue for name in preferences.on_purpose):
            yield from narrow  # part of the wider issue is meant
        elif lean and (not wide.is_fault or wide.moments):
            yield from narrow
        elif lean and _explains(lean, wide):
            yield lean
        elif lean and lean.pattern:
            yield replace(lean, size=max(lean.size, wide.size))
        else:
            yield wide


def _explains(narrow: Finding, wide: Finding) -> bool:
    places = [(e.first, e.stop) for e in wide.events[: wide.moments or wide.past_limit]]
    own = {(e.first, e.stop) for e in narrow.events[: narrow.past_limit]}
    return sum(place in own for place in places) >= _LEAN_SHARE * len(places)


def _spread(findings: list[Finding]) -> list[Finding]:
    """Faults by severity, then next steps; among those, by what matters and stands out."""
    ordered: list[Finding] = []
    said = Counter[Category]()

    def claim(each: Finding) -> tuple[bool, bool, bool, float]:
        area = CATEGORY_OF[each.issue]
        spoils = each.is_fault and ISSUES[each.issue].spoils
        lead = _SPOILS_LEAD * spoils + _HEARD_LEAD * (each.kind != "stretch")
        lag = _SAME_AREA_LAG * said[area] + _MOMENT_LAG * bool(each.moments)
        lag += _UNJUDGED_LAG * (not each.detector.fault)
        merit = each.size if each.size >= MAJOR else each.prominence + lead - lag
        if not ordered:  # the first must not hang on a near tie, which a change of room could turn
            merit -= _FIRST_LEAD * (_FIRST.index(area) + len(_FIRST) * bool(each.moments))
        return each.size >= MAJOR, each.is_fault, bool(each.drill), merit

    while findings:
        ordered.append(best := max(findings, key=claim))
        said[CATEGORY_OF[best.issue]] += 1
        findings = [each for each in findings if each is not best]
    return ordered


def _lost_tune(heard: Performance, findings: list[Finding]) -> Finding | None:
    """The finding that shows that this take does not hold a tune, if it does not."""
    faults = {each.issue: each for each in findings if each.is_fault}
    held = [note for note in heard.notes if note.held]
    if len(held) < _TUNE_NOTES or faults.keys().isdisjoint({"wrong_notes", "off_centre_notes"}):
        return None
    verses = (
        held[at : at + _TUNE_NOTES]
        for at in range(0, len(held) - _TUNE_NOTES + 1, _TUNE_NOTES // 2)
    )
    if fmean(map(scale_fit, verses)) >= _LOST_FIT:
        return None
    if heard.match and heard.grade:
        return faults.get("wrong_notes") if heard.grade.notes_hit < _LOST_HIT_SHARE else None
    # Notes that are held steady may follow a scale that we do not know.
    steady = any(f.issue == "unsteady_pitch" and f.habit < NEARLY_MINOR for f in findings)
    return None if steady else faults.get("off_centre_notes")
