"""A finding as a heading, a sentence and an exercise, from its issue's templates.

`docs/architecture.md` lists the fields that a template may use.
"""

from collections.abc import Mapping
from string import Formatter
from typing import Any

from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.definition import Event
from coach.issues.finding import Finding
from coach.listening.analysis import Analysis
from coach.notation import clock, note_name, number
from coach.schema import Diagnosis, Region, Review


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
    """For example "Two of nine held notes sit" or "The one long phrase sinks"."""
    if total == 1:
        return f"The one {plural[:-1]} {verb}"
    if count == total:
        return f"{'Both' if total == 2 else f'All {number(total)}'} {plural} {verb}"
    return f"{number(count).capitalize()} of {number(total)} {plural} {verb}"


def fill(template: str, fields: Mapping[str, object]) -> str:
    return _Sentences().vformat(template, (), fields)


def place(analysis: Analysis, event: Event, heard: Region) -> dict[str, object]:
    note, time = note_name(analysis.in_own_tuning(event.midi)), clock(heard.start_s)
    values = {"value": event.value, "amount": abs(event.value), "seconds": event.value / 1000}
    return {"note": note, "time": time, "where": f"{note} at {time}", **values, **event.facts}


def sentence(finding: Finding, analysis: Analysis) -> str:
    detector, over = finding.detector, finding.events[0].value - finding.scale.minor
    fields = place(analysis, finding.events[0], finding.regions[0]) | {
        "some": (finding.past_limit, len(finding.events)),
        "margin": max(abs(over), 1),
        "side": "less" if over < 0 else "more",
    }
    fields |= {k: fill(text, fields) if fields[k] else "" for k, text in detector.clauses.items()}
    fine = (finding.past_limit and detector.rare) or detector.fine
    return fill(fine if finding.severity == "polish" else detector.fault, fields)


def exercise(finding: Finding, analysis: Analysis) -> str:
    """What to do, for how long, and how to tell that it worked."""
    drill = ISSUES[finding.issue].drill
    assert drill, "an issue with a detector has a drill"
    fields = place(analysis, finding.events[0], finding.regions[0])
    fields["easy"] = note_name(analysis.in_own_tuning(analysis.easy_midi))
    return fill(f"{drill.do} {drill.dose} It has worked when {drill.check}", fields)


def diagnosis(diagnosis_id: str, finding: Finding, analysis: Analysis) -> Diagnosis:
    return Diagnosis(
        id=diagnosis_id,
        category=CATEGORY_OF[finding.issue],
        issue=finding.issue,
        severity=finding.severity,
        text=sentence(finding, analysis),
        confidence=finding.confidence,
        evidence=finding.evidence,
        regions=list(finding.regions),
    )


def heading(card: Diagnosis | Finding) -> str:
    """A few words to stand over a card. A polish item is never titled as a fault."""
    if issue := ISSUES.get(card.issue or ""):
        return issue.polish_heading if card.severity == "polish" else issue.heading
    return str(getattr(card, "category", None) or "other").title()


def preferences_label(review: Review) -> str:
    """What the singer chose, where that is not the default."""
    meant = ", ".join(issue.replace("_", " ") for issue in review.on_purpose)
    parts = (
        review.style != "none" and f"style: {review.style.replace('-', ' ')}",
        review.strictness != "normal" and review.strictness,
        meant and f"on purpose: {meant}",
    )
    return " · ".join(part for part in parts if isinstance(part, str) and part)
