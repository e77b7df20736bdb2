"""A real take with real talk in its middle."""

from functools import cache

import numpy as np

from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ
from coach.reference.performance import listen
from tests.support import take_of


@cache
def talk_between_songs(singing):
    """The take, what is heard in it, and where the talk is."""
    song = load_take(singing / "vocadito" / "vocadito_14.flac").samples[: 7 * RATE_HZ]
    talk = load_take(singing / "gtsinger" / "EN-Alto-2_register_speech.flac").samples
    pause = np.zeros(RATE_HZ, np.float32)
    take = take_of(np.concatenate([song, pause, talk * song.std() / talk.std(), pause, song]))
    return take, listen(take), (8, 8 + len(talk) / RATE_HZ)


def loudness(samples, rate_hz, span_s):
    """Of that span, as a share of the first song's."""
    first, stop = (round(at_s * rate_hz) for at_s in span_s)
    return samples[first:stop].std() / samples[: 7 * rate_hz].std()
