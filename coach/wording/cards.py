"""A finding as a heading, a sentence and an exercise, from its issue's templates.

`docs/architecture.md` lists the fields that a template may use.
"""

import re
from collections.abc import Mapping, Sequence
from string import Formatter
from typing import Any

from coach.arrays import HOP_S
from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.choice import MATCH_A_NOTE
from coach.issues.definition import Event, Said
from coach.issues.finding import Finding
from coach.listening.analysis import Analysis
from coach.notation import clock, note_name, number
from coach.schema import Correction, Diagnosis, Region, Review
from coach.wording.patterns import PATTERNS, gathering

SLIGHT = 1.6  # heuristic: a smaller size is "a little"
_OCCASIONAL = 0.2  # heuristic: of the places
_AS_FACT = (
    (re.compile(r"(held notes?) (?:is|are|sits?)\b"), r"\1 may be"),
    (re.compile(r"(held last notes?) (sink|lose)s?\b"), r"\1 may \2"),
)
_ONE_OF_MANY = re.compile(r"(?<![\d.:])1 (cent|semitone|second)s\b")


class _Sentences(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec.split("|"):
            case ["clock"]:
                return clock(value)
            case ["note"]:
                return note_name(value)
            case ["quoted"]:
                return ", ".join(f"“{word}”" for word in value)
            case [one, several]:
                return f"{number(value)} {one if value == 1 else several}"
            case [plural, one, several]:
                count, total = value
                return _some(count, total, plural, one if count == 1 else several)
        return format(value, format_spec)


def _some(count: int, total: int, plural: str, verb: str) -> str:
    """For example "Two of nine held notes sit" or "Both long phrases sink"."""
    if total == 1:
        return f"One {plural[:-1]} {verb}"
    if count == total:
        return f"{'Both' if total == 2 else f'All {number(total)}'} {plural} {verb}"
    return f"{number(count).capitalize()} of {number(total)} {plural} {verb}"


def fill(template: str, fields: Mapping[str, object]) -> str:
    return _ONE_OF_MANY.sub(r"1 \1", _Sentences().vformat(template, (), fields))


def place(analysis: Analysis, event: Event, heard: Region) -> dict[str, object]:
    note, time = note_name(analysis.in_own_tuning(event.midi)), clock(heard.start_s)
    values = {
        "value": event.value,
        "amount": abs(event.value),
        "length_s": HOP_S * (event.stop - event.first),
    }
    return {"note": note, "time": time, "where": f"{note} at {time}", **values, **event.facts}


def fields_of(finding: Finding, analysis: Analysis) -> dict[str, object]:
    clauses = finding.detector.clauses
    fields = place(analysis, finding.events[0], finding.regions[0]) | {
        "some": finding.share,
        "for_one": "for example, " * (finding.past_limit > 1),
    }
    return fields | {k: fill(text, fields) if fields[k] else "" for k, text in clauses.items()}


def said_of(finding: Finding) -> Said:
    detector = finding.detector
    if finding.kind == "stretch" and detector.stretch:
        return detector.stretch.said
    said = detector.step if detector.step and not finding.is_fault else detector.fault
    assert said, "a detector that judges nothing has only its stretch"
    return said


def sentence(finding: Finding, analysis: Analysis) -> str:
    text = fill(said_of(finding).measured, fields_of(finding, analysis))
    if pattern := finding.pattern:
        inside = sum(pattern.inside)
        text += (
            f" {gathering(pattern)}: {pattern.faulty} of the {inside} checked there, "
            f"against {pattern.faulty_elsewhere} of {len(pattern.inside) - inside} elsewhere."
        )
        if unsure := finding.places - len(pattern.inside):
            text += f" {number(unsure).capitalize()} could not be judged."
    return framed(finding, text)


def softened(finding: Finding, text: str) -> str:
    """The same way on a card and in the verdict: for a slight habit, or a note in doubt."""
    if finding.detector.habit and finding.size < SLIGHT:
        return text.replace("out of tune", "a little out of tune")
    if finding.events[0].facts.get("guessed"):
        return re.sub(
            r"(held notes|melody) are", r"\1 seem", text.replace("you miss", "you seem to miss")
        )
    for fact, doubt in _AS_FACT if finding.events[0].doubtful else ():
        text = fact.sub(doubt, text)
    return text


def framed(finding: Finding, text: str) -> str:
    """With what the places amount to."""
    lead = tail = ""
    rare = finding.past_limit <= _OCCASIONAL * finding.places and not finding.scale.whole_take
    if finding.moments:
        if (rare or finding.scale.whole_take) and not finding.events[0].facts.get("besides"):
            tail = "It is occasional, not a habit."
    elif finding.allowed:
        lead = "Your chosen style or strictness allows this, so it is not counted as a fault."
    elif finding.kind == "step":
        tail = "Over the whole take this is no fault, so it is only a next step."
        if finding.scale.whole_take:
            tail = "That is no fault, so working on it is only a next step."
        if ISSUES[finding.issue].often_style:
            tail = "It may be style, so it is only a next step."
    return " ".join(f"{lead} {softened(finding, text)} {tail}".split())


def easy_midi(analysis: Analysis, finding: Finding) -> float:
    """A drill goes from an easy note to the one at fault, so they must differ."""
    easy, note = (
        round(analysis.in_own_tuning(m)) for m in (analysis.easy_midi, finding.events[0].midi)
    )
    if finding.range_midi:
        low, high = finding.range_midi
        margin = (high - low) // 4  # heuristic: the middle half of a range is the easy part
        inner = (midi for midi in range(low + margin, high - margin + 1) if midi != note)
        fitted = min(inner, key=lambda midi: abs(midi - easy))
        return fitted - analysis.in_own_tuning(0)
    if easy != note:
        return analysis.easy_midi
    others = (n.midi for n in analysis.notes if round(analysis.in_own_tuning(n.midi)) != note)
    return min(
        others, key=lambda midi: abs(midi - analysis.easy_midi), default=analysis.easy_midi - 2
    )


def exercise(finding: Finding, analysis: Analysis) -> str:
    """What to do, for how long, and how to tell that it worked."""
    drill = finding.drill
    assert drill, "a finding with something to say has a drill"
    fields = place(analysis, finding.events[0], finding.regions[0])
    fields["easy"] = note_name(analysis.in_own_tuning(easy_midi(analysis, finding)))
    aim = (
        f"{PATTERNS[finding.pattern.name].aim} " * (drill is not MATCH_A_NOTE)
        if finding.pattern
        else ""
    )
    return fill(f"{aim}{drill.do} {drill.dose} It has worked when {drill.check}", fields)


def corrections(findings: Sequence[Finding], analysis: Analysis) -> list[Correction]:
    lost = any(each.drill is MATCH_A_NOTE for each in findings)
    away = any(each.issue == "off_the_music" for each in findings)

    def lead(finding: Finding) -> str:
        if lost and finding.drill is not MATCH_A_NOTE:
            return "Leave this until you can match a note. "
        if away and finding.issue != "off_the_music":  # its notes are those that were sung
            return "This can wait: find the music's key, record again, and go by that review. "
        return "" if finding.is_fault else "This one is optional. "

    return [
        Correction(id=f"p{n}", diagnosis_id=f"d{n}", text=lead(each) + exercise(each, analysis))
        for n, each in enumerate(findings, 1)
    ]


def diagnosis(
    place_in_review: int, finding: Finding, analysis: Analysis, plain: str | None = None
) -> Diagnosis:
    return Diagnosis(
        id=f"d{place_in_review}",
        category=CATEGORY_OF[finding.issue],
        issue=finding.issue,
        severity=finding.severity,
        text=sentence(finding, analysis),
        plain=plain,
        confidence=finding.confidence,
        evidence=finding.evidence,
        regions=list(finding.regions),
        pattern=finding.pattern.name if finding.pattern else None,
    )


def heading(card: Diagnosis | Finding) -> str:
    """A few words to stand over a card. A polish item is never titled as a fault."""
    if issue := ISSUES.get(card.issue or ""):
        return issue.polish_heading if card.severity == "polish" else issue.heading
    return card.category.area if isinstance(card, Diagnosis) and card.category else "Other"


def preferences_label(review: Review) -> str:
    """What the singer chose, where that is not the default."""
    meant = ", ".join(issue.replace("_", " ") for issue in review.on_purpose)
    parts = (
        review.style != "none" and f"style: {review.style.replace('-', ' ')}",
        review.strictness != "normal" and review.strictness,
        meant and f"on purpose: {meant}",
    )
    return " · ".join(part for part in parts if isinstance(part, str) and part)
