"""Notes between two semitones that are steps of the song's own scale, as in a maqam."""

from collections.abc import Sequence

import numpy as np

from coach.arrays import Floats
from coach.listening.notes import Note
from coach.listening.tuning import TunedNote

_STEADY_CENTS = 17.5  # heuristic: the most that the others may miss by; random pitches miss by 25
_SAME_PITCH_CENTS = 25.0  # heuristic: nearer than this, two notes are heard as one
_QUARTER_TONE_CENTS = 40.0  # heuristic: from here to 50, a note lies between two semitones
_MIN_QUARTER_TONES = 3  # heuristic: fewer may be slips
_NEXT_STEP_CENTS = 100.0  # no scale has a step this small beside a quarter tone


def _sung_cents(song: Sequence[TunedNote]) -> Floats:
    return np.array([100 * each.target + each.error_cents for each in song])


def _centre_cents(cents: Floats) -> float:
    """The tuning that most notes share. The fitted one leans towards those that are off."""
    return float(np.median((cents + 50) % 100 - 50))


def _off_grid_cents(cents: Floats) -> Floats:
    return np.asarray(np.abs((cents + 50) % 100 - 50))


def _apart_cents(one: Floats | float, other: Floats) -> Floats:
    """In any octave."""
    return np.asarray(np.abs((one - other + 600) % 1200 - 600))


def quarter_tones(song: Sequence[TunedNote]) -> set[Note]:
    cents = _sung_cents(song)
    cents -= _centre_cents(cents)
    between = _off_grid_cents(cents) >= _QUARTER_TONE_CENTS
    if between.all() or _off_grid_cents(cents[~between]).mean() >= _STEADY_CENTS:
        return set()
    apart = _apart_cents(cents[between, None], cents)
    same, near = apart < _SAME_PITCH_CENTS, apart < _NEXT_STEP_CENTS
    # A slip has the true note beside it somewhere in the song; a step of the scale has none.
    own_step = same.sum(axis=1) == near.sum(axis=1)
    if not (own_step & (same.sum(axis=1) >= _MIN_QUARTER_TONES)).any():
        return set()
    return {song[at].note for at in np.flatnonzero(between)[own_step]}
