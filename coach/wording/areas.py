"""Each area in a line: what its rating rests on, or why it has none."""

from collections.abc import Mapping, Sequence

from coach.issues import CATEGORY_OF, ISSUES
from coach.issues.cues import STANDS_OUT, standings
from coach.issues.definition import MINOR, Event
from coach.issues.finding import Finding
from coach.issues.measures import SAG, sags
from coach.issues.pitch import is_handful
from coach.listening.check import Hazard
from coach.reference.performance import Performance
from coach.schema import N_SLOTS, Area
from coach.taxonomy import Category
from coach.wording.cards import fill
from coach.wording.verdict import CLAUSES, as_sentence, habits_of, moments_of, praise_of

_SPOILT = "The recording kept this from being judged."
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
    Category.PHONATION: "Too little singing with words was heard to rate the ring of your tone.",
    Category.TECHNIQUE: "Too few long notes were heard to show a vibrato.",
    Category.EXPRESSION: "Only a listener can say how expressive you are.",
}
# What a rating rests on, for a singer under, near and over most amateurs.
_STANDINGS = {
    Category.PITCH: (
        "Overall, your pitch is less exact than most amateurs'.",
        "Overall, your pitch is about as exact as most amateurs'.",
        "Overall, your pitch is more exact than most amateurs'.",
    ),
    Category.RHYTHM: (
        "Differences from the melody's rhythm, small ones too, add up to a low rating.",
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
_PITCH_LEVELS = (2.8, 3.5)  # heuristic: the least ratings that may be called fair, and good
_SAID_BY_STANDING = ("off_centre_notes", "uneven_pulse", "sagging_phrase_ends")


def _has_notes(heard: Performance) -> bool:
    return Category.PITCH in standings(heard)


def _last_notes(ends: Sequence[Event]) -> str:
    sinking = [each for each in ends if SAG.size(each.value) >= MINOR]
    doubted = any(each.doubtful for each in sinking)
    one, several = ("may sink",) * 2 if doubted else ("sinks", "sink")
    if len(ends) == 1:
        does = f"{one} in pitch" if sinking else "holds a level pitch"
        return f"The one held last note that could be measured {does}. With one, a rating is rough."
    count, verbs = len(ends) - len(sinking), "|hold a level pitch"
    if len(sinking) >= count:
        count, verbs = len(sinking), f"{one}|{several}"
    return fill(f"{{some:checked last notes|{verbs}}}.", {"some": (count, len(ends))})


def _standing(
    heard: Performance, category: Category, spreads: float, rating: float, own: Sequence[Finding]
) -> str:
    """Nobody is compared with other singers on a note or two."""
    level = (spreads > -STANDS_OUT) + (spreads > STANDS_OUT)
    if category == Category.PITCH:  # its moments may have lowered the rating
        level = min(level, sum(rating >= least for least in _PITCH_LEVELS))
    if not level and any(each.issue == "uneven_vibrato" and each.is_fault for each in own):
        return ""  # that is no lack of vibrato
    if category == Category.PITCH and is_handful(heard):
        seems = ("loose", "fairly exact", "exact")[level]
        return f"Your pitch seems {seems}, but few notes could be measured, so this is rough."
    if category == Category.BREATH:
        return _last_notes(sags(heard.without()))
    return _STANDINGS[category][level]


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
        return _unrated(heard, category, own, praise_of(praised))
    standing, said = standings(heard).get(category), [as_sentence(habits_of(own))]
    if not said[0]:
        if standing is not None:
            said.append(_standing(heard, category, standing, rating, own))
            praised = [each for each in praised if each.issue not in _SAID_BY_STANDING]
        said.append(praise_of(praised))
        for lead, some in (
            ("To work on", findings[:N_SLOTS]),
            ("Less pressing", findings[N_SLOTS:]),
        ):
            moments = " and ".join(moments_of([each for each in some if each in own])[:CLAUSES])
            said.append(moments and f"{lead}: {moments}.")
    elif category == Category.RHYTHM and standing is not None and standing <= -STANDS_OUT:
        # No habit explains so low a rating.
        said.insert(0, _standing(heard, category, standing, rating, own))
    if category == Category.RHYTHM and standing is None:
        if not any(each.is_fault and each.detector.variant == "beat" for each in own):
            said.append("The rating is for that alone.")
        said.append(_timing(heard, own, rated=True))
    if category == Category.PITCH and not (heard.song.melody or heard.harmony):
        said.append("Add the melody for a surer rating, and to have wrong notes found.")
    return " ".join(filter(None, said))


def _timing(heard: Performance, own: Sequence[Finding], *, rated: bool) -> str:
    """With no mark from a melody to rate it by."""
    if beats := [each for each in own if each.detector.variant == "beat"]:
        on = "On the whole you are neither ahead of the music's beat nor behind it."
        more = "" if rated or heard.match else " For a rating, add the melody."
        return "" if any(each.is_fault for each in beats) else on + more
    if not heard.without().phrases:
        return _SPOILT
    if heard.match:
        return "The accompaniment blurs where notes start, so only plain slips in timing show."
    if heard.song.melody:
        return "Your timing could not be judged, since the melody was not recognised."
    if not _has_notes(heard):
        return "Too few notes were heard to judge your timing, even with a melody."
    if heard.backing:
        return "Your timing against this music could not be measured. For that, add the melody."
    if Hazard.BACKING in heard.hazards:
        return "To have your timing rated, play the music through headphones and add the melody."
    return "Add the melody to have your timing rated, or the music to see if you keep to its beat."


def _unrated(heard: Performance, category: Category, own: Sequence[Finding], praise: str) -> str:
    if category == Category.RHYTHM:
        return f"{praise} {_timing(heard, own, rated=False)}".strip()
    if checked := [each for each in own if each.detector.fault]:
        enough = (each for each in checked if each.places > 1 or each.scale.whole_take)
        clean = (ISSUES[each.issue].subject for each in enough if each.kind == "stretch")
        subjects = " or ".join(sorted(filter(None, clean))) * _has_notes(heard)
        found = praise or (subjects and f"No fault showed in your {subjects}.")
        return f"{_NO_RATING[category]} {found}".strip()
    issues = (issue for name, issue in ISSUES.items() if CATEGORY_OF[name] == category)
    hazards = frozenset().union(*(d.hazards for issue in issues for d in issue.detectors))
    spoilt = len(heard.without(hazards).phrases) < len(heard.phrases)
    return _SPOILT if spoilt else _NOT_JUDGED[category]
