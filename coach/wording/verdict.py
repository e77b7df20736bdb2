"""The whole take in a sentence or two."""

from collections.abc import Iterable, Sequence

from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.choice import MATCH_A_NOTE
from coach.issues.cues import STANDS_OUT, standings
from coach.issues.finding import Finding
from coach.issues.pitch import is_handful, meant_quarter_tones
from coach.notation import clock
from coach.reference.performance import Performance, is_hidden
from coach.taxonomy import Category
from coach.wording.cards import softened
from coach.wording.patterns import PATTERNS
from coach.wording.plain import FEW, how_many

CLAUSES = 2  # more are not read
_LOST = "the notes do not settle on a tune yet"
_HIDDEN = (
    "Little of your singing could be made out, so the score is rough, and a note that is named "
    "may not be yours."
)


def as_sentence(clauses: Sequence[str]) -> str:
    text = ", and ".join(clauses[:CLAUSES])
    return f"{text[0].upper()}{text[1:]}." if text else ""


def habits_of(findings: Sequence[Finding]) -> list[str]:
    if any(each.drill is MATCH_A_NOTE for each in findings):
        return [_LOST]
    return [_gist(each) for each in findings if each.is_fault and not each.moments]


def _gist(finding: Finding) -> str:
    issue = ISSUES[finding.issue]
    gist = finding.detector.gist or issue.gist
    if finding.detector.several:
        if finding.share[0] == 1:
            return f"there is one {issue.moment}, at {clock(finding.regions[0].start_s)}"
        gist = gist.replace(
            "some ", f"{how_many(*finding.share, in_part=finding.in_part).lower()} "
        )
    gathers = f", above all {PATTERNS[finding.pattern.name].where}" if finding.pattern else ""
    return softened(finding, gist) + gathers


def moments_of(findings: Sequence[Finding]) -> list[str]:
    return [
        f"the {'possibly ' * each.events[0].doubtful}{ISSUES[each.issue].moment} at "
        f"{clock(each.regions[0].start_s)}"
        for each in findings
        if each.moments
    ]


def praise_of(good: Iterable[Finding]) -> str:
    return as_sentence([ISSUES[each.issue].praise for each in good])


def verdict(
    heard: Performance, findings: Sequence[Finding], good: Sequence[Finding], *, scored: bool
) -> str:
    habits = habits_of(findings)
    loose = standings(heard).get(Category.PITCH, 0) <= -STANDS_OUT
    of_pitch = [f for f in findings if f.is_fault and CATEGORY_OF[f.issue] == Category.PITCH]
    if loose and of_pitch and not habits_of(of_pitch):
        habits.insert(0, "your pitch seems loose")
    if not findings:
        return "Nothing in this take could be judged."
    if _LOST in habits:
        return (
            "The notes do not settle on a tune yet, which is where many singers begin, and that "
            "can be learnt. Start by matching a single note; the other points can wait."
        )
    places = sum(each.past_limit for each in findings if each.moments)
    if any(each.issue == "off_the_music" and each.is_fault for each in findings):
        work = "You seem out of tune with the music. Find its key first; the rest can wait."
    elif habits:
        faults = (each for each in findings if each.is_fault and not each.moments)
        style = not loose and all(ISSUES[each.issue].often_style for each in faults)
        work = (
            f"What to work on{', unless you mean it' * style}: {', and '.join(habits[:CLAUSES])}."
        )
    elif places == 1:
        work = f"One place to work on: {moments_of(findings)[0]}."
    elif moments := moments_of(findings):
        several = "a few" if places <= FEW else "several"
        work = f"There are {several} places to work on: start with {moments[0]}."
    elif loose:
        work = "No one place is clearly at fault."
    else:
        work = "These checks found no clear fault, though a teacher may hear more." * scored
    if loose and not of_pitch:
        work += " Your pitch seems loose" + (
            "." if heard.match else ": add the melody to see where."
        )
    lead = praise_of(good) if scored else "Too few held notes were heard to give a score."
    if scored and is_hidden(heard):
        lead = f"{_HIDDEN} {lead}"
    elif scored and is_handful(heard):
        work += " With few held notes to go by, the score is rough."
    elif scored and heard.match and heard.match.by_outline:
        work += " Your notes were hard to match to the melody, so the score is rough."
    return " ".join(f"{lead} {work}".split())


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
