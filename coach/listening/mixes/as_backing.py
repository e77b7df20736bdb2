"""A whole song that was given as the backing, with its singer still in it."""

import numpy as np

from coach.audio.take import Take
from coach.errors import NoSingingError
from coach.listening.backing import Backing
from coach.listening.backing.guide import ONLY_THE_SONG, is_a_trace
from coach.listening.mixes.separation import separate

_UNSUNG = 0.2  # heuristic: a frame is sung when its chance of no voice is under this
_SUNG_SHARE = 0.1  # heuristic: of the frames; an instrument passes for a voice in fewer


def require_another_voice(backing: Backing, take: Take) -> None:
    """Raises `NoSingingError` if what the music left may be only the trace of its own singer."""
    if backing.voice is None or take.backing is None or backing.guide_sounded:
        return
    if is_a_trace(backing.voice, take.samples - backing.voice):
        played = backing.music_of(take)
        assert played is not None
        if np.mean(separate(played[None]).chances[:, -1] < _UNSUNG) > _SUNG_SHARE:
            raise NoSingingError(ONLY_THE_SONG)
