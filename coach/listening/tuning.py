"""The singer's own tuning, and how far each note lies from it."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.listening.notes import SECTION_GAP_S, Note

# The heuristics were chosen by shifting single notes of the tuning singers, and finding them again.
_SPREAD_SEMITONES = 0.27  # heuristic: of sung notes round their targets
_MIN_NOTES = 3  # fewer cannot outvote one stray note
REACH_S = 12.0  # heuristic: how far a listener carries the key
_MIN_VOTE_S = 0.06  # heuristic: a shorter core has no vote
_ONE_VOTE_S = 0.23  # heuristic
_MAX_VOTES = 1.5  # heuristic: so that no long note decides alone
_SLIDE_VOTE = 0.5  # heuristic
_STRAY_SHARE = 0.15  # heuristic: of notes that follow no scale
_SHARPNESS = 1.2  # heuristic: of the vote on tuning, as most singers' spread is narrower
_KEY_SHARPNESS = 1.8  # heuristic: the same, of the vote on the key
_CLEAN_SEMITONES = 0.08  # heuristic: the spread of a note hit cleanly
_SUNG_ELSEWHERE = 0.12  # heuristic: what such a hit adds to that note's odds
_HIT_SEMITONES = 0.12  # heuristic: the spread of a hit
_MISS_SEMITONES = 0.9  # heuristic: the spread of a miss
_MISS_ODDS = 0.3  # heuristic
_CHROMATIC_SEMITONES = 0.1  # heuristic: this close to a semitone, a note is taken as meant
NEARLY_NEXT_CENTS = 70.0  # heuristic: this far off, the note may be an accidental instead
_CLEAR_LOG_ODDS = 1.0  # heuristic: for a scale, against pitches drawn at random

_OFFSETS = np.arange(-0.5, 0.5, 0.01)  # every tuning, to a cent
_ROUND_THE_CIRCLE = np.exp(2j * np.pi * _OFFSETS)
# A major scale has the notes of its relative minor and of every mode, so twelve keys suffice.
_MAJOR_SCALE = np.array([1, 0.06, 1, 0.06, 1, 0.6, 0.06, 1, 0.06, 1, 0.06, 0.6])
_IN_KEY = np.array([np.roll(_MAJOR_SCALE, key) for key in range(12)]) / _MAJOR_SCALE.sum()
# Tunes favour repeats and whole steps, and shun the tritone and sevenths.
_INTERVAL_ODDS = np.array([1, 0.85, 1, 0.85, 0.8, 0.8, 0.5, 0.7, 0.55, 0.6, 0.5, 0.45, 0.6, 0.4])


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
        if not index or (note.first - notes[index - 1].stop) * HOP_S > SECTION_GAP_S:
            groups.append([])
        if note.core_s >= _MIN_VOTE_S:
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
    weights = np.minimum([note.core_s / _ONE_VOTE_S for note in notes], _MAX_VOTES)
    weights *= [1 if note.settled else _SLIDE_VOTE for note in notes]
    votes = weights[:, None, None] * np.array([_log_odds(pitch) for pitch in midi])

    offsets, targets, log_odds = [], {}, []
    for index, at_s in enumerate(time_s):
        span = slice(*np.searchsorted(time_s, [at_s - 3 * REACH_S, at_s + 3 * REACH_S]))
        near = np.exp(-0.5 * ((time_s[span] - at_s) / REACH_S) ** 2)
        total = np.einsum("n,nko->ko", near, votes[span])
        odds = np.exp(_SHARPNESS * (total - total.max()))
        # The mean round the circle, which does not jump between near ties as the peak does.
        turns = np.angle(odds.sum(axis=0) @ _ROUND_THE_CIRCLE) / (2 * np.pi)
        offsets.append(_OFFSETS[best := round((turns + 0.5) * len(_OFFSETS)) % len(_OFFSETS)])
        log_odds.append(float(total.max() + np.log(np.exp(total - total.max()).mean())))
        if not notes[index].held:
            continue
        # The note has had its say in the tuning, but may not choose its own key.
        others = total[:, best] - votes[index][:, best]
        keys = np.exp(_KEY_SHARPNESS * (others - others.max()))
        near[index - span.start] = 0
        in_key = keys @ _IN_KEY / keys.sum()
        in_tuning = midi[span] - offsets[-1]
        targets[index] = _target(in_tuning, index - span.start, near * weights[span], in_key)

    # A drift past half a semitone renames the notes; following it keeps their names.
    followed = np.unwrap(offsets, period=1.0)
    followed -= np.round(np.median(followed))
    tuned = tuple(
        TunedNote(
            notes[index],
            target - round(followed[index] - offsets[index]),
            100 * float(midi[index] - offsets[index] - target),
            100 * float(followed[index]),
        )
        for index, target in targets.items()
    )
    return tuned, log_odds


def scale_fit(notes: list[Note]) -> float:
    """The log odds, for each note, that they follow one scale rather than chance."""
    weights = np.minimum([note.core_s / _ONE_VOTE_S for note in notes], _MAX_VOTES)
    return float(np.average([_log_odds(n.midi) for n in notes], axis=0, weights=weights).max())


def aims_of(steady: list[Note], midi: Floats) -> tuple[Floats, Floats]:
    """The pitches that notes near `midi` may have aimed at, and the odds of each, from the tuning
    and the key of other notes alone."""
    weights = np.minimum([note.core_s / _ONE_VOTE_S for note in steady], _MAX_VOTES)
    total = np.einsum("n,nko->ko", weights, [_log_odds(note.midi) for note in steady])
    steps = np.arange(np.floor(midi.min()) - 1, np.ceil(midi.max()) + 2).astype(int)
    odds = _IN_KEY[:, steps % 12].T @ np.exp(_SHARPNESS * (total - total.max()))
    return (steps[:, None] + _OFFSETS).ravel(), odds.ravel()


def _log_odds(midi: float) -> Floats:
    """For each key and tuning, how much likelier this pitch is than at random."""
    away = (midi - _OFFSETS - np.arange(12)[:, None] + 6) % 12 - 6
    density = (
        np.exp(-0.5 * (away / _SPREAD_SEMITONES) ** 2) / _SPREAD_SEMITONES / np.sqrt(2 * np.pi)
    )
    in_key = 12 * _IN_KEY @ density
    return np.asarray(np.log(_STRAY_SHARE + (1 - _STRAY_SHARE) * in_key), np.float32)


def _target(midi: Floats, index: int, nearness: Floats, in_key: Floats) -> int:
    """The nearest semitone, unless the note is well off it and the other side fits the tune.

    Otherwise a note 65 cents flat would be called 35 cents sharp of a note nobody meant.
    """
    pitch, named = float(midi[index]), np.round(midi).astype(int)
    if abs(pitch - round(pitch)) < _CHROMATIC_SEMITONES:
        return round(pitch)
    clean = nearness * np.exp(-0.5 * ((midi - named) / _CLEAN_SEMITONES) ** 2)
    neighbours = np.append(named[:index][-1:], named[index + 1 : index + 2])

    def odds(target: int) -> float:
        # A note that the singer hits cleanly elsewhere, above all in this octave, is a likely aim.
        sung = sum(
            min(clean[same].sum(), 1) for same in (named == target, named % 12 == target % 12)
        )
        steps = _INTERVAL_ODDS.take(np.abs(neighbours - target), mode="clip").prod()
        away = abs(pitch - target)
        landing = np.exp(-0.5 * (away / _HIT_SEMITONES) ** 2) + _MISS_ODDS * np.exp(
            -away / _MISS_SEMITONES
        )
        return float((in_key[target % 12] + _SUNG_ELSEWHERE * sung) * steps * landing)

    return max((int(pitch), int(pitch) + 1), key=odds)
