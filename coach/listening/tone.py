"""The breathiness index: a linear model, which `fitting/breathiness.py` rebuilds."""

import numpy as np

from coach.arrays import Floats, to_db
from coach.listening import harmonics
from coach.listening.frames import Frames
from coach.listening.weights import load_weights
from coach.notation import hz_to_midi

WEIGHTS_FILE = "breathiness.npz"
AIR_BAND_HZ = (1000.0, 2000.0)  # the middle band of `harmonics`
_WEAK_FIRST_HARMONIC_DB = -15.0  # heuristic
_ROOM_OFFSET_DB = -3.0  # so that added noise leaves the tuning singers' median index unmoved
_MIDDLE_C = 60  # as a MIDI number
_LOW_NOTE_NOISE_DB_PER_OCTAVE = 5.0  # heuristic


def _low_octaves(frames: Frames, index: np.ndarray) -> Floats:
    return np.asarray(np.minimum(hz_to_midi(frames.f0_hz[index]) - _MIDDLE_C, 0) / 12)


def _noise_db(frames: Frames, index: np.ndarray, band: int, room_db: float) -> Floats:
    """Between the harmonics, less what the room would have made anyway."""
    heard = 10 ** (frames.harmonic_db[index, harmonics.NOISE_BANDS][:, band] / 10)
    room = 10 ** ((room_db + _ROOM_OFFSET_DB - frames.level_db[index]) / 10)
    return to_db(np.maximum(heard - room, heard / 10))


def features(frames: Frames, index: np.ndarray, room_db: float = -np.inf) -> Floats:
    """Over these frames, in dB: the first harmonic, the overtones, the noise; and how low it is."""
    levels_db = frames.harmonic_db[index]
    columns = [
        np.maximum(levels_db[:, harmonics.FIRST], _WEAK_FIRST_HARMONIC_DB),
        levels_db[:, harmonics.HARMONIC_BANDS][:, -1],
        _noise_db(frames, index, 1, room_db),
        6 * _low_octaves(frames, index),
    ]
    return np.asarray(np.median(columns, axis=1))


def air_db(frames: Frames, index: np.ndarray, room_db: float) -> float:
    """Noise from 1 to 3.6 kHz, allowing for pitch. It compares passages of one recording."""
    both_db = (_noise_db(frames, index, 1, room_db) + _noise_db(frames, index, 2, room_db)) / 2
    return float(np.median(both_db + _LOW_NOTE_NOISE_DB_PER_OCTAVE * _low_octaves(frames, index)))


def breathiness(frames: Frames, index: np.ndarray, room_db: float = -np.inf) -> float:
    """In dB of noise, or what is worth as much. At 0, breathy and plain are equally likely."""
    weights = load_weights(WEIGHTS_FILE)["weights"]
    return float(features(frames, index, room_db) @ weights[:-1] + weights[-1])
