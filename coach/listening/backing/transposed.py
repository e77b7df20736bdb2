"""A backing that the player moved to another key, and that a loudspeaker played into the take.

Each player shifts pitch in its own way, so the wave cannot be matched or cancelled. The notes
can be matched, and the take is turned down wherever they explain it.
"""

from itertools import pairwise

import numpy as np
import soxr

from coach.arrays import Floats, Mask
from coach.audio.take import RATE_HZ, Samples
from coach.listening.backing.locating import Piece
from coach.listening.backing.removal import SIZE, blurred, ringing
from coach.listening.backing.transform import cut, power, sound_of, spectra_of

MAX_SEMITONES = 6  # half an octave each way reaches every key
_RATE_HZ = 8000
_WINDOW, _HOP = 1024, 256  # samples
_STEPS = 3  # in a semitone
_GRID = 110 * 2 ** (np.arange(60 * _STEPS) / (12 * _STEPS)) * _WINDOW / _RATE_HZ  # bins, from A2
_AROUND = 4 * _STEPS  # heuristic: a note stands over so much to each side
_LASTING = 48  # rows; heuristic: what lasts a second and a half to each side is the key
_CHUNK = 1024  # rows
_PROBE_S = 90  # heuristic: so much of the take is enough
_PIECE_S = 40  # heuristic
_MIN_FIT = 0.12  # heuristic: a correlation
_RIVAL_SHARE = 0.7  # heuristic: of it, which no other key may reach
_LOUD_QUANTILE = 0.7  # heuristic: a frequency's gain is read where the music has most of it
_OVERSTATED = 2.0  # heuristic
_MIN_GAIN = 0.1  # heuristic


def locate_transposed(samples: Samples, backing: Samples) -> tuple[int, list[Piece]] | None:
    """The semitones by which it was raised, and where it lies. None if not in another key."""
    first = max(len(samples) - _PROBE_S * RATE_HZ, 0) // 2
    take, music = _notes(samples[first : first + _PROBE_S * RATE_HZ]), _notes(backing)
    size, reach = 1 << (len(take) + len(music)).bit_length(), MAX_SEMITONES * _STEPS
    heard = np.fft.rfft(take, size, axis=0, norm="ortho").conj()
    given = np.pad(np.fft.rfft(music, size, axis=0, norm="ortho"), ((0, 0), (reach, reach)))
    shifts = range(-MAX_SEMITONES, MAX_SEMITONES + 1)
    crosses = [
        np.einsum("tf,tf->t", heard, given[:, reach - shift * _STEPS :][:, : len(_GRID)])
        for shift in shifts
    ]
    fits = np.fft.irfft(crosses, norm="forward") / (min(len(take), len(music)) * len(_GRID))
    tops = fits.max(axis=1)
    best = int(tops.argmax())
    if not shifts[best] or tops[best] < max(_MIN_FIT, np.sort(tops)[-2] / _RIVAL_SHARE):
        return None
    row = int(fits[best].argmax())
    before, at, after = fits[best].take([row - 1, row, row + 1], mode="wrap")
    rows = row - size * (row > len(music)) + (before - after) / (2 * (before - 2 * at + after))
    lag = float(rows) * _HOP * RATE_HZ / _RATE_HZ - first
    edges = np.linspace(0, len(samples), 2 + len(samples) // (_PIECE_S * RATE_HZ)).astype(int)
    pieces = [Piece(a, b, lag, heard=(True,)) for a, b in pairwise(edges.tolist())]
    return shifts[best], pieces


def _notes(samples: Samples) -> Floats:
    """In standard deviations: what stands over its neighbours in pitch and in time."""
    narrow = soxr.resample(samples / (samples.std() + 1e-20), RATE_HZ, _RATE_HZ, "LQ")
    below, rows = _GRID.astype(int), []
    for first in range(0, len(narrow) + 1, _CHUNK * _HOP):
        chunk = cut(narrow, first - _WINDOW, min(first + _CHUNK * _HOP, len(narrow)) + _WINDOW)
        powers = power(spectra_of(chunk, _WINDOW, _HOP))[_WINDOW // _HOP : -(_WINDOW // _HOP)]
        level = np.log(powers[:_CHUNK] + 1e-5)
        rows.append(level[:, below] + np.float32(_GRID - below) * np.diff(level)[:, below])
    over = np.maximum(_less_its_mean(np.concatenate(rows).T, _AROUND).T, 0)
    changes = _less_its_mean(np.sqrt(over), _LASTING)
    return np.asarray(changes / (changes.std() + 1e-20))


def _less_its_mean(rows: Floats, reach: int) -> Floats:
    sums = np.cumsum(np.pad(rows, ((reach + 1, reach), (0, 0)), "edge"), axis=0, dtype=float)
    means = (sums[2 * reach + 1 :] - sums[: len(rows)]) / (2 * reach + 1)
    return np.asarray(rows - means, np.float32)


def turned_down(semitones: int, heard: Samples, music: Samples, inside: Mask) -> Samples:
    """`heard` without what the music explains, were it so much higher."""
    if not (music.any() and heard.any()):
        return heard
    scale = heard.std()
    take, played = spectra_of(heard / scale, SIZE), power(spectra_of(music / music.std(), SIZE))
    sources = np.rint(np.arange(take.shape[1]) / 2 ** (semitones / 12)).astype(int)
    expected = ringing(played.take(sources, axis=1, mode="clip")) + 1e-12
    found = blurred(power(take)) + 1e-20
    count = max(round((1 - _LOUD_QUANTILE) * inside.sum()), 1)
    loudest = np.argpartition(-expected * inside[:, None], count - 1, axis=0)[:count]
    gains = np.median(np.take_along_axis(found / expected, loudest, 0), axis=0)
    kept = np.maximum(1 - _OVERSTATED * gains * expected / found, _MIN_GAIN)
    return np.asarray(sound_of(take * kept, len(heard)) * scale)
