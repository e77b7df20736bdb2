"""The pitch that each held note aimed at, and how far from it the note lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median  # on a few values, far quicker than NumPy's

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.listening import keys
from coach.listening.keys import KEYS, SCALE, STEPS
from coach.listening.notes import SECTION_GAP_S, Note

_MIN_NOTES = 3  # fewer cannot outvote one stray note
_CLEAR_LOG_ODDS = 1.0  # heuristic: for a scale, against pitches drawn at random
_LEAST_FIT = -0.15  # heuristic: with less, there is no key for a note to be flat or sharp of
_ERRORS = np.arange(-16, 17) / STEPS  # semitones; a note further off is taken as another note
_HEARD_SEMITONES = 0.175  # heuristic: a smaller error has no direction
# Heuristic, all chosen as those of `keys` were.
_MISS_SHARE = 0.5  # of notes that miss, rather than land as the singer's others do
_MISS_SEMITONES = 0.6  # the spread of a miss
_USUAL_SEMITONES = 0.15  # the spread of a hit, which counts as two of the singer's own notes
_SAME_SEMITONES = 0.18  # the spread of one pitch, sung twice
_SUNG_ELSEWHERE = 8.0  # what it adds to an aim's odds that the singer goes there elsewhere
_MEDIAN_TO_SPREAD = 1.48  # of a normal distribution
_NEIGHBOURS = 24  # notes to each side that show those two things
_NEAR_SEMITONES = 0.25  # listeners accept this (Vurma and Ross 2006), so it needs no direction
_LEAST_SEMITONES = ((0.12, 0.18), (0.25, 0.45))  # for a singer's spread, the error that stands out
_SURE = 0.65  # the chance of its direction


@dataclass(frozen=True)
class TunedNote:
    note: Note
    target: int  # MIDI number in the singer's own tuning
    error_cents: float
    offset_cents: float  # of the tuning round this note from A440, followed through any drift
    sure: bool = True  # that it is off that way; or it is not off
    in_key: bool = True  # the target is one of the scale's notes


@dataclass(frozen=True)
class Tuning:
    songs: tuple[tuple[TunedNote, ...], ...]  # split where a pause allows a new pitch
    offset_cents: float
    clear: bool  # the notes gather round a scale more than chance would have them
    fit: float | None = None  # a note's mean log odds, in the key of the singer's other notes

    @property
    def has_key(self) -> bool:
        return (self.fit or 0) >= _LEAST_FIT

    @property
    def notes(self) -> list[TunedNote]:
        return [tuned for song in self.songs for tuned in song]


def find_tuning(notes: Sequence[Note], given: Floats | None = None) -> Tuning | None:
    """Against the singer's own key, never A440; or against each note's `given` chances of a key."""
    if sum(note.held for note in notes) < _MIN_NOTES:
        return None
    midi, votes = np.array([note.midi for note in notes]), keys.votes_of(notes)
    own, evidence = keys.follow_key(notes)
    fit = np.average((own * keys.log_odds(midi)).sum(axis=1), weights=votes)
    held = np.flatnonzero([note.held for note in notes])
    gaps_s = HOP_S * np.array([notes[b].first - notes[b - 1].stop for b in range(1, len(notes))])
    song_of = np.r_[0, np.cumsum(gaps_s > SECTION_GAP_S)][held]
    songs = tuple(
        _tuned(
            [notes[at] for at in rows],
            (own if given is None else given)[rows],
            own_tuning=given is None,
        )
        for rows in np.split(held, np.flatnonzero(np.diff(song_of)) + 1)
    )
    if given is None and fit < _LEAST_FIT:
        songs = tuple(tuple(map(_doubted, song)) for song in songs)
    offsets_cents = [tuned.offset_cents for song in songs for tuned in song]
    clear = given is not None or evidence >= _CLEAR_LOG_ODDS
    return Tuning(songs, float(np.median(offsets_cents)), clear, float(fit))


def _doubted(tuned: TunedNote) -> TunedNote:
    return replace(tuned, sure=abs(tuned.error_cents) < 100 * _NEAR_SEMITONES)


def _tuned(notes: list[Note], chances: Floats, *, own_tuning: bool) -> tuple[TunedNote, ...]:
    midi, votes = np.array([note.midi for note in notes]), keys.votes_of(notes)
    # The mean round the circle, which does not jump between near ties as the peak does.
    turns = np.angle(chances @ np.exp(2j * np.pi * np.arange(KEYS) / STEPS)) / (2 * np.pi)
    # A drift past half a semitone renames the notes; following it keeps their names.
    offsets = np.unwrap(turns, period=1.0)
    offsets -= np.round(np.median(offsets))
    off_grid, steps = (midi - offsets + 0.5) % 1 - 0.5, np.zeros(KEYS)
    steps[::STEPS] = SCALE
    of_scale = np.fft.irfft(np.fft.rfft(chances) * np.fft.rfft(steps)) + 1e-12
    found, usual = [], np.median(offsets) + np.median(off_grid) * own_tuning
    for at, note in enumerate(notes):
        around = range(len(notes))[max(at - _NEIGHBOURS, 0) : at + 1 + _NEIGHBOURS]
        near = [other for other in around if other != at]
        # By medians, so that a few bad notes neither bend the tuning nor hide each other.
        lean = median([*off_grid[near].tolist(), 0]) * own_tuning
        offsets[at] += lean
        spread = _MEDIAN_TO_SPREAD * median(np.abs(off_grid[near] - lean).tolist() or [0])
        spread = np.sqrt((len(near) * spread**2 + 2 * _USUAL_SEMITONES**2) / (len(near) + 2))
        aims = note.midi - _ERRORS
        apart = aims[:, None] - midi[near]
        sung = sum(np.minimum(_bell(d, _SAME_SEMITONES) @ votes[near], 1) for d in _folded(apart))
        landing = (1 - _MISS_SHARE) * _bell(_ERRORS, spread) / spread
        landing += _MISS_SHARE * _bell(_ERRORS, _MISS_SEMITONES) / _MISS_SEMITONES
        odds = of_scale[at, keys.place_of(aims)] * (1 + _SUNG_ELSEWHERE * sung) * landing
        below = int(np.floor(note.midi - offsets[at]))
        target = below + int(odds[aims - offsets[at] > below + 0.5].sum() > odds.sum() / 2)
        if abs(note.midi - offsets[at] - target) > _ERRORS[-1]:
            target = round(note.midi - offsets[at])
        error = note.midi - offsets[at] - target
        chance = odds[np.sign(error) * _ERRORS >= _HEARD_SEMITONES].sum() / odds.sum()
        # A listener may hold the tuning from the start, so it must be off by that measure too.
        least = min(abs(error), np.sign(error) * (error + offsets[at] - usual))
        stands_out = least >= np.interp(spread, *_LEAST_SEMITONES) and chance >= _SURE
        sure = abs(error) < _NEAR_SEMITONES or stands_out
        step = round(target + offsets[at] - chances[at].argmax() / STEPS) % 12
        found.append(
            TunedNote(
                note,
                target,
                100 * float(error),
                100 * float(offsets[at]),
                bool(sure),
                bool(SCALE[step] > SCALE.min()),
            )
        )
    return tuple(found)


def _bell(away: Floats, spread: float) -> Floats:
    return np.asarray(np.exp(-0.5 * (away / spread) ** 2))


def _folded(semitones: Floats) -> tuple[Floats, Floats]:
    """As they are, and in any octave."""
    return semitones, (semitones + 6) % 12 - 6
