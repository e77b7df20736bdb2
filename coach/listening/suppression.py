"""Noise suppression, which takes a held note for a hum and turns it down.

A singer's own fade darkens the tone, and comes when the music asks. A machine's leaves the tone
as it was, and comes the same while into every long note. The limits were set on tuning singers.
"""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, Floats, n_frames, smooth
from coach.listening.frames import Frames
from coach.listening.notes import Note

_LONG_NOTE_S = 1.0  # heuristic: a shorter note ends before it is turned down
_HEAD = slice(n_frames(0.08), n_frames(0.32))  # heuristic: past the attack
_RELEASE = n_frames(0.1)  # heuristic
_TAIL = n_frames(0.16)  # heuristic
_BRIGHT_BAND_HZ = (1000.0, 3600.0)  # heuristic: what a softer voice loses first
_MIN_DROP_DB = 9.0  # heuristic: half as loud
_MIN_WAIT_S = 0.24  # heuristic: a machine needs this long to find a sound steady
_WAIT_SPREAD_S = 0.2  # between notes
_DUCKING_S = 0.7  # heuristic: a note that lasts this far past the wait must show it
_MAX_DARKENING = 0.5  # dB of brightness for each of level; singers' own fades lose about 0.8
_FLOOR_S = 0.3  # heuristic: it stops falling, where a singer's fade runs on to the end
_DUCKED_SHARE = 0.7  # of the notes that are long enough
_MIN_DUCKED = 3  # heuristic: two may be chance,
_UNCHANGED_DB = 2.0  # unless their tone is as unchanged as this


@dataclass(frozen=True)
class _Fall:
    drop_db: float
    wait_s: float
    low_s: float  # in the lowest quarter of the fall
    darkening_db: float


def is_suppressed(frames: Frames, notes: list[Note]) -> bool:
    bright_db = frames.level_between_db(*_BRIGHT_BAND_HZ) - frames.level_db
    long = [note for note in notes if note.duration_s >= _LONG_NOTE_S]
    spans = [slice(note.first, note.stop - _RELEASE) for note in long]
    falls = [_fall(frames.level_db[span], bright_db[span]) for span in spans]
    if not any(falls):
        return False
    wait_s = float(np.median([fall.wait_s for fall in falls if fall]))
    ducked = [fall for fall in falls if fall and abs(fall.wait_s - wait_s) <= _WAIT_SPREAD_S]
    chances = sum(note.duration_s >= wait_s + _DUCKING_S for note in long)
    unchanged = sum(abs(fall.darkening_db) < _UNCHANGED_DB for fall in ducked)
    return bool(
        (len(ducked) >= _MIN_DUCKED or unchanged >= _MIN_DUCKED - 1)
        and len(ducked) >= _DUCKED_SHARE * chances
        and wait_s >= _MIN_WAIT_S
        and np.median([fall.darkening_db / fall.drop_db for fall in ducked]) < _MAX_DARKENING
        and max(fall.low_s for fall in ducked) >= _FLOOR_S
    )


def _fall(level_db: Floats, bright_db: Floats) -> _Fall | None:
    head_db = np.median(level_db[_HEAD])
    drop_db = head_db - np.median(level_db[-_TAIL:])
    if drop_db < _MIN_DROP_DB:
        return None
    fallen = (head_db - smooth(level_db, 5)) / drop_db
    quarter, most = (HOP_S * np.flatnonzero(fallen < share)[-1] for share in (0.25, 0.75))
    return _Fall(
        drop_db=float(drop_db),
        wait_s=float(quarter - (most - quarter) / 2),
        low_s=float(HOP_S * len(level_db) - most),
        darkening_db=float(np.median(bright_db[_HEAD]) - np.median(bright_db[-_TAIL:])),
    )
