"""What dominates each moment: singing, speech, an instrument or noise.

A small convolutional network reads the frame tracks. `fitting/scene.py` rebuilds its weights, and
`docs/model-cards.md` has its card.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from coach.arrays import Floats, Mask
from coach.listening import harmonics
from coach.listening.frames import Frames
from coach.listening.spectra import N_BANDS
from coach.listening.weights import run_network
from coach.notation import hz_to_midi


class Source(IntEnum):
    SINGING = 0
    SPEECH = 1
    INSTRUMENT = 2
    NOISE = 3


# The network's further outputs, after one for each source.
BACKING = 4
CROWD = 5
WORDS = 6
N_OUTPUTS = 7
STRIDE = 2  # frames for each step of the network
WEIGHTS_FILE = "scene.onnx"
_N_PROSODY = 7  # the features of pitch and level, which come first


@dataclass(frozen=True, eq=False)
class Scene:
    """Probabilities for each frame."""

    source: Floats  # one column for each `Source`
    backing: Floats  # instruments behind the voice
    crowd: Floats  # chatter or noise behind the voice
    words: Floats  # lyrics rather than one vowel


def features(frames: Frames) -> Floats:
    """The network's input: one row for every `STRIDE` frames."""
    voiced = frames.voiced
    midi = hz_to_midi(frames.f0_hz)
    step_cents = 100 * np.diff(midi, prepend=midi[0]) * (voiced & np.roll(voiced, 1))
    level_db = np.maximum(frames.level_db, -50.0)
    columns = [
        frames.confidence * frames.sounding,
        voiced * (midi - 60) / 12,
        np.tanh(step_cents / 10),
        np.tanh(step_cents / 60),
        np.log1p(np.minimum(np.abs(step_cents), 300)) / 3,
        level_db / 20 + 1,
        np.tanh(np.diff(level_db, prepend=level_db[0]) / 4),
        (np.maximum(frames.band_db - frames.level_db[:, None], -50) / 20 + 1)
        * frames.sounding[:, None],
        (np.maximum(frames.harmonic_db, -45) / 20 + 1) * voiced[:, None],
        frames.texture * frames.sounding[:, None],
    ]
    rows = np.column_stack(columns).astype(np.float32)
    rows = np.pad(rows, ((0, -len(rows) % STRIDE), (0, 0)), "edge")
    return rows.reshape(len(rows) // STRIDE, -1)


def timbre_columns(n_columns: int) -> Mask:
    """Which features describe the shape of the spectrum."""
    place = np.arange(n_columns) % (n_columns // STRIDE) - _N_PROSODY
    return (place >= 0) & (place < N_BANDS + harmonics.N_COLUMNS)


def hear_scene(frames: Frames) -> Scene:
    rows = features(frames)
    # A second opinion, deaf to timbre, keeps a voice or microphone from deciding what is singing.
    both = np.stack([rows.T, (rows * ~timbre_columns(rows.shape[1])).T])
    logits, deaf = np.clip(run_network(WEIGHTS_FILE, both), -30, 30).transpose(0, 2, 1)
    logits[:, : len(Source)] = (logits + deaf)[:, : len(Source)] / 2
    odds = np.exp(np.repeat(logits, STRIDE, axis=0)[: len(frames)])
    source = odds[:, : len(Source)] / odds[:, : len(Source)].sum(axis=1, keepdims=True)
    chance = odds / (1 + odds)
    return Scene(source, chance[:, BACKING], chance[:, CROWD], chance[:, WORDS])
