"""How the singing fits the music's key and chords. Heuristics are from the tuning singers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coach.arrays import Floats, n_frames
from coach.listening import keys
from coach.listening.backing.music import CLASSES, STEPS, STRIDE, Music
from coach.listening.notes import Note

_FINER = keys.STEPS // STEPS
_PLAYED_SEMITONES = 0.15  # heuristic: the spread of an instrument's notes
_KEY_ROWS = n_frames(15.0) // STRIDE  # heuristic: what lasts this long to each side is the key
_KEY_SHARPNESS = 10.0  # heuristic: log odds for each standard deviation of a key's fit
_MIN_SUNG_S = 3.0  # heuristic: a few notes fit many keys
_ONE_VOTE_S, _MAX_VOTES = 0.25, 1.5  # heuristic: so that no long note decides alone
_SHIFTS = np.arange(-40, 41)  # steps; a tune a fourth or a fifth away fits nearly as well
_SHIFT_COST = 0.03  # heuristic: for each step, so that of two that fit the nearer is named
_ON_THE_MUSIC = 3  # steps; heuristic: amateurs who are with the music sit within this of it
_AWAY = 6  # steps; further off, another note is nearer
_SURE_GAIN = 0.6  # heuristic: in spreads of chance, by which another key must fit better
_FITS = 0.15  # heuristic: a note's mean fit, from which the singing is on the music anyway
_RIVAL_GAIN = 1.5  # heuristic: the same, for one shift to be named and not another


@dataclass(frozen=True, eq=False)
class Harmony:
    keys: Floats  # at each note, the chance of each of the music's keys, as `keys.follow_key` gives
    key_fit: float  # the mean log odds of the sung pitch in that key
    chord_fit: float  # the mean strength of that pitch in the music, in standard deviations
    away: bool  # the singing fits another key much better
    shift_semitones: float  # over the music, where it fits best
    shift_is_sure: bool  # no other shift fits nearly as well
    misfits: Floats  # for each note, how much better it fits with that shift


def hear_harmony(music: Music, notes: Sequence[Note], centre: Floats) -> Harmony | None:
    """None if too little was sung while the music played."""
    lengths_s = np.array([note.duration_s * music.plays_at(note.first) for note in notes])
    if lengths_s.sum() < _MIN_SUNG_S:
        return None
    chances, votes = _keys_at(music, notes), np.minimum(lengths_s / _ONE_VOTE_S, _MAX_VOTES)
    sung, chords = np.zeros((2, len(notes), CLASSES))
    for row, note in enumerate(notes):
        frames = note.first + np.flatnonzero(~np.isnan(centre[note.first : note.stop]))
        sung[row] = keys.log_odds(centre[frames], keys.LOOSE_SEMITONES)[:, ::_FINER].mean(axis=0)
        under = (np.rint(centre[frames, None] * STEPS).astype(int) - np.arange(CLASSES)) % CLASSES
        chords[row] = music.notes[frames[:, None] // STRIDE, under].mean(axis=0)
    # Both have a column for each step by which the voice may lie over the music.
    in_key = np.fft.irfft(np.fft.rfft(sung) * np.fft.rfft(chances[:, ::_FINER]).conj()) * _FINER
    fits = votes[:, None] * (in_key + chords)
    fit = fits.sum(axis=0)[_SHIFTS] / np.sqrt(votes.sum()) - _SHIFT_COST * np.abs(_SHIFTS)
    on, off = fit[np.abs(_SHIFTS) <= _ON_THE_MUSIC].max(), fit[np.abs(_SHIFTS) >= _AWAY].max()
    away = off - on >= _SURE_GAIN and on / np.sqrt(votes.sum()) < _FITS
    shift = int(_SHIFTS[np.where(away | (np.abs(_SHIFTS) < _AWAY), fit, -np.inf).argmax()])
    return Harmony(
        keys=chances,
        key_fit=float(np.average(in_key[:, 0], weights=votes)),
        chord_fit=float(np.average(chords[:, 0], weights=votes)),
        away=bool(away),
        shift_semitones=shift / STEPS,
        shift_is_sure=bool(fit.max() - fit[np.abs(_SHIFTS - shift) >= _AWAY].max() >= _RIVAL_GAIN),
        misfits=fits[:, shift] - fits[:, 0],
    )


def _keys_at(music: Music, notes: Sequence[Note]) -> Floats:
    sums = np.cumsum(np.pad(music.peaks, ((1, 0), (0, 0))), axis=0)
    rows = np.array([note.first for note in notes]) // STRIDE
    played = sums.take(rows + _KEY_ROWS, 0, mode="clip") - sums.take(
        rows - _KEY_ROWS, 0, mode="clip"
    )
    scale = np.fft.rfft(keys.scale_odds(_PLAYED_SEMITONES)[::_FINER]).conj()
    fits = np.fft.irfft(np.fft.rfft(played) * scale, keys.KEYS)
    odds = np.exp(_KEY_SHARPNESS * fits / (fits.std(axis=1, keepdims=True) + 1e-20))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
