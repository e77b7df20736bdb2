"""The few measures that listeners' ratings follow, and where they place a singer in each area.

More is better in every cue. One that could not be measured is None.
"""

import math
from collections.abc import Collection
from weakref import WeakKeyDictionary

import numpy as np

from coach.arrays import HOP_S
from coach.issues import fitted
from coach.issues.definition import LEVEL_HAZARDS
from coach.issues.fitted import Following, habit_of
from coach.issues.measures import FITTING_HZ, SAG, ring_db, sags
from coach.listening.check import Hazard
from coach.reference.performance import Performance
from coach.taxonomy import Category

AREA_OF = {
    "own_key": Category.PITCH,
    "agreement": Category.PITCH,
    "steadiness": Category.PITCH,
    "music_key": Category.PITCH,
    "chords": Category.PITCH,
    "melody_pitch": Category.PITCH,
    "melody_rhythm": Category.RHYTHM,
    "last_notes": Category.BREATH,
    "ring": Category.PHONATION,
    "vibrato": Category.TECHNIQUE,
}
CRAFTS = (Category.PITCH, Category.RHYTHM)  # the other areas are partly a matter of taste
STANDS_OUT = 0.5  # heuristic: in spreads from the mean of the rated amateurs
_ISSUE_OF = {"last_notes": "sagging_phrase_ends", "ring": "dull_tone"}
_MIN_NOTES = 5  # heuristic: fewer are in or out of tune by luck
_REACH_S = 30.0  # heuristic: how far a listener carries the tuning
_AGREEMENT_FLOOR = 0.015  # heuristic: chance gives this far under zero
_STILL_CENTS = 0.5  # heuristic: in a frame; less is the tracker's jitter
_USUAL_VIBRATO_SHARE = 0.2  # of the tuning singers
_PRIOR_S = 3.0  # heuristic: of long notes, at that share, as a short take proves little
_LONG_NOTE_S = 0.5  # heuristic: has room for a vibrato
_MIN_EXTENT_CENTS = 15.0  # heuristic: narrower is no vibrato
_MAX_SPREADS = 3.0  # heuristic: so that no one cue decides all

_measured: WeakKeyDictionary[Performance, dict[str, float]] = WeakKeyDictionary()


def following(heard: Performance) -> Following:
    return "melody" if heard.match else "music" if heard.harmony else "nothing"


def cues_of(heard: Performance) -> dict[str, float]:
    """Those that this take lets us measure."""
    if heard not in _measured:
        solo, harmony, grade = heard.without(), heard.harmony, heard.match and heard.grade
        enough = len(solo.notes) >= _MIN_NOTES and heard.alone.tuning
        sizes = [SAG.size(each.value) for each in sags(solo)]
        # Music that was not taken out hides where notes start.
        covered = Hazard.BACKING in heard.hazards and not heard.backing
        found = {
            "own_key": enough.fit if enough else None,
            "agreement": _agreement(solo) if enough else None,
            "steadiness": _steadiness(solo) if enough else None,
            "music_key": harmony.key_fit if harmony else None,
            "chords": harmony.chord_fit if harmony else None,
            "melody_pitch": grade.pitch if grade and solo.phrases else None,
            "melody_rhythm": grade.rhythm if grade and solo.phrases and not covered else None,
            "last_notes": -habit_of(sizes) if sizes else None,
            "ring": ring_db(heard.without(LEVEL_HAZARDS)),
            "vibrato": vibrato_share(solo) if enough else None,
        }
        _measured[heard] = {name: value for name, value in found.items() if value is not None}
    return _measured[heard]


def _agreement(heard: Performance) -> float:
    """How nearly the moments of two different notes lie whole semitones apart, in any scale."""
    notes = heard.notes
    turns = np.array(
        [np.nansum(np.exp(2j * np.pi * heard.centre[n.first : n.stop])) for n in notes]
    )
    lengths, times_s = np.array([(n.stop - n.first, n.first * HOP_S) for n in notes]).T
    together = pairs = 0.0
    for at, at_s in enumerate(times_s[:-1]):
        later = slice(at + 1, np.searchsorted(times_s, at_s + 3 * _REACH_S) + 1)
        near = np.exp(-0.5 * ((times_s[later] - at_s) / _REACH_S) ** 2)
        together += (turns[at] * (near @ turns[later]).conj()).real
        pairs += lengths[at] * (near @ lengths[later])
    return math.sqrt(max(together / (pairs + 1e-20) + _AGREEMENT_FLOOR, 0))


def _steadiness(heard: Performance) -> float:
    """How slowly the centre of the pitch usually moves."""
    cents = np.concatenate([100 * np.diff(heard.centre[n.first : n.stop]) for n in heard.notes])
    return -math.log(np.nanmedian(np.abs(cents)) + _STILL_CENTS)


def vibrato_share(heard: Performance) -> float | None:
    """Of the time spent on long notes. One alone shows nothing."""
    long_s = [note.duration_s for note in heard.notes if note.duration_s >= _LONG_NOTE_S]
    swinging_s = HOP_S * sum(
        float(each.turns[-1] - each.turns[0])
        for each in heard.vibratos
        if FITTING_HZ[0] <= each.rate_hz <= FITTING_HZ[1] and each.extent_cents >= _MIN_EXTENT_CENTS
    )
    share = (swinging_s + _PRIOR_S * _USUAL_VIBRATO_SHARE) / (sum(long_s) + _PRIOR_S)
    return min(share, 1) if len(long_s) > 1 else None


def in_spreads(value: float, usual: fitted.Spread) -> float:
    return _MAX_SPREADS * math.tanh((value - usual.mean) / usual.spread / _MAX_SPREADS)


def standings(
    heard: Performance, follows: Following | None = None, on_purpose: Collection[str] = ()
) -> dict[Category, float]:
    """In spreads over the mean of the rated singers, most of whom are amateurs."""
    known = fitted.fitted()
    weights, found = known.weights[follows or following(heard)], dict[Category, float]()
    for name, value in cues_of(heard).items():
        if weight := weights.cues.get(name):
            area, spreads = AREA_OF[name], in_spreads(value, known.cues[name])
            spreads = max(spreads, 0) if _ISSUE_OF.get(name) in on_purpose else spreads
            found[area] = found.get(area, 0) + weight * spreads / weights.areas[area]
    return found
