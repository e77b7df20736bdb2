"""Whether a fault gathers in one kind of place, beyond what chance gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from coach.arrays import HOP_S, Mask
from coach.issues.definition import Event
from coach.listening.analysis import Analysis
from coach.schema import PatternName

_CHANCE = 0.05  # of naming any pattern where there is none
_MIN_FAULTS = 3  # heuristic: two are a coincidence
_MIN_SHARE = 0.4  # heuristic: of such places, for "you go flat there" to be fair
_EXTREME_PERCENT = 25  # heuristic: of the notes are the high, the low or the long ones
_FROM_MIDDLE_SEMITONES = 2.0  # heuristic: a nearer note is neither high nor low
_LONG_S = 0.6  # heuristic
_LEAP_SEMITONES = 3.5  # more than a minor third
_LATE_SHARE = 2 / 3  # heuristic
_SONG_S = 30.0  # heuristic: a shorter take has no late part


@dataclass(frozen=True)
class Pattern:
    name: PatternName
    inside: tuple[bool, ...]  # for each event
    faulty: int  # of the places inside
    faulty_elsewhere: int


def pattern_in(heard: Analysis, events: Sequence[Event], faulty: Mask) -> Pattern | None:
    return find_pattern(kinds_of(heard, events), faulty) if faulty.sum() >= _MIN_FAULTS else None


def kinds_of(heard: Analysis, events: Sequence[Event]) -> dict[PatternName, Mask]:
    """Which of these notes are of each kind."""
    notes = heard.notes
    firsts = np.array([note.first for note in notes])
    rows = np.maximum(np.searchsorted(firsts, [(e.first + e.stop) / 2 for e in events]) - 1, 0)
    sung, lengths_s = np.array([(note.midi, note.duration_s) for note in notes]).T
    opens = np.isin(firsts, [phrase.first for phrase in heard.phrases])
    # By the pitch that was meant, or a note would count as low for being flat.
    midi = np.round([heard.in_own_tuning(event.midi) for event in events])
    low, middle, high = np.percentile(midi, [_EXTREME_PERCENT, 50, 100 - _EXTREME_PERCENT])
    long_s = max(np.percentile(lengths_s[rows], 100 - _EXTREME_PERCENT), _LONG_S)
    since_s = HOP_S * (firsts - firsts[0])
    return {
        "high_notes": midi >= max(high, middle + _FROM_MIDDLE_SEMITONES),
        "low_notes": midi <= min(low, middle - _FROM_MIDDLE_SEMITONES),
        "long_notes": lengths_s[rows] >= long_s,
        "after_a_leap": (~opens & (np.abs(np.diff(sung, prepend=0)) >= _LEAP_SEMITONES))[rows],
        "phrase_ends": np.roll(opens, -1)[rows],
        "late_in_the_song": (since_s[rows] >= _LATE_SHARE * since_s[-1]) & (since_s[-1] >= _SONG_S),
    }


def find_pattern(kinds: dict[PatternName, Mask], faulty: Mask) -> Pattern | None:
    """By Fisher's exact test, allowing for the number of kinds that are tried."""
    chances = {
        name: _chance(len(faulty), int(faulty.sum()), int(inside.sum()), count)
        for name, inside in kinds.items()
        if (count := int(faulty[inside].sum())) >= max(_MIN_FAULTS, _MIN_SHARE * inside.sum())
    }
    name = min(chances, key=chances.__getitem__, default=None)
    if name is None or chances[name] * sum(each.any() for each in kinds.values()) > _CHANCE:
        return None
    inside = kinds[name]
    return Pattern(
        name, tuple(inside.tolist()), int(faulty[inside].sum()), int(faulty[~inside].sum())
    )


def _chance(places: int, faults: int, inside: int, count: int) -> float:
    """That `count` or more of the faults would fall inside, were they dealt at random."""
    ways = (
        comb(inside, n) * comb(places - inside, faults - n)
        for n in range(count, min(faults, inside) + 1)
    )
    return sum(ways) / comb(places, faults)
