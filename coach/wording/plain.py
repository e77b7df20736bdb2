"""A finding for a beginner: what, how much and where, with no measurement in it."""

from collections.abc import Sequence
from typing import NamedTuple

from coach.issues.definition import MAJOR
from coach.issues.finding import Finding
from coach.reference.performance import Performance
from coach.schema import Phrase
from coach.wording.cards import fields_of, fill, weighed
from coach.wording.lines import places

# Heuristic: under each size (see `Scale`), the words before "too low", and those after "sinks".
_DEGREES = (
    (1.0, "slightly", "slightly"),
    (1.6, "a little", "a little"),
    (2.5, "clearly", "noticeably"),
    (float("inf"), "far", "a lot"),
)
_MOST, _MANY = 0.6, 0.3  # heuristic: of the places measured
_FEW = 4  # heuristic


class _Plain(NamedTuple):
    several: str  # said first, if several places pass the limit
    worst: str
    fine: str


_NOT_EVERY = "Not every note is the one in the tune."
_MANY_WRONG = "Many notes are not the ones in the tune."
_NEXT_NOTE = " Ignore this if the tune has an unusual note there."
_STEADY_TEMPO = "Your speed holds well. It changes most {around}."
_MEANT_TEMPO = " Ignore this if the song changes speed there."
_WITH_BEAT = "You keep with the music's beat. Listen {from}."
_BY_DETECTOR = {
    "flat_notes": _Plain(
        "{some} held notes are too low.",
        "{On}, a note is {much} too low.{next_note}",
        "No held note is clearly too low. The nearest to it is {on}.",
    ),
    "sharp_notes": _Plain(
        "{some} held notes are too high.",
        "{On}, a note is {much} too high.{next_note}",
        "No held note is clearly too high. The nearest to it is {on}.",
    ),
    "off_centre_notes": _Plain(
        "",
        "{Around}, your held notes are {much} out of tune. Add the melody to see which are too "
        "high and which too low.",
        "Your notes are well in tune. They are least exact {around}.",
    ),
    "off_centre_notes/notes": _Plain(
        "{some} held notes are out of tune.",
        "{On}, a note is {much} too {high_or_low}.{next_note}",
        "Your notes are well in tune. The least exact is {on}.",
    ),
    "key_drift": _Plain(
        "",
        "The whole tune slides as you go: {from}, you are {much} {way} than you were earlier.",
        "You mostly stay where you began. {From}, you sing slightly {way}.",
    ),
    "missed_leaps": _Plain(
        "{some} big jumps miss their note.",
        "{On}, your jump to the note is {much} too {way}.",
        "Your big jumps mostly land well. The least exact is {on}.",
    ),
    "off_the_music": _Plain(
        "",
        "You are {much} {way} the notes that fit the music. Listen with the music {from}."
        "{either_way}",
        "Your notes fit the music. Listen with it {from}.",
    ),
    "unsteady_pitch": _Plain(
        "{some} long notes wobble.",
        "{On}, a long note wanders up and down {by}.",
        "Your long notes are mostly steady. The one that moves most is {on}.",
    ),
    "wrong_notes": _Plain(
        "",
        "{not_the_tune} {On}, the tune has {note}, and you miss it.",
        "Every note of the tune is there.",
    ),
    "choppy_line": _Plain(
        "",
        "{Around}, there are little silences between the notes. Join them up, unless you mean it.",
        "Your notes mostly join up. They are most separate {around}.",
    ),
    "dragging": _Plain("", "{Around}, you slow down {by}." + _MEANT_TEMPO, _STEADY_TEMPO),
    "rushing": _Plain("", "{Around}, you speed up {by}." + _MEANT_TEMPO, _STEADY_TEMPO),
    "dragging/beat": _Plain(
        "",
        "You are {much} behind the music's beat. Listen with it {from}.{beat}{headphones}",
        _WITH_BEAT,
    ),
    "rushing/beat": _Plain(
        "",
        "You are {much} ahead of the music's beat. Listen with it {from}.{beat}{headphones}",
        _WITH_BEAT,
    ),
    "uneven_pulse": _Plain(
        "{some} notes come early or late.",
        "{On}, you come in {much} too {way}.",
        "You mostly keep to the tune's rhythm. You are furthest from it {on}.",
    ),
    "unclear_words": _Plain(
        "",
        "Some words are hard to make out, most of all {around}: {lost:quoted}. A computer judged "
        "this, so ask a person too.",
        "Your words mostly come across. A computer missed most {around}.",
    ),
    "weak_consonants": _Plain(
        "",
        "{Around}, sounds such as “s” and “t” are faint. Singing on “la”, or a covered "
        "microphone, sounds the same.",
        "Sounds such as “s” and “t” mostly come through. They are softest {around}.",
    ),
    "broken_phrases": _Plain(
        "{some} words seem to be split by a pause.",
        "{On}, you seem to pause in the middle of a word. A repeated word sounds the same.",
        "Your words are mostly in one piece. The longest gap is {on}.",
    ),
    "fading_phrase_ends": _Plain(
        "{some} endings fade too soon.",
        "{On}, your voice dies away before the end. Keep it going, unless you mean it.",
        "You mostly keep your voice going to the end. It fades most {on}.",
    ),
    "noisy_breaths": _Plain(
        "{some} breaths are noisy.",
        "{In}, you can be heard breathing in. A close microphone brings breaths out.",
        "Noisy breaths are not a habit of yours. Listen to your breath {in}.",
    ),
    "sagging_phrase_ends": _Plain(
        "{some} long last notes sink.",
        "{On}, the last note before you breathe sinks {by}.",
        "Your last notes mostly stay up. The one that dips most is {on}.",
    ),
    "breathy_tone": _Plain(
        "",
        "{Around}, your voice is breathy: you can hear air escaping round the notes.",
        "Your voice is mostly clear. It has most air in it {around}.",
    ),
    "dull_tone": _Plain(
        "",
        "Your voice sounds muffled, most of all {around}. A covered or distant microphone can "
        "sound the same.",
        "Your voice is bright enough. It is darkest {around}.",
    ),
    "hard_onsets": _Plain(
        "{some} phrases start with a bump.",
        "{On}, your voice starts very suddenly. That is natural on a “b” or “d”, but sounds hard "
        "on an “ah”.",
        "You mostly start gently. The most sudden start is {on}.",
    ),
    "register_break": _Plain(
        "",
        "{On}, your voice seems to crack: it flips up and straight back. A yodel sounds the same.",
        "{On}, there is a small catch in your voice.",
    ),
    "scooping": _Plain(
        "{some} notes start too low.",
        "{On}, you start under the note and slide up to it.",
        "You mostly start right on the note. The longest slide up is {on}.",
    ),
    "uneven_vibrato": _Plain(
        "",
        "{On}, your vibrato speeds up and slows down.",
        "Your vibrato is mostly even. It varies most {on}.",
    ),
    "abrupt_endings": _Plain(
        "{some} long notes stop abruptly.",
        "{On}, a note is cut off instead of being let go gently.",
        "You mostly end notes gently. The most sudden ending is {on}.",
    ),
    "abrupt_endings/tune": _Plain(
        "{some} notes are cut short.",
        "{On}, you stop the note before the tune does.",
        "You mostly hold notes for their full length. The one you shorten most is {on}.",
    ),
    "flat_dynamics": _Plain(
        "",
        "You sing everything at much the same volume. Listen {from}. A phone that evens out the "
        "volume can do this too.",
        "You use loud and soft. There is room for more {in}.",
    ),
    "no_phrase_shape": _Plain(
        "{some} long phrases have no high point.",
        "{In}, the volume stays level instead of growing and easing off.",
        "A clearer high point would give more direction to your singing {in}.",
    ),
}


