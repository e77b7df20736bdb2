"""Follows the voice's pitch through backing or a crowd, where a general tracker strays.

A small convolutional network scores each candidate pitch by its harmonics. `fitting/follower.py`
rebuilds its weights, and `docs/model-cards.md` has its card.
"""

from functools import cache

import numpy as np

from coach.arrays import Floats, to_db
from coach.audio.take import Samples
from coach.listening import spectra
from coach.listening.weights import run_network
from coach.notation import midi_to_hz

WEIGHTS_FILE = "follower.onnx"
CANDIDATES = np.arange(35, 89, 0.5)  # MIDI numbers, B1 to E6
_STEP_SEMITONES = 0.25  # half the step between candidates
_GRID = np.arange(CANDIDATES[0] - 12, 119, _STEP_SEMITONES)  # up to 7.8 kHz
# The halves are the gaps between harmonics, which tell a pitch from its octaves.
_MULTIPLES = {
    spectra.LONG: (0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8),
    spectra.SHORT: (1, 2, 3, 4),
}
_FLOOR_DB = -80.0  # heuristic
_SURE = 0.8  # heuristic
_POSSIBLE = 0.08  # heuristic
_JUMP_SEMITONES = 0.7  # heuristic: more in one frame breaks the line
_PEAK = np.arange(-2, 3)  # a semitone to each side of the best candidate


@cache
def _filters(size: int) -> Floats:
    """Triangles on `_GRID`, never narrower than one bin."""
    bins_hz, centres_hz = spectra.bin_hz(size)[:, None], midi_to_hz(_GRID)
    widths_hz = np.maximum(midi_to_hz(_GRID + 2 * _STEP_SEMITONES) - centres_hz, bins_hz[1])
    return np.asarray(np.maximum(1 - np.abs(bins_hz - centres_hz) / widths_hz, 0), np.float32)


def levels(samples: Samples) -> Floats:
    """The spectrum on `_GRID` under each window, side by side, from about -1 to 1."""
    powers = [spectra.power(spectra.stft(samples, size)) @ _filters(size) for size in _MULTIPLES]
    return (np.maximum(to_db(np.hstack(powers)), _FLOOR_DB) / 25 + 2).astype(np.float32)


def harmonic_columns() -> np.ndarray:
    """For each candidate, the columns of `levels` that the network reads."""
    blocks = []
    for window, multiples in enumerate(_MULTIPLES.values()):
        steps = (CANDIDATES[:, None] + 12 * np.log2(multiples) - _GRID[0]) / _STEP_SEMITONES
        blocks.append(np.minimum(np.rint(steps), len(_GRID) - 1).astype(int) + window * len(_GRID))
    return np.hstack(blocks)


def track(samples: Samples) -> tuple[Floats, Floats]:
    """For every frame, a pitch in Hz, and 1 where the voice is on it or else 0."""
    logits = run_network(WEIGHTS_FILE, levels(samples)[None])[0]  # the last is for no voice
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    best = np.clip(logits[:, :-1].argmax(axis=1), _PEAK[-1], len(CANDIDATES) - 1 - _PEAK[-1])
    peak = best[:, None] + _PEAK
    own = np.take_along_axis(odds, peak, 1) + 1e-20
    midi, chance = np.average(CANDIDATES[peak], 1, own), own.sum(axis=1) / odds.sum(axis=1)
    # A doubtful frame counts if the line runs on unbroken to a sure one.
    possible = chance > _POSSIBLE
    joined = possible[1:] & possible[:-1] & (np.abs(np.diff(midi)) < _JUMP_SEMITONES)
    lines = np.cumsum(np.r_[0, ~joined])
    return midi_to_hz(midi), np.isin(lines, lines[chance >= _SURE]).astype(np.float32)
