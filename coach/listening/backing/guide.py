"""The singer on a record or a karaoke track, who must never pass for the one who sings along."""

import numpy as np
import soxr

from coach.arrays import Floats, Mask, close_gaps, drop_short, runs, smooth
from coach.audio.take import RATE_HZ, Samples
from coach.errors import NoSingingError
from coach.listening.backing.locating import Piece
from coach.listening.backing.removal import misfit

_RATE_HZ = 8000  # heuristic: holds the pitch of any voice
_BLOCK_S = 0.05
_RINGING = 9  # blocks; heuristic
# Heuristic, and of the power that was taken out. A long echo leaves nearly the first.
_SURELY_HERS, _MAYBE_HERS = 0.12, 0.02
_BAND_GAIN = 0.05  # heuristic: in `misfit`, by which a band that sounds explains more
_QUIETEST = 0.5  # heuristic: of its mean, so that a room's own noise is no voice in a rest
_LEAST_S, _LEAST_SHARE = 1.0, 0.02  # heuristic: of the take, that must surely be hers
_SYLLABLE, _PAUSE = 4, 10  # blocks; heuristic
ONLY_THE_SONG = (
    "Only the song's own singer can be heard. If you were singing, turn the music down, come "
    "closer to the microphone, or wear headphones."
)


def version_heard(
    samples: Samples, backing: Samples, with_guide: Samples, pieces: list[Piece]
) -> Samples | None:
    """One of the two. None if the take is the very voice that was mixed in, with no band."""
    plain, guided, alone = (
        misfit(samples, each, pieces) for each in (backing, with_guide, with_guide - backing)
    )
    if plain < min(guided, alone):
        return backing
    return with_guide if guided < alone - _BAND_GAIN else None


def only_hers(rest: Samples, removed: Samples) -> Samples:
    """Silent wherever `rest` may be no more than a trace of the guide singer."""
    shares, sure = _shares(rest, removed)
    if _too_few(sure):
        raise NoSingingError(ONLY_THE_SONG)
    sung = np.zeros(len(sure), bool)
    for first, stop in runs(close_gaps(shares > _MAYBE_HERS, _SYLLABLE)):
        sung[first:stop] = sure[first:stop].any()
    kept = np.minimum(2 * smooth(1.0 * close_gaps(sung, _PAUSE), _PAUSE + 1), 1)
    middles = (np.arange(len(kept)) + 0.5) * _BLOCK_S * RATE_HZ
    return np.asarray(rest * np.interp(np.arange(len(rest)), middles, kept), np.float32)


def is_a_trace(rest: Samples, removed: Samples) -> bool:
    return _too_few(_shares(rest, removed)[1])


def _too_few(sure: Mask) -> bool:
    return bool(sure.sum() < max(_LEAST_S / _BLOCK_S, _LEAST_SHARE * len(sure)))


def _shares(rest: Samples, removed: Samples) -> tuple[Floats, Mask]:
    """With the blocks that are surely hers."""
    taken = _powers(removed)
    shares = _powers(rest) / np.maximum(smooth(taken, _RINGING), _QUIETEST * taken.mean())
    return shares, drop_short(shares > _SURELY_HERS, _SYLLABLE)


def _powers(samples: Samples) -> Floats:
    """In each block, with the bass turned down."""
    narrow, size = (
        np.diff(soxr.resample(samples, RATE_HZ, _RATE_HZ, "LQ")),
        round(_BLOCK_S * _RATE_HZ),
    )
    return np.asarray(np.pad(narrow, (0, -len(narrow) % size)).reshape(-1, size).var(axis=1))
