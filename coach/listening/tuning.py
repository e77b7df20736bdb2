"""The singer's own tuning, and how far each note lies from it."""

from dataclasses import dataclass

import numpy as np

from coach.listening.arrays import HOP_S, Floats
from coach.listening.notes import Note

# Trained singers' median note error is near 11 cents and ordinary singers' 19 (Mauch et al. 2014).
_SPREAD_SEMITONES = 0.17
# All heuristic.
_MIN_NOTES = 3  # fewer cannot outvote one stray note
_REACH_S = 10.0  # how far a listener carries the key
_NEW_SONG_S = 3.0
_MIN_VOTE_S, _FULL_VOTE_S = 0.07, 0.35
_OWN_VOTE = 0.4  # a stray note should not pull the scale to itself
_OUT_OF_KEY_ODDS = 0.08
_SUNG_ELSEWHERE_ODDS = 3.0
_MISS_SEMITONES = 0.25  # the scale of misses, which have longer tails than ordinary error
_STRAY_SHARE = 0.15
_CHROMATIC_SEMITONES = 0.22  # this close to a semitone, a note is taken as meant
_CLEAR_LOG_ODDS = 1.0  # for a scale, against pitches drawn at random

_OFFSETS = np.arange(-0.5, 0.5, 0.01)
# A major scale has the notes of its relative minor and of every mode, so twelve keys suffice.
_MAJOR_SCALE = np.array([1, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1])
_IN_KEY = np.array([np.where(np.roll(_MAJOR_SCALE, key), 1, _OUT_OF_KEY_ODDS) for key in range(12)])


@dataclass(frozen=True)
class TunedNote:
    note: Note
    target: int  # MIDI number in the singer's own tuning
    error_cents: float
    offset_cents: float  # of the tuning round this note from A440, followed through any drift


@dataclass(frozen=True)
class Tuning:
    songs: tuple[tuple[TunedNote, ...], ...]  # split where a pause allows a new pitch
    offset_cents: float
    clear: bool  # the notes gather round a scale more than chance would have them

    @property
    def notes(self) -> list[TunedNote]:
        return [tuned for song in self.songs for tuned in song]


def find_tuning(notes: list[Note]) -> Tuning | None:
    """Each note is measured against the scale that best fits the notes round it, never A440."""
    groups: list[list[Note]] = []
    for index, note in enumerate(notes):
        if not index or (note.first - notes[index - 1].stop) * HOP_S > _NEW_SONG_S:
            groups.append([])
        if note.settled and note.core_s >= _MIN_VOTE_S:
            groups[-1].append(note)
    fitted = [_fit(group) for group in groups if sum(n.held for n in group) >= _MIN_NOTES]
    if not fitted:
        return None
    songs = tuple(song for song, _ in fitted)
    offsets_cents = [tuned.offset_cents for song in songs for tuned in song]
    clear = np.median(np.concatenate([odds for _, odds in fitted])) >= _CLEAR_LOG_ODDS
    return Tuning(songs, float(np.median(offsets_cents)), bool(clear))


def _fit(notes: list[Note]) -> tuple[tuple[TunedNote, ...], list[float]]:
    """The notes, and for each the log odds that those round it follow a scale."""
    midi = np.array([note.midi for note in notes])
    time_s = np.array([note.first * HOP_S for note in notes])
    weights = np.minimum([note.core_s / _FULL_VOTE_S for note in notes], 1.0)
    votes = np.array(
        [weight * _log_odds(pitch) for pitch, weight in zip(midi, weights, strict=True)]
    )

    offsets, targets, log_odds = [], [], []
    for index, at_s in enumerate(time_s):
        span = slice(*np.searchsorted(time_s, [at_s - 3 * _REACH_S, at_s + 3 * _REACH_S]))
        near = np.exp(-0.5 * ((time_s[span] - at_s) / _REACH_S) ** 2)
        near[index - span.start] = _OWN_VOTE
        total = np.einsum("n,nko->ko", near, votes[span])
        odds = np.exp(total - total.max())
        best = int(odds.sum(axis=0).argmax())
        offsets.append(_OFFSETS[best])
        log_odds.append(float(total.max() + np.log(odds.mean())))
        # A note that the singer hits cleanly elsewhere is the likelier aim.
        near[index - span.start] = 0
        tuned_midi = midi[span] - _OFFSETS[best]
        clean = near * (np.abs(tuned_midi - np.round(tuned_midi)) < _CHROMATIC_SEMITONES)
        sung = np.bincount(np.round(tuned_midi).astype(int) % 12, clean, 12)
        aims = (odds[:, best] @ _IN_KEY) * (1 + _SUNG_ELSEWHERE_ODDS * np.minimum(sung, 2))
        targets.append(_target(midi[index] - _OFFSETS[best], aims))

    # A drift past half a semitone renames the notes; following it keeps their names.
    followed = np.unwrap(offsets, period=1.0)
    followed -= np.round(np.median(followed))
    tuned = tuple(
        TunedNote(
            note,
            target - round(drifted - offset),
            100 * float(note.midi - offset - target),
            100 * float(drifted),
        )
        for note, target, offset, drifted in zip(notes, targets, offsets, followed, strict=True)
        if note.held
    )
    return tuned, log_odds


def _log_odds(midi: float) -> Floats:
    """For each key and tuning, how much likelier this pitch is than at random."""
    away = (midi - _OFFSETS - np.arange(12)[:, None] + 6) % 12 - 6
    density = (
        np.exp(-0.5 * (away / _SPREAD_SEMITONES) ** 2) / _SPREAD_SEMITONES / np.sqrt(2 * np.pi)
    )
    in_key = _IN_KEY @ density / _IN_KEY[0].mean()
    return np.asarray(np.log(_STRAY_SHARE + (1 - _STRAY_SHARE) * in_key), np.float32)


def _target(midi: float, aims: Floats) -> int:
    """The nearest semitone, unless the note is well off it and the other side is in the key.

    Otherwise a note 65 cents flat would be called 35 cents sharp of a note nobody meant.
    """
    nearest = round(midi)
    if abs(midi - nearest) < _CHROMATIC_SEMITONES:
        return nearest
    return max(
        (nearest, nearest + (1 if midi > nearest else -1)),
        key=lambda target: aims[target % 12] * np.exp(-abs(midi - target) / _MISS_SEMITONES),
    )
