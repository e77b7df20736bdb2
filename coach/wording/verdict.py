"""The whole take in a sentence or two, and each area in a line."""

from collections.abc import Sequence

from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.choice import MATCH_A_NOTE
from coach.issues.finding import Finding
from coach.issues.pitch import meant_quarter_tones
from coach.issues.score import ratings
from coach.notation import clock
from coach.reference.performance import Performance
from coach.schema import Area
from coach.taxonomy import Category

_PRAISED_SIZE = 0.65  # heuristic: well short of a fault
_PRAISED_STANDING = 0.4  # heuristic: and better than most
_PRAISED_PLACES = 3  # heuristic: fewer go well by luck
_CLAUSES = 2  # more are not read
_LOST = "the notes do not settle on a tune yet"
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


def _gist(finding: Finding) -> str:
    issue = ISSUES[finding.issue]
    if finding.drill is MATCH_A_NOTE:
        return _LOST
    if finding.moments or not issue.gist:
        return f"listen at {clock(finding.regions[0].start_s)} ({issue.heading.lower()})"
    return issue.gist


def _praises(findings: Sequence[Finding]) -> list[str]:
    """Never in an area that has a fault, so that no card contradicts them."""
    faulty = {CATEGORY_OF[each.issue] for each in findings if each.is_fault}
    good = [
        each
        for each in findings
        if CATEGORY_OF[each.issue] not in faulty
        and each.size <= _PRAISED_SIZE
        and (each.standing or 0) <= _PRAISED_STANDING
        and (each.scale.whole_take or len(each.events) >= _PRAISED_PLACES)
    ]
    good.sort(key=lambda each: (not ISSUES[each.issue].spoils, each.prominence))
    return [praise for each in good if (praise := ISSUES[each.issue].praise)]


def verdict(findings: Sequence[Finding]) -> str:
    faults = [each for each in findings if each.is_fault]
    habits = [_gist(each) for each in faults if not each.moments]
    if not findings:
        return "Nothing in this take could be judged."
    if _LOST in habits:
        return (
            "The notes do not settle on a tune yet, which is where many singers begin, and it can "
            "be learnt. Start by matching a single note; the other points can wait."
        )
    if habits:
        work = f"What to work on: {_sentence(habits)[0].lower()}{_sentence(habits)[1:]}"
    elif faults:
        time = clock(faults[0].regions[0].start_s)
        work = f"No fault runs through the take: start with the moment at {time}."
    else:
        work = "Nothing that could be measured needs fixing, so the points below only refine it."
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
    faults = [_gist(each) for each in own if each.is_fault]
    text = _sentence(faults or _praises(own)) or "Nothing here is outside the usual range."
    if category == Category.RHYTHM and not heard.match:
        return f"{text} Timing can only be checked against a melody."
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
