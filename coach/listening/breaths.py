"""Breaths that can be heard between phrases."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import Floats, Mask, mean_db, n_frames, runs, smooth
from coach.listening.frames import Frames
from coach.listening.notes import Phrase

_MIN_LENGTH = n_frames(0.16)  # heuristic: a consonant is shorter
_LOOK_BACK = n_frames(1.0)  # heuristic
_DIP_DB = 5.0  # heuristic: a consonant runs straight into or out of its vowel
_BODY_DB = 9.0  # heuristic: under the swell's peak
_MAX_HISS_DB = 3.0  # heuristic: a consonant hisses more
_BREATH_BAND_HZ = (500.0, 3600.0)  # heuristic
_HISS_BAND_HZ = (3600.0, 8000.0)  # heuristic


@dataclass(frozen=True)
class Breath:
    first: int
    stop: int
    level_db: float  # against the phrase that follows
    phrase: Phrase


def find_breaths(frames: Frames, phrases: list[Phrase], other: Mask) -> list[Breath]:
    """At most one before each phrase. `other` marks talk and instruments."""
    body_db = smooth(frames.level_between_db(*_BREATH_BAND_HZ), 3)
    hiss_db = frames.level_between_db(*_HISS_BAND_HZ)
    voiced = frames.voiced
    breaths, previous = [], 0
    for phrase in phrases:
        begin = max(previous, phrase.first - _LOOK_BACK)
        previous = phrase.stop
        for first, stop in _swells(body_db[begin : phrase.first]):
            span = slice(begin + first, begin + stop)
            hisses = mean_db(hiss_db[span]) - mean_db(body_db[span]) > _MAX_HISS_DB
            if not hisses and (voiced[span] | other[span]).mean() < 0.25:
                sung_db = mean_db(frames.level_db[phrase.first : phrase.stop])
                level_db = mean_db(body_db[span]) - sung_db
                breaths.append(Breath(span.start, span.stop, level_db, phrase))
                break
    return breaths


def _swells(level_db: Floats) -> list[tuple[int, int]]:
    """Long enough swells with a dip on both sides, loudest first."""
    if len(level_db) < _MIN_LENGTH:
        return []
    before = np.minimum.accumulate(level_db)
    after = np.minimum.accumulate(level_db[::-1])[::-1]
    swells = []
    for first, stop in runs(level_db > np.maximum(before, after) + _DIP_DB):
        body = np.flatnonzero(level_db[first:stop] > level_db[first:stop].max() - _BODY_DB)
        if len(body) >= _MIN_LENGTH:
            swells.append((first + int(body[0]), first + int(body[-1]) + 1))
    return sorted(swells, key=lambda swell: -mean_db(level_db[slice(*swell)]))
