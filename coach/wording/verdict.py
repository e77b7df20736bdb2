"""The whole take in a sentence or two, and each area in a line."""

from collections.abc import Mapping, Sequence

from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.choice import MATCH_A_NOTE
from coach.issues.cues import standings
from coach.issues.finding import Finding
from coach.issues.pitch import meant_quarter_tones
from coach.notation import clock
from coach.reference.performance import Performance
from coach.schema import Area
from coach.taxonomy import Category
from coach.wording.patterns import PATTERNS

_CLAUSES = 2  # more are not read
_LOST = "the notes do not settle on a tune yet"
_NOT_JUDGED = {
    Category.PITCH: "Too few notes were held to judge their pitch.",
    Category.RHYTHM: "Add the melody or the music to have your timing judged.",
    Category.DICTION: "There were too few words to judge.",
    Category.BREATH: "There were no long phrases or audible breaths to judge.",
    Category.PHONATION: "There was too little held sound to judge its tone.",
    Category.TECHNIQUE: "There were no held notes to judge.",
    Category.EXPRESSION: "The take was too short to judge loud and soft.",
}
_NO_FAULT = "No fault was found."
_NOT_RATED = ", but that is too little for a rating."
# What a rating rests on, where no fault explains it.
_RATED_BY = {
    Category.PITCH: "The rating follows how exactly your notes fit their key.",
    Category.RHYTHM: "The rating follows how closely you keep to the melody's rhythm.",
    Category.BREATH: "The rating follows how far long last notes sink.",
    Category.PHONATION: "The rating follows how much ring your tone has.",
    Category.TECHNIQUE: "Vibrato on long notes raises the rating; a straight tone is no fault.",
}


def _sentence(clauses: Sequence[str]) -> str:
    text = ", and ".join(clauses[:_CLAUSES])
    return f"{text[0].upper()}{text[1:]}." if text else ""


def _habits(findings: Sequence[Finding]) -> list[str]:
    return [
        _LOST
        if each.drill is MATCH_A_NOTE
        else (each.detector.gist or ISSUES[each.issue].gist)
        + (f", above all {PATTERNS[each.pattern.name].where}" if each.pattern else "")
        for each in findings
        if each.is_fault and not each.moments
    ]


def _first_moment(findings: Sequence[Finding]) -> str | None:
    return next((clock(each.regions[0].start_s) for each in findings if each.moments), None)


def _praises(good: Sequence[Finding], category: Category | None = None) -> list[str]:
    return [ISSUES[f.issue].praise for f in good if category in (None, CATEGORY_OF[f.issue])]


def verdict(findings: Sequence[Finding], good: Sequence[Finding]) -> str:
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
    return f"{_sentence(_praises(good))} {work}".lstrip()


def areas(
    heard: Performance,
    findings: Sequence[Finding],
    good: Sequence[Finding],
    ratings: Mapping[Category, float],
) -> dict[Category, Area]:
    return {
        each: Area(
            rating=round(ratings[each], 1) if each in ratings else None,
            text=_area(heard, each, findings, good, by_cues=each in standings(heard)),
        )
        for each in Category
    }


def _area(
    heard: Performance,
    category: Category,
    findings: Sequence[Finding],
    good: Sequence[Finding],
    *,
    by_cues: bool,
) -> str:
    own = [each for each in findings if CATEGORY_OF[each.issue] == category]
    if habits := _habits(own):
        return _sentence(habits)
    if time := _first_moment(own):
        one = sum(len(each.regions) for each in own if each.moments) == 1
        why = f" {_RATED_BY[category]}" if by_cues else ""
        lead = "One moment needs attention, at" if one else "A few moments need attention, as at"
        return f"{lead} {time}.{why}"
    praise = _sentence(_praises(good, category))
    if by_cues:
        return f"{praise or _NO_FAULT} {_RATED_BY[category]}"
    if category == Category.RHYTHM:
        if any(each.detector.variant == "beat" for each in own):
            return "You keep with the music's beat. For a rating, add the melody."
        if heard.backing:
            return "Your timing could not be told from the music. Add the melody to have it judged."
    elif own and category != Category.PITCH:
        return (praise or _NO_FAULT).removesuffix(".") + _NOT_RATED
    issues = (issue for name, issue in ISSUES.items() if CATEGORY_OF[name] == category)
    hazards = frozenset().union(*(d.hazards for issue in issues for d in issue.detectors))
    spoilt = (
        len(heard.without(hazards).phrases) < len(heard.phrases) and category != Category.RHYTHM
    )
    return "The recording kept this from being judged." if spoilt else _NOT_JUDGED[category]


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
