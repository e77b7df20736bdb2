"""Her part of what the microphone heard during a turn, without the speaker's."""

import numpy as np

from coach.arrays import Floats, close_gaps, drop_short, smooth, windows
from coach.audio.take import RATE_HZ, Samples, Take
from coach.listening.backing.locating import Piece, locate
from coach.listening.backing.removal import remove
from coach.listening.backing.transform import cut
from coach.practice.lessons.turns import Turn

# All heuristic.
_EARLY_S = 0.3  # by which she may come in before her time
_UNHEARD = 0.003  # of her power: with less before she sings, she has headphones
_BLOCK = RATE_HZ // 20
_RINGING = 7  # blocks, for a room and for doubt about the delay
_LOUD_SHARE = 0.1  # of the mean power, over which the speaker is playing
_OVER_SPEAKER = 8.0  # in power
_WITH_GUIDE = 2.0  # times the guide's own power, so she is about as loud as it
_SYLLABLE, _PAUSE = 3, 4  # blocks


def her_voice(heard: Samples, turn: Turn) -> Take:
    """Both are on one clock. It is silent wherever only the speaker may be sounding."""
    first = round((turn.her_s - _EARLY_S) * RATE_HZ)
    if turn.is_accompanied and heard[:first].var() > _UNHEARD * heard[first:].var():
        played = cut(turn.sound.samples, 0, len(heard))
        pieces = locate(heard, played) or [Piece(0, len(heard), 0.0, heard=(True,))]
        rest = remove(heard, played, pieces)
        heard = rest * _hers(rest, heard, played, turn)
    return Take("try", heard[first:], len(heard) / RATE_HZ, first / RATE_HZ)


def _hers(rest: Samples, heard: Samples, played: Samples, turn: Turn) -> Samples:
    """Before her turn she is silent, which shows how much of the speaker no filter took out."""
    left, whole, due = _powers(rest), _powers(heard), _powers(played)
    at_s = np.arange(len(due)) * _BLOCK / RATE_HZ
    before = (due > _LOUD_SHARE * due.mean()) & (at_s < turn.her_s - _EARLY_S)
    counting = before & (at_s >= turn.count_s)
    if not counting.any():
        return np.zeros(len(rest), np.float32)
    # The guide has just played by itself. This holds even where a slip in time spoils the filter.
    sung = at_s >= turn.her_s
    louder = whole[sung].sum() * due[before].sum() / (due[sung].sum() * whole[before].sum() + 1e-20)
    if turn.task.guide == "voice" and louder < _WITH_GUIDE:
        return np.zeros(len(rest), np.float32)
    # With headphones she may hum along as she listens, but then the ticks are not heard.
    leak = min(np.median(left[before] / due[before]), np.median(whole[counting] / due[counting]))
    hers = left > _OVER_SPEAKER * leak * windows(due, _RINGING).mean(axis=1)
    kept = np.minimum(3 * smooth(1.0 * close_gaps(drop_short(hers, _SYLLABLE), _PAUSE), 3), 1)
    middles = (np.arange(len(kept)) + 0.5) * _BLOCK
    return np.asarray(np.interp(np.arange(len(rest)), middles, kept), np.float32)


def _powers(samples: Samples) -> Floats:
    return np.asarray(np.pad(samples, (0, -len(samples) % _BLOCK)).reshape(-1, _BLOCK).var(axis=1))
