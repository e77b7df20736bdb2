"""Breaths that can be heard between phrases.

The limits part the breaths of MIR-1K's tuning singers from their consonants, as Hsu and Jang
(2010) labelled both.
"""

from dataclasses import dataclass

import numpy as np

from coach.arrays import Floats, Mask, mean_db, n_frames, runs, smooth
from coach.listening.frames import Frames
from coach.listening.notes import Phrase

AUDIBLE_DB = -36.0  # the labellers marked hardly any breath further under the singing
_LOOK_BACK = n_frames(1.0)  # heuristic
_MIN_LENGTH = n_frames(0.11)  # a shorter sound is a consonant or a click
_MIN_LEAD = n_frames(0.05)  # a consonant runs straight into its vowel
_DIP_DB = 6.0  # a smaller swell is the room's
_BODY_DB = 9.0  # heuristic: under the swell's peak
_MAX_HISS_DB = 3.0  # a consonant hisses more
_MAX_PITCHED_SHARE = 0.25  # heuristic
_BREATH_BAND_HZ = (900.0, 3600.0)  # above hum, and the ring of the last note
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
    pitched = frames.voiced | other
    breaths, previous = [], 0
    for phrase in phrases:
        begin, previous = max(previous, phrase.first - _LOOK_BACK), phrase.stop
        sung_db = mean_db(frames.level_db[phrase.first : phrase.stop])
        for first, stop in _swells(body_db[begin : phrase.first]):
            span = slice(begin + first, begin + stop)
            level_db = mean_db(body_db[span])
            if (
                AUDIBLE_DB < level_db - sung_db < 0
                and phrase.first - span.stop >= _MIN_LEAD
                and mean_db(hiss_db[span]) - level_db < _MAX_HISS_DB
                and pitched[span].mean() < _MAX_PITCHED_SHARE
            ):
                breaths.append(Breath(span.start, span.stop, level_db - sung_db, phrase))
                break
    return breaths


def _swells(level_db: Floats) -> list[tuple[int, int]]:
    """Long enough swells with a dip on both sides, loudest first."""
    swells, pieces = [], [(0, len(level_db))]
    while pieces:
        begin, end = pieces.pop()
        if end - begin < _MIN_LENGTH:
            continue
        piece = level_db[begin:end]
        dips_db = np.maximum(np.minimum.accumulate(piece), np.minimum.accumulate(piece[::-1])[::-1])
        peak = int(np.where(piece > dips_db + _DIP_DB, piece, -np.inf).argmax())
        if piece[peak] <= dips_db[peak] + _DIP_DB:
            continue
        body = piece > max(piece[peak] - _BODY_DB, dips_db[peak] + _DIP_DB / 2)
        first, stop = next(run for run in runs(body) if run[1] > peak)
        pieces += [(begin, begin + first), (begin + stop, end)]
        if stop - first >= _MIN_LENGTH:
            swells.append((begin + first, begin + stop))
    return sorted(swells, key=lambda swell: -mean_db(level_db[slice(*swell)]))