def _some(count: int, total: int) -> str:
    if count == 2:
        return "Two"
    if count > _MOST * total:
        return "Your" if count == total else "Most"
    return "A few" if count <= _FEW else "Many" if count > _MANY * total else "Some"


def plain_sentence(finding: Finding, heard: Performance, lines: Sequence[Phrase]) -> str | None:
    """None for an issue that has no plain words, whose measured sentence then stands alone."""
    detector = finding.detector
    words = _BY_DETECTOR.get(f"{finding.issue}/{detector.variant}", _BY_DETECTOR.get(finding.issue))
    if not words:
        return None
    size, count = finding.scale.size(finding.events[0].value), finding.moments or finding.past_limit
    if finding.severity == "major":  # a card that is marked big never says "a little"
        size = max(size, MAJOR)
    much, by = next(pair for limit, *pair in _DEGREES if size < limit)
    fields = fields_of(finding, heard) | places(heard, lines, finding.regions[0])
    fields |= {
        "some": _some(count, len(finding.events)),
        "much": much,
        "by": by,
        "high_or_low": "high" if fields.get("way") == "sharp" else "low",
        "not_the_tune": _MANY_WRONG if finding.events[0].value > 100 * _MANY else _NOT_EVERY,
        "next_note": _NEXT_NOTE if fields.get("nearly_next") else "",
        "beat": " Its beats are alike, so it may be the other way." if fields.get("rival") else "",
    }
    if not finding.past_limit or (detector.rare and not finding.is_fault):
        return fill(words.fine, fields)
    said = (words.several * (count > 1), words.worst, weighed(finding))
    return fill(" ".join(filter(None, said)), fields)
