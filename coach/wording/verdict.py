"""The whole take in a sentence or two, and each area in a line."""

from collections.abc import Sequence

from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.choice import MATCH_A_NOTE
from coach.issues.finding import Finding
from coach.issues.pitch import meant_quarter_tones
from coach.issues.rhythm import BEAT_MEASURES
from coach.issues.score import ratings
from coach.issues.strengths import good_habits
from coach.notation import clock
from coach.reference.performance import Performance
from coach.schema import Area
from coach.taxonomy import Category

_CLAUSES = 2  # more are not read
_LOST = "the notes do not settle on a tune yet"
_USUAL = "No problem stands out here."
_TOO_LITTLE = {
    Category.PITCH: "Too few notes were held to judge their pitch.",
    Category.RHYTHM: "There was no line or beat long enough to judge.",
    Category.DICTION: "There were too few words to judge.",
    Category.BREATH: "There were no long phrases or audible breaths to judge.",
    Category.PHONATION: "There was too little held sound to judge its tone.",
    Category.TECHNIQUE: "There were no held notes to judge.",
    Category.EXPRESSION: "The take was too short to judge loud and soft.",
}


def _sentence(clauses: Sequence[str]) -> str:
    text = ", and ".join(clauses[:_CLAUSES])
    return f"{text[0].upper()}{text[1:]}." if text else ""


def _habits(findings: Sequence[Finding]) -> list[str]:
    return [
        _LOST
        if each.drill is MATCH_A_NOTE
        else each.detector.gist
        or ISSUES[each.issue].gist
        or f"the take has {ISSUES[each.issue].heading.lower()}"
        for each in findings
        if each.is_fault and not each.moments
    ]


def _first_moment(findings: Sequence[Finding]) -> str | None:
    return next((clock(each.regions[0].start_s) for each in findings if each.moments), None)


def _praises(findings: Sequence[Finding]) -> list[str]:
    return [ISSUES[each.issue].praise for each in good_habits(findings)]


def verdict(findings: Sequence[Finding]) -> str:
    habits = _habits(findings)
    if not findings:
        return "Nothing in this take could be judged."
    if _LOST in habits:
        return (
            "The notes do not settle on a tune yet, which is where many singers begin, and it can "
            "be learnt. Start by matching a single note; the other points can wait."
        )
    if habits:
        work = f"What to work on: {', and '.join(habits[:_CLAUSES])}."
    elif time := _first_moment(findings):
        work = f"No fault runs through the take: start with the moment at {time}."
    else:
        work = "These checks found no clear fault, though a teacher may hear more."
    return f"{_sentence(_praises(findings))} {work}".lstrip()


def areas(heard: Performance, findings: Sequence[Finding]) -> dict[Category, Area]:
    rated = ratings(findings)
    return {
        each: Area(rating=rated.get(each), text=_area(heard, each, findings)) for each in Category
    }


def _area(heard: Performance, category: Category, findings: Sequence[Finding]) -> str:
    own = [each for each in findings if CATEGORY_OF[each.issue] == category]
    if not own:
        issues = (issue for name, issue in ISSUES.items() if CATEGORY_OF[name] == category)
        hazards = frozenset().union(*(d.hazards for issue in issues for d in issue.detectors))
        spoilt = len(heard.without(hazards).phrases) < len(heard.phrases)
        return "The recording kept this from being judged." if spoilt else _TOO_LITTLE[category]
    time = _first_moment(own)
    plain = f"Only a moment needs attention, at {time}." if time else _USUAL
    text = _sentence(_habits(own) or _praises(own)) or plain
    timed = heard.match or any(each.scale.measure in BEAT_MEASURES for each in own)
    if category == Category.RHYTHM and not timed:
        return f"{text} Add the melody to have each note's timing checked."
    return text


def scale_notes(heard: Performance) -> list[str]:
    """Where the take keeps to a scale other than the one that we assume."""
    first = min((note.first for note in meant_quarter_tones(heard)), default=None)
    if first is None:
        return []
    return [
        "Some notes sit steadily between two keys of a keyboard, first at "
        f"{clock(heard.frames.time_s(first))}, like the quarter tones of a maqam. They were taken "
        "as meant. If they were not, add the melody to have them judged."
    ]
