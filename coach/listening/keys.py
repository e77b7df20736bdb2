"""Which key and tuning a line of notes is in, as it drifts and changes.

A key is a place on one circle of twelve semitones: its scale's first note, to five cents. The
heuristics were chosen on the tuning singers' sight-singing, and on notes bent by a known amount.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.listening.notes import SECTION_GAP_S, Note

STEPS = 20  # in a semitone
KEYS = 12 * STEPS
# A major scale has the notes of its relative minor and of every mode, so twelve keys suffice.
# Heuristic: many tunes leave out the fourth and seventh, and few leave the scale.
SCALE = np.array([1, 0.04, 1, 0.04, 1, 0.6, 0.04, 1, 0.04, 1, 0.04, 0.6])
_SPREAD_SEMITONES = 0.2  # of sung notes round their targets (Mauch et al. 2014)
LOOSE_SEMITONES = 0.27  # heuristic: the same, where an amateur's notes must count as well
_STRAY_SHARE = 0.2  # heuristic: of notes that follow no scale
_ONE_VOTE_S = 0.23  # heuristic
_MAX_VOTES = 1.5  # heuristic: so that no long note decides alone
_SLIDE_VOTE = 0.5  # heuristic
# Semitones in a second, at random. The first gives the usual 11 cents in a verse (Mauch et al.).
_DRIFTS = (0.02, 0.09)
_DRIFTING_LOG_ODDS = -2.5  # heuristic: of the second
_SLIP = 0.001  # heuristic: the chance at each note of landing in any key and tuning,
_NEW_SONG = 0.3  # heuristic: and after a long pause
_NEW_KEY = 0.02  # heuristic: after a breath, in the same tuning, as in a warm-up
_BREATH_S = 0.25  # heuristic


def place_of(midi: Floats) -> np.ndarray:
    return np.asarray(np.rint(midi * STEPS) % KEYS, int)


@cache
def scale_odds(spread_semitones: float = _SPREAD_SEMITONES) -> Floats:
    """For each place over the key, how much likelier a pitch is there than at random."""
    away = (np.arange(KEYS)[:, None] / STEPS - np.arange(12) + 6) % 12 - 6
    density = np.exp(-0.5 * (away / spread_semitones) ** 2) @ SCALE
    return np.asarray(_STRAY_SHARE + (1 - _STRAY_SHARE) * density / density.mean())


def log_odds(midi: Floats, spread_semitones: float = _SPREAD_SEMITONES) -> Floats:
    """Of each pitch, in each key."""
    over = (place_of(midi)[:, None] - np.arange(KEYS)) % KEYS
    return np.asarray(np.log(scale_odds(spread_semitones))[over])


def votes_of(notes: Sequence[Note]) -> Floats:
    votes = np.minimum([note.core_s / _ONE_VOTE_S for note in notes], _MAX_VOTES)
    return np.asarray(votes * [1 if note.settled else _SLIDE_VOTE for note in notes])


def follow_key(notes: Sequence[Note]) -> tuple[Floats, float]:
    """The chance of each key at each note, going by all the other notes; and the log odds that
    they follow a scale at all. A note has no say in its own key, so random ones fit none."""
    odds = np.exp(votes_of(notes)[:, None] * log_odds(np.array([note.midi for note in notes])))
    firsts, stops = np.array([(note.first, note.stop) for note in notes]).T
    steps_s, gaps_s = np.diff(firsts) * HOP_S, (firsts[1:] - stops[:-1]) * HOP_S
    steady, drifting = (_forward(odds, _moves(steps_s, gaps_s, drift)) for drift in _DRIFTS)
    drifts = drifting[1] + _DRIFTING_LOG_ODDS > steady[1]
    before, evidence = drifting if drifts else steady
    after = _forward(odds[::-1], _moves(steps_s, gaps_s, _DRIFTS[drifts])[::-1])[0][::-1]
    chances = before * after
    return chances / chances.sum(axis=1, keepdims=True), evidence


def _moves(steps_s: Floats, gaps_s: Floats, drift: float) -> Floats:
    """The spectrum of the chance of each change of key, from one note to the next."""
    turns = np.arange(KEYS // 2 + 1)  # in an octave
    moves = np.exp(-2 * (np.pi * turns / 12 * drift) ** 2 * steps_s[:, None])
    moves[:, turns % 12 > 0] *= 1 - _NEW_KEY * (gaps_s > _BREATH_S)[:, None]
    moves[:, 1:] *= 1 - np.where(gaps_s > SECTION_GAP_S, _NEW_SONG, _SLIP)[:, None]
    return np.asarray(moves)


def _forward(odds: Floats, moves: Floats) -> tuple[Floats, float]:
    before, evidence = np.full(odds.shape, 1 / KEYS), 0.0
    for at, own in enumerate(odds):
        after = before[at] * own
        evidence += np.log(total := after.sum())
        if at < len(moves):
            before[at + 1] = np.fft.irfft(np.fft.rfft(after / total) * moves[at])
    return before, float(evidence)


def scale_fit(notes: Sequence[Note]) -> float:
    """The log odds, for each note, that they follow the one key that suits them best."""
    odds = log_odds(np.array([note.midi for note in notes]), LOOSE_SEMITONES)
    return float(np.average(odds, axis=0, weights=votes_of(notes)).max())
