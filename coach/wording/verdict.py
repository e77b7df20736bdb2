"""The whole take in a sentence or two, and each area in a line."""

from collections.abc import Iterable, Mapping, Sequence

from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.choice import MATCH_A_NOTE
from coach.issues.cues import STANDS_OUT, standings
from coach.issues.definition import MINOR, Event
from coach.issues.finding import Finding
from coach.issues.measures import SAG, sags
from coach.issues.pitch import meant_quarter_tones, notes_out_of_tune
from coach.notation import clock
from coach.reference.performance import Performance, is_hidden
from coach.schema import N_SLOTS, Area
from coach.taxonomy import Category
from coach.wording.cards import fill, softened
from coach.wording.patterns import PATTERNS
from coach.wording.plain import FEW, how_many

_CLAUSES = 2  # more are not read
_LOST = "the notes do not settle on a tune yet"
_HIDDEN = (
    "Little of your singing could be made out, so the score is rough, and a note that is named "
    "may not be yours."
)
_NOT_JUDGED = {
    Category.PITCH: "Too few held notes were heard to judge your tuning.",
    Category.DICTION: "Too few sounds such as “s” and “t” were heard to judge your words.",
    Category.BREATH: "No long phrases or breaths were heard to judge.",
    Category.PHONATION: "Too little held sound was heard to judge its tone.",
    Category.TECHNIQUE: "No held notes were heard to judge.",
    Category.EXPRESSION: "Too little singing was heard to judge loud and soft.",
}
# Why an area has no rating, though something in it could be checked.
_NO_RATING = _NOT_JUDGED | {
    Category.DICTION: "Only a listener can say how clear your words are.",
    Category.BREATH: "A rating needs a whole phrase that ends on a long, steady note.",
    Category.PHONATION: "Too little singing with words was heard to rate your tone.",
    Category.TECHNIQUE: "Too few long notes were heard to show a vibrato.",
    Category.EXPRESSION: "Only a listener can say how expressive you are.",
}
# What a rating rests on, for a singer under, near and over that mean.
_STANDINGS = {
    Category.PITCH: (
        "Overall, your pitch is less exact than most amateurs'.",
        "Overall, your pitch is about as exact as most amateurs'.",
        "Overall, your pitch is more exact than most amateurs'.",
    ),
    Category.RHYTHM: (
        "Many notes are longer or shorter than in the melody, so the rhythm is loose.",
        "Overall, you follow the melody's rhythm fairly well.",
        "Overall, you follow the melody's rhythm closely.",
    ),
    Category.PHONATION: (
        "Your voice has less ring than most amateurs', at least on this microphone.",
        "Your voice has about as much ring as most amateurs'.",
        "Your voice has a good ring to it.",
    ),
    Category.TECHNIQUE: (
        "Few of your long notes have a regular vibrato, if any. That is no fault, but listeners "
        "tend to prefer some, so it lowers this rating.",
        "You use little vibrato, which is no fault.",
        "You use more vibrato than most amateurs.",
    ),
}
_PRAISED = 3.5  # heuristic: of a rating
_HANDFUL = 10  # heuristic: fewer held notes do not place a singer among others
_SAID_BY_STANDING = ("off_centre_notes", "uneven_pulse", "sagging_phrase_ends")


def _sentence(clauses: Sequence[str]) -> str:
    text = ", and ".join(clauses[:_CLAUSES])
    return f"{text[0].upper()}{text[1:]}." if text else ""


def _habits(findings: Sequence[Finding]) -> list[str]:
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


def _is_handful(heard: Performance) -> bool:
    return not heard.match and notes_out_of_tune(heard)[1] < _HANDFUL


def _last_notes(ends: Sequence[Event]) -> str:
    sinking = [each for each in ends if SAG.size(each.value) >= MINOR]
    doubted = any(each.doubtful for each in sinking)
    one, several = ("may sink",) * 2 if doubted else ("sinks", "sink")
    if len(ends) == 1:
        does = one if sinking else "holds its pitch"
        return f"Only one held last note could be measured, so this rating is rough. It {does}."
    count, verbs = (len(sinking), f"{one}|{several}") if sinking else (len(ends), "|stay up")
    return fill(f"{{some:held last notes|{verbs}}}.", {"some": (count, len(ends))})


def _standing(heard: Performance, category: Category, spreads: float) -> str:
    """Nobody is compared with other singers on a note or two."""
    level = (spreads > -STANDS_OUT) + (spreads > STANDS_OUT)
    if category == Category.PITCH and _is_handful(heard):
        seems = ("loose", "fairly exact", "exact")[level]
        return f"Your pitch seems {seems}, but few notes were held, so this rating is rough."
    if category == Category.BREATH:
        return _last_notes(sags(heard.without()))
    return _STANDINGS[category][level]


def _moments(findings: Sequence[Finding]) -> list[str]:
    return [
        f"the {'possibly ' * each.events[0].doubtful}{ISSUES[each.issue].moment} at "
        f"{clock(each.regions[0].start_s)}"
        for each in findings
        if each.moments
    ]


def _praise(good: Iterable[Finding]) -> str:
    return _sentence([ISSUES[each.issue].praise for each in good])


