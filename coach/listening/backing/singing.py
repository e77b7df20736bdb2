"""How well the singing fits the music, in another key or at another time.

The heuristics were set on the tuning singers' karaoke songs, against their own and other backings.
"""

from dataclasses import dataclass

import numpy as np

from coach.arrays import Floats, n_frames, smooth
from coach.listening.backing.music import CLASSES, LOUDNESS, STEPS, STRIDE, Music
from coach.listening.frames import Frames
from coach.listening.notes import Note

_VOWEL_BANDS = slice(1, 12)  # heuristic
_KEY_ROWS = n_frames(20.0) // STRIDE  # heuristic: what lasts this long is the key, not a chord
_NEAR = n_frames(0.26)  # heuristic: a singer stays this near the music
_CHORD_WEIGHT = 0.7  # heuristic: against the accents
_FIT_TOGETHER = 8.3  # heuristic: one in ten other songs reaches this at a given place,
_FIT_ANYWHERE = 13.0  # heuristic: and this at its best place
_FIT_IF_AS_LONG = 6.4  # heuristic: even poor singers reach this with their own music
_BETTER_ELSEWHERE = 6.0  # heuristic: a repeat of the same bars seldom gains this much


@dataclass(frozen=True, eq=False)
class Sung:
    classes: np.ndarray  # of each frame's note, as in `Music.notes`; -1 between notes
    accents: Floats

    @classmethod
    def of(cls, frames: Frames, notes: list[Note]) -> "Sung":
        classes = np.full(len(frames), -1)
        for note in notes:
            classes[note.first : note.stop] = round(note.midi * STEPS) % CLASSES
        loudness = 10 ** (LOUDNESS * frames.band_db[:, _VOWEL_BANDS] / 10)
        rises = np.maximum(np.diff(loudness, axis=0, prepend=loudness[:1]), 0).mean(axis=1)
        rises = (rises - smooth(rises, n_frames(1.0))) * (
            smooth(1.0 * (classes >= 0), 2 * _NEAR) > 0
        )
        return cls(classes, rises / (rises.std() + 1e-9))

    def fit_in_key(self, music: Music, shift: int, late: int) -> float:
        """The strength of its notes in the music, were it so many steps high and frames late."""
        frames = np.flatnonzero(self.classes >= 0)
        rows = np.clip(np.rint((frames - late) / STRIDE).astype(int), 0, len(music.notes) - 1)
        return float(music.notes[rows, (self.classes[frames] - shift) % CLASSES].mean())

    def fit_by_lateness(self, music: Music, lates: np.ndarray) -> Floats:
        """The correlation of their accents, were the voice so many frames late."""
        frames = np.arange(len(self.accents))
        moved = (music.accents.take(frames - late, mode="clip") for late in lates)
        return np.array([np.mean(self.accents * each) for each in moved])


def match_by_singing(sung: Sung, music: Music, expected: int, *, as_long: bool) -> int | None:
    """The music's frame at the singing's first: `expected` if that fits. None for another song.

    Two files that are `as_long` as each other were most likely saved together.
    """
    size = STRIDE << ((len(music.accents) + len(sung.accents)) // STRIDE).bit_length()
    both = np.fft.rfft(music.accents, size) * np.fft.rfft(sung.accents, size).conj()
    fit = np.fft.irfft(both) / np.sqrt(len(sung.accents))

    classes, shape = sung.classes[::STRIDE], (size // STRIDE, CLASSES)
    voice = (classes[:, None] == np.arange(CLASSES)).astype(np.float32)
    chords = music.notes - np.column_stack([smooth(each, _KEY_ROWS) for each in music.notes.T])
    in_any_key = np.fft.irfft2(np.fft.rfft2(chords, shape) * np.fft.rfft2(voice, shape).conj())
    fit += _CHORD_WEIGHT * np.repeat(in_any_key.max(axis=1), STRIDE) / np.sqrt(voice.sum() + 1)

    there = fit.take(expected + np.arange(-_NEAR, _NEAR + 1), mode="wrap").max()
    enough = _FIT_IF_AS_LONG if as_long else _FIT_TOGETHER
    if expected < len(music.accents) and there >= max(enough, fit.max() - _BETTER_ELSEWHERE):
        return expected
    best = int(fit.argmax())
    return best - size * (best > len(music.accents)) if fit[best] >= _FIT_ANYWHERE else None
