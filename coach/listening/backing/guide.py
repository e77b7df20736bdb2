"""The singer on a record or a karaoke track, who must never pass for the one who sings along."""

import numpy as np
import soxr

from coach.arrays import Floats, close_gaps, drop_short, smooth
from coach.audio.take import RATE_HZ, Samples
from coach.errors import NoSingingError
from coach.listening.backing.locating import Piece, sounds_in
from coach.listening.backing.removal import remove
from coach.listening.check import MIN_SOUND_S

_RATE_HZ = 8000  # heuristic: holds the pitch of any voice
_BLOCK_S = 0.05
_RINGING = 9  # blocks; heuristic
_REST_SHARE = 0.02  # heuristic: of the guide's mean power
_BAND_SHARE = 0.05  # heuristic: of what the band should have in the guide's rests
_HERS = 0.02  # heuristic: of the power that was taken out; what no filter predicts leaves less
_SYLLABLE, _PAUSE = 4, 10  # blocks; heuristic
_ONLY_THE_SONG = (
    "Only the song's own singer can be heard. If you were singing, turn the music down, come "
    "closer to the microphone, or wear headphones."
)


def guide_sounds(rest: Samples, backing: Samples, with_guide: Samples, pieces: list[Piece]) -> bool:
    """`rest` is the take with only the backing taken out."""
    return sounds_in(rest, remove(_played(with_guide, pieces), backing, pieces))


def band_sounds(
    removed: Samples, backing: Samples, with_guide: Samples, pieces: list[Piece]
) -> bool:
    """Not if the take is the very voice that was mixed into the record, with no band."""
    whole = _played(with_guide, pieces)
    guide, due, found = map(_powers, (whole - _played(backing, pieces), whole, removed))
    rests = smooth(guide, _RINGING) < _REST_SHARE * guide.mean()
    return bool(found[rests].sum() * due.sum() >= _BAND_SHARE * due[rests].sum() * found.sum())


def only_hers(rest: Samples, removed: Samples) -> Samples:
    """Silent wherever `rest` may be no more than a trace of the guide singer."""
    hers = _powers(rest) > _HERS * smooth(_powers(removed), _RINGING)
    sung = drop_short(
        hers & (smooth(_powers(rest), 3) > _HERS * _powers(removed).mean()), _SYLLABLE
    )
    if sung.sum() * _BLOCK_S < MIN_SOUND_S / 2:
        raise NoSingingError(_ONLY_THE_SONG)
    kept = np.minimum(2 * smooth(1.0 * close_gaps(sung, _PAUSE), _PAUSE + 1), 1)
    middles = (np.arange(len(kept)) + 0.5) * _BLOCK_S * RATE_HZ
    return np.asarray(rest * np.interp(np.arange(len(rest)), middles, kept), np.float32)


def _played(music: Samples, pieces: list[Piece]) -> Samples:
    return np.concatenate([piece.music(music) for piece in pieces])


def _powers(samples: Samples) -> Floats:
    """In each block, with the bass turned down."""
    narrow, size = (
        np.diff(soxr.resample(samples, RATE_HZ, _RATE_HZ, "LQ")),
        round(_BLOCK_S * _RATE_HZ),
    )
    return np.asarray(np.pad(narrow, (0, -len(narrow) % size)).reshape(-1, size).var(axis=1))
