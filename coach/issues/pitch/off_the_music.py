"""Singing in another key or tuning than the backing's."""

from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Said, Scale
from coach.reference.melody import fold
from coach.reference.performance import Performance

_LIMIT_CENTS = 55.0  # further off, another note is nearer


def _measure(heard: Performance) -> Measure | None:
    """Cents by which all the sung notes must move to fit the music's notes best. Heuristic."""
    if not (harmony := heard.harmony):
        return None
    if heard.match and heard.match.melody.lifted and heard.backing:
        # The song's own singer may bend or rap far from the band's notes, and she may follow.
        away = fold(heard.match.key_semitones - heard.backing.semitones)
        if 100 * abs(away) < _LIMIT_CENTS < 100 * abs(harmony.shift_semitones):
            return None
    misfits = dict(zip(heard.notes, harmony.misfits, strict=True))
    phrase = max(heard.phrases, key=lambda each: sum(misfits[note] for note in each.notes))
    note, shift = max(phrase.notes, key=lambda each: each.duration_s), harmony.shift_semitones
    facts = {
        "distance": f"{abs(shift):.1f} semitones"
        if abs(shift) > 1
        else f"{100 * abs(shift):.0f} cents",
        "way": "above" if shift > 0 else "below",
        "how_far": harmony.shift_is_sure,
        "which_way": harmony.shift_is_sure,
        "unclear": not harmony.shift_is_sure,
    }
    event = Event(100 * abs(shift), phrase.first, phrase.stop, note.midi - shift, facts)
    return Measure([event], throughout=True)


_DETECTOR = Detector(
    _measure,
    Scale(
        "distance from the music's key", "cents", 0, _LIMIT_CENTS, 90, whole_take=True, fixed=True
    ),
    Said(
        "You seem out of tune with the music.{how_far}{unclear} Listen to yourself against it "
        "from {time}.",
        "You seem out of tune with the music.{which_way} Listen to yourself against it {in}.",
    ),
    clauses={
        "how_far": " Your notes sit about {distance} {way} where they would fit it best.",
        "which_way": " You are {way} the notes that fit it.",
        "unclear": " You may be in another key, though it is unclear which.",
    },
)
ISSUE = Issue(
    "Off the music",
    "Tuning to the music",
    [_DETECTOR],
    Drill(
        do="Listen to someone sing the phrase at {time} in the backing's key. Play it again, "
        "humming, and slide your hum until it matches theirs. Then sing it with the backing. "
        "If that is too high or too low for you, change the backing's key instead.",
        dose="Three times, with the music louder than your voice.",
        check="your first long note blends with the music without a slide.",
        tones=("note",),
    ),
    spoils=True,
    silences=("key_drift", "off_centre_notes", "flat_notes", "sharp_notes"),
    gist="you seem out of tune with the music",
)
