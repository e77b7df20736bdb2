"""Which pitch a note was meant to have, when it moved in a retake and there is no melody.

The notes that stayed put give the tuning and the key, so that neither take's errors bend them.
"""

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.listening import keys
from coach.listening.analysis import Analysis
from coach.listening.notes import Note

_MOVED_CENTS = 20.0  # heuristic: a smaller move is hardly heard
_MISS_SEMITONES = 0.6  # heuristic: the spread of a note that needed singing again
_LEAN = 0.6  # heuristic: how far notes that moved the same way vouch for each other
_MAX_LOG_ODDS = 3.0  # heuristic: a tune may leave its key
_SURE_LOG_ODDS = 1.5  # heuristic: about four to one
_MIN_FIT = 0.2  # heuristic: of `scale_fit`; with less, the notes round it keep no scale
_LUCKY_FIT = 1.6  # heuristic: a few notes fit some scale by this, over their number
_REACH_S = 24.0  # heuristic: how far a listener carries the key
_MIN_STEADY = 3  # fewer cannot outvote one stray note


def _aims_of(steady: list[Note], midi: Floats) -> tuple[Floats, Floats]:
    """The pitches that notes near `midi` may have aimed at, and the odds of each."""
    total = keys.votes_of(steady) @ keys.log_odds(np.array([note.midi for note in steady]))
    aims = np.arange(np.floor(midi.min()) - 1.5, np.ceil(midi.max()) + 1.5, 1 / keys.STEPS)
    of_key = (keys.place_of(aims)[:, None] - keys.STEPS * np.arange(12)) % keys.KEYS
    return aims, np.exp(total - total.max())[of_key] @ keys.SCALE


def guess_errors(
    first: Analysis, errors_cents: dict[Note, float], moves_cents: dict[Note, float]
) -> dict[Note, float]:
    """The first take's errors again, without those that may as well have grown as shrunk."""
    moved = {note: cents for note, cents in moves_cents.items() if abs(cents) >= _MOVED_CENTS}
    steady = [note for note in first.notes if note.settled and note not in moved]
    moved = {note: cents for note, cents in moved.items() if note in errors_cents}
    log_odds, readings = {}, {}
    for note, cents in moved.items():
        near = [each for each in steady if abs(each.first - note.first) * HOP_S < _REACH_S]
        if len(near) < _MIN_STEADY or keys.scale_fit(near) < _MIN_FIT + _LUCKY_FIT / len(near):
            continue
        both = note.midi + np.array([0, cents / 100])
        aims, odds = _aims_of(near, both)
        odds *= np.exp(-0.5 * (((both[:, None] - aims) / _MISS_SEMITONES) ** 2).sum(axis=0))
        nearer = np.abs(both[1] - aims) < np.abs(both[0] - aims)
        sides = [odds * (nearer == side) for side in (False, True)]
        log_odds[note] = np.clip(
            np.log(sides[1].sum() / sides[0].sum()), -_MAX_LOG_ODDS, _MAX_LOG_ODDS
        )
        readings[note] = [100 * float(note.midi - aims[each.argmax()]) for each in sides]
    found = {note: cents for note, cents in errors_cents.items() if note not in moved}
    for note, own in log_odds.items():
        alike = [odds for n, odds in log_odds.items() if n != note and moved[n] * moved[note] > 0]
        vouched = own + _LEAN * sum(alike) / max(len(alike), 1) ** 0.5
        if abs(vouched) >= _SURE_LOG_ODDS:
            found[note] = readings[note][int(vouched > 0)]
    return found