def verdict(
    heard: Performance, findings: Sequence[Finding], good: Sequence[Finding], *, scored: bool
) -> str:
    habits = _habits(findings)
    loose = standings(heard).get(Category.PITCH, 0) <= -STANDS_OUT
    of_pitch = [f for f in findings if f.is_fault and CATEGORY_OF[f.issue] == Category.PITCH]
    if loose and of_pitch and not _habits(of_pitch):
        habits.insert(0, "your pitch seems loose")
    if not findings:
        return "Nothing in this take could be judged."
    if _LOST in habits:
        return (
            "The notes do not settle on a tune yet, which is where many singers begin, and it can "
            "be learnt. Start by matching a single note; the other points can wait."
        )
    places = sum(each.past_limit for each in findings if each.moments)
    if any(each.issue == "off_the_music" and each.is_fault for each in findings):
        work = "You seem out of tune with the music. Find its key first; the rest can wait."
    elif habits:
        work = f"What to work on: {', and '.join(habits[:_CLAUSES])}."
    elif places == 1:
        work = f"One place to work on: {_moments(findings)[0]}."
    elif moments := _moments(findings):
        several = "only a few" if places <= FEW else "several"
        work = f"There are {several} places to work on: start with {moments[0]}."
    elif loose:
        work = "No one place is clearly at fault, but your pitch seems loose."
    else:
        work = "These checks found no clear fault, though a teacher may hear more." * scored
    lead = _praise(good) if scored else "Too few held notes were heard to give a score."
    if scored and is_hidden(heard):
        lead = f"{_HIDDEN} {lead}"
    return " ".join(f"{lead} {work}".split())


def areas(
    heard: Performance,
    findings: Sequence[Finding],
    good: Sequence[Finding],
    ratings: Mapping[Category, float],
) -> dict[Category, Area]:
    return {
        each: Area(
            rating=round(ratings[each], 1) if each in ratings else None,
            text=_area(heard, each, findings, good, ratings.get(each)),
        )
        for each in Category
    }


def _area(
    heard: Performance,
    category: Category,
    findings: Sequence[Finding],
    good: Sequence[Finding],
    rating: float | None,
) -> str:
    own = [each for each in findings if CATEGORY_OF[each.issue] == category]
    praised = [each for each in good if each in own]
    if rating is None:
        return _unrated(heard, category, own, _praise(praised))
    standing, said = standings(heard).get(category), [_sentence(_habits(own))]
    if not said[0]:
        if standing is not None:
            # Moments may have taken the rating too low for praise.
            spreads = standing if rating >= _PRAISED else min(standing, 0)
            said += [_standing(heard, category, spreads)]
            praised = [each for each in praised if each.issue not in _SAID_BY_STANDING]
        said.append(_praise(praised))
        for lead, some in (
            ("To work on", findings[:N_SLOTS]),
            ("Less pressing", findings[N_SLOTS:]),
        ):
            moments = " and ".join(_moments([each for each in some if each in own])[:_CLAUSES])
            said.append(moments and f"{lead}: {moments}.")
    elif category == Category.RHYTHM and standing is not None and standing <= -STANDS_OUT:
        said.insert(0, _standing(heard, category, standing))  # no habit explains so low a rating
    if category == Category.RHYTHM and standing is None:
        if not any(each.is_fault and each.detector.variant == "beat" for each in own):
            said.append("The rating is for that alone.")
        said.append(_timing(heard, own, rated=True))
    if category == Category.PITCH and not (heard.song.melody or heard.harmony):
        said.append("Add the melody to have wrong notes found too.")
    return " ".join(filter(None, said))


def _timing(heard: Performance, own: Sequence[Finding], *, rated: bool) -> str:
    """With no mark from a melody to rate it by."""
    if beats := [each for each in own if each.detector.variant == "beat"]:
        on = "On the whole you are neither ahead of the music's beat nor behind it."
        more = "" if rated or heard.match else " For a rating, add the melody."
        return "" if any(each.is_fault for each in beats) else on + more
    if heard.match:
        return "The accompaniment blurs where notes start, so only plain slips in timing show."
    if heard.song.melody:
        return "Your timing could not be judged, since the melody was not recognised."
    if heard.backing:
        return "Your timing against this music could not be measured. For that, add the melody."
    return "Add the melody or the music to have your timing judged."


def _unrated(heard: Performance, category: Category, own: Sequence[Finding], praise: str) -> str:
    if category == Category.RHYTHM:
        return f"{praise} {_timing(heard, own, rated=False)}".strip()
    if checked := [each for each in own if each.detector.fault]:
        enough = (each for each in checked if each.places > 1 or each.scale.whole_take)
        clean = (ISSUES[each.issue].subject for each in enough if each.kind == "stretch")
        subjects = " or ".join(sorted(filter(None, clean)))
        found = praise or (subjects and f"No fault showed in your {subjects}.")
        return f"{_NO_RATING[category]} {found}".strip()
    issues = (issue for name, issue in ISSUES.items() if CATEGORY_OF[name] == category)
    hazards = frozenset().union(*(d.hazards for issue in issues for d in issue.detectors))
    spoilt = len(heard.without(hazards).phrases) < len(heard.phrases)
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
