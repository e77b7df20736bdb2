"""Singing in another key or tuning than the backing's."""

import numpy as np

from coach.arrays import HOP_S
from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Scale
from coach.listening.backing.music import CLASSES, STEPS
from coach.listening.backing.singing import Sung
from coach.reference.performance import Performance

# The heuristics were set on the tuning singers, with the music true and moved. Shifts are in STEPS.
_SHIFTS = np.arange(-40, 41)  # a tune a fourth or a fifth away fits the chords nearly as well
_SHIFT_COST = 0.015  # heuristic: for each step, so that of two that fit the nearer is named
_ON_THE_MUSIC = 3  # heuristic: amateurs who are with the music sit within this of it
_RIVAL = 4  # heuristic: nearer than this, two shifts are one peak
_SURE_GAIN = 1.0  # heuristic: in standard deviations of the fit over all shifts
_CLOSE_FIT = 0.4  # heuristic: in the same unit
_MIN_FIT = 0.3  # heuristic: under this no key fits
_MIN_SUNG_S = 5.0  # heuristic: a few notes fit many keys
_EXAMPLES = 6  # heuristic: so many of the longest phrases are tried as the one to hear
_LIMIT_CENTS = 50.0  # further off, another note is nearer


def _measure(heard: Performance) -> Measure | None:
    """Cents by which all the sung notes must move to fit the music's notes best. Heuristic."""
    if not (music := heard.backing and heard.backing.music):
        return None
    notes = [note for note in heard.notes if music.plays_at(note.first)]
    if HOP_S * sum(note.stop - note.first for note in notes) < _MIN_SUNG_S:
        return None
    every = Sung.of(heard.frames, notes).fit_by_key(music)
    fit = every[_SHIFTS % CLASSES]
    if fit.max() < _MIN_FIT:
        return None
    fit /= every.std()
    best = int((fit - _SHIFT_COST * np.abs(_SHIFTS)).argmax())
    shift = int(_SHIFTS[best])
    if 100 * abs(shift) / STEPS >= _LIMIT_CENTS:
        on = np.abs(_SHIFTS) <= min(_ON_THE_MUSIC, abs(shift) - _RIVAL)
        if fit[best] - fit[on].max() < _SURE_GAIN:
            return None

    def gain(index: int) -> float:
        own = Sung.of(heard.frames, list(longest[index].notes)).fit_by_key(music)
        return float(own[shift] - own[0] * (abs(shift) > _ON_THE_MUSIC))

    longest = sorted(heard.phrases, key=lambda phrase: -phrase.duration_s)[:_EXAMPLES]
    phrase = longest[max(range(len(longest)), key=gain)]
    note, cents = max(phrase.notes, key=lambda each: each.duration_s), 100 * abs(shift) / STEPS
    facts = {
        "distance": f"{cents / 100:.1f} semitones" if cents > 100 else f"{cents:.0f} cents",
        "way": "above" if shift > 0 else "below",
        "either_way": fit[_SHIFTS * shift <= 0].max() > fit[best] - _CLOSE_FIT,
        "back": "down" if shift > 0 else "up",
    }
    event = Event(cents, phrase.first, phrase.stop, note.midi - shift / STEPS, facts)
    return Measure([event], throughout=True)


_DETECTOR = Detector(
    _measure,
    Scale("distance from the music's key", "cents", 0, _LIMIT_CENTS, 90, 0.85, whole_take=True),
    fault="You are not in the music's key: your notes sit about {distance} {way} where they would "
    "fit its chords best. Hear it with the music from {time}.{either_way}",
    fine="You are in the music's key, and sit about {distance} {way} its tuning overall.",
    clauses={"either_way": " A key the other way fits nearly as well, so let your ear decide."},
)
ISSUE = Issue(
    "Off the music",
    "Tuning to the music",
    [_DETECTOR],
    Drill(
        do="Play the backing from just before {time}, and only listen. Play it again, humming, and "
        "slide your hum {back} until it blends with the chords. Then sing the phrase from there. "
        "If that is too high or too low for you, change the backing's key instead.",
        dose="Three times, with the music louder than your voice.",
        check="your first long note blends with the music without a slide.",
        tones=("note",),
    ),
    spoils=True,
    silences=("key_drift", "off_centre_notes", "missed_leaps", "wrong_notes"),
    gist="you sing away from the music's key",
    praise="you are in the music's key",
)
