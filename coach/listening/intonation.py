"""What can be said of a note's pitch when nobody has told us the tune."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import HOP_S, Floats
from coach.listening.notes import Note
from coach.listening.tuning import REACH_S, TunedNote

_FULL_VOTE_S = 0.6  # heuristic: so that no long note decides alone
_NEIGHBOURS = (4, 16)  # heuristic: on each side, about a line and about a verse
_STEADY_CENTS = 17.5  # heuristic: the most that they may miss by; random pitches miss by 25
_EXACT_CENTS = 13.0  # heuristic: so exact a singer is seldom half a semitone out
_PAST_HALF_WAY_CENTS = 60.0  # heuristic: so far off, the next semitone may have been meant
_SAME_PITCH_CENTS = 25.0  # heuristic: nearer than this, two notes are heard as one
_QUARTER_TONE_CENTS = 42.0  # heuristic: from here to 50, a note lies between two semitones
_MIN_QUARTER_TONES = 3  # heuristic: fewer may be slips
_NEXT_STEP_CENTS = 100.0  # no scale has a step this small beside a quarter tone


def misses_cents(notes: Sequence[Note]) -> Floats:
    """From the nearest semitone, in the tuning of the other notes round each.

    A note has no say in its own tuning, so random pitches miss by 25 however few they are.
    """
    turns = np.exp(2j * np.pi * np.array([note.midi for note in notes]))
    time_s = np.array([note.first * HOP_S for note in notes])
    votes = turns * np.minimum([note.core_s for note in notes], _FULL_VOTE_S)
    tunings = np.array([np.exp(-0.5 * ((time_s - at_s) / REACH_S) ** 2) @ votes for at_s in time_s])
    return np.asarray(100 * np.abs(np.angle(turns * np.conj(tunings - votes))) / (2 * np.pi))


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


def placed_notes(song: Sequence[TunedNote]) -> list[TunedNote]:
    """The notes that can be called flat, sharp or in tune: their neighbours hold a tuning, and
    they do not lie between two notes that the song uses, either of which may have been meant."""
    cents, reach = _sung_cents(song), _NEIGHBOURS[1]
    key_cents = np.median([each.offset_cents + each.error_cents for each in song])
    around = sliding_window_view(np.pad(cents, reach, constant_values=np.nan), 2 * reach + 1)
    far = np.delete(around, reach, axis=1)
    centre_cents = np.nanmedian((far + 50) % 100 - 50, axis=1)
    far -= centre_cents[:, None]
    spread_cents = np.max(
        [np.nanmean(_off_grid_cents(far[:, reach - n : reach + n]), axis=1) for n in _NEIGHBOURS], 0
    )
    target, own_cents, offset_cents = np.array(
        [(each.target, each.error_cents, each.offset_cents) for each in song]
    ).T
    # A listener may hold the key from the start, so a note must be off by that measure too.
    from_key_cents = own_cents + offset_cents - key_cents
    error_cents = np.median([0 * cents, own_cents - centre_cents, from_key_cents], axis=0)
    beyond = 100 * (target + np.sign(error_cents))
    ambiguous = np.abs(error_cents) >= _PAST_HALF_WAY_CENTS
    ambiguous |= (_apart_cents(beyond[:, None], far) < _SAME_PITCH_CENTS).any(axis=1)
    placed = np.flatnonzero(spread_cents < np.where(ambiguous, _EXACT_CENTS, _STEADY_CENTS))
    return [replace(song[at], error_cents=float(error_cents[at])) for at in placed.tolist()]


def quarter_tones(song: Sequence[TunedNote]) -> set[Note]:
    """Notes between two semitones, where a step of the song's scale lies, as in a maqam."""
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
