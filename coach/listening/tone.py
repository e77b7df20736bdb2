"""How breathy the voice is, whatever the room and the microphone.

In a breathy tone the upper harmonics sink into the noise between them. Echo, hiss and codecs sink
them too, so a small network estimates what a dry recording would have shown.
`fitting/breathiness.py` rebuilds its weights, and `docs/model-cards.md` has its card.
"""

import numpy as np

from coach.arrays import Floats, n_frames, side_by_side, smooth, to_db, windows
from coach.audio.take import Samples, Take
from coach.listening import harmonics
from coach.listening.frames import Frames
from coach.listening.spectra import N_BANDS
from coach.listening.weights import run_network
from coach.notation import hz_to_midi

WEIGHTS_FILE = "breathiness.onnx"
BAND_EDGES_HZ = np.array([0.0, 1000, 2000, 3000, 3700, 5000, 6200, 7600])  # as a 16 kHz file holds
BREATHY_FROM = 50  # the rating at even odds
_POINTS_PER_LOG_ODDS = 15.0  # heuristic: the clearest trained voices rate 0
_POINTS = 1024  # 127 harmonics, which reach the top band from C2
_FLOOR = 1e-7  # heuristic: 70 dB under the voice, nothing is heard
_SOFT_DB = -20.0  # heuristic: softer frames are mostly the room
_LOWEST_MIDI = 38.5  # under E2, harmonics lie too close to hear the noise between them
_DIGITAL_SILENCE_DB = -110.0  # heuristic: no room is this quiet
_QUIET_PERCENT = 5  # heuristic: so much of a take is the room alone
_CONTEXT = n_frames(0.4)  # heuristic: about a syllable
_CHUNK = 512  # frames; heuristic: keeps memory small


def loud_frames(frames: Frames) -> np.ndarray:
    """Those that have a tone to judge."""
    high_enough = hz_to_midi(frames.f0_hz) > _LOWEST_MIDI
    return np.flatnonzero(frames.voiced & high_enough & (frames.level_db > _SOFT_DB))


def levels_db(samples: Samples, times_s: Floats, f0_hz: Floats, index: np.ndarray) -> list[Floats]:
    """At these frames: the first two harmonics, each band's harmonics, and each band's noise."""
    glide = np.gradient(np.log(f0_hz))

    def measured(at: np.ndarray) -> Floats:
        return harmonics.shares(samples, times_s[at], f0_hz[at], glide[at], BAND_EDGES_HZ, _POINTS)

    shares = side_by_side(measured, np.split(index, range(_CHUNK, len(index), _CHUNK)))
    return np.hsplit(to_db(np.concatenate([*shares]) + _FLOOR), [2, len(BAND_EDGES_HZ) + 1])


def _over_room_db(frames: Frames, bands_db: Floats) -> Floats:
    recorded = windows(frames.level_between_db(1000, 3600), 7).min(axis=1) > _DIGITAL_SILENCE_DB
    heard_db = bands_db[recorded] if recorded.any() else bands_db
    return np.asarray(bands_db - np.percentile(heard_db, _QUIET_PERCENT, axis=0))


def features(take: Take, frames: Frames, index: np.ndarray) -> Floats:
    """The network's input: for each of these frames, its own measures and then its neighbours'."""
    times_s = frames.times_s - take.start_s
    first_db, harmonic_db, noise_db = levels_db(take.samples, times_s, frames.f0_hz, index)
    midi = hz_to_midi(frames.f0_hz)
    motion = np.log1p(np.minimum(100 * np.abs(np.gradient(midi)), 100))
    bands_db = to_db((10 ** (frames.band_db / 10)).reshape(len(frames), N_BANDS // 2, 2).sum(2))
    tracks = [
        frames.confidence,
        midi,
        motion,
        np.roll(smooth(motion, 9), 5),  # an echo still holds the pitch of a moment ago
        np.tanh(np.gradient(frames.level_db) / 2),
        np.clip(_over_room_db(frames, bands_db), 0, 40),
        frames.texture,
    ]
    own = np.column_stack(
        [first_db, harmonic_db - noise_db, noise_db, *(track[index] for track in tracks)]
    ).astype(np.float32)
    return np.column_stack([own, *(smooth(column, _CONTEXT) for column in own.T)])


def hear_breathiness(take: Take, frames: Frames) -> Floats:
    """For each frame, the log odds that its tone is breathy; NaN where there is none to judge."""
    odds, index = np.full(len(frames), np.nan, np.float32), loud_frames(frames)
    if len(index):
        odds[index] = run_network(WEIGHTS_FILE, features(take, frames, index)[None])[0, :, 0]
    return odds


def rating(odds: Floats) -> float:
    """Of these frames together, from 0 to 100."""
    return float(np.clip(BREATHY_FROM + _POINTS_PER_LOG_ODDS * np.nanmean(odds), 0, 100))
