"""The one way that a page plays a sound."""

from dataclasses import dataclass, field

import streamlit as st

from app.state.visit import brief_state, visit
from coach.audio.take import Take
from visualizers.playback import to_wav

_MAX_UNPACKED = 3  # a take, its other mix and its music, which every rerun of its page plays
_SLOW_BYTES = 2 * 2**20  # heuristic: a smaller FLAC unpacks in a few hundredths of a second


@dataclass
class _Unpacked:
    """While a sound is on the page, Streamlit holds these very bytes."""

    wavs: dict[bytes, bytes] = field(default_factory=dict)  # by their FLAC, the latest last


def player(sound: Take | bytes) -> None:
    """Bytes are a FLAC of our own making, a recorder's WAV, or a saved comparison's MP3."""
    if isinstance(sound, Take):
        st.audio(to_wav(sound))
    elif sound.startswith(b"fLaC"):
        st.audio(_unpacked(sound) if len(sound) > _SLOW_BYTES else to_wav(sound))
    else:
        st.audio(sound, format="audio/wav" if sound.startswith(b"RIFF") else "audio/mpeg")


def _unpacked(flac: bytes) -> bytes:
    kept = brief_state(_Unpacked)
    wav = kept.wavs.pop(flac, None) or to_wav(flac)
    kept.wavs = dict([*kept.wavs.items(), (flac, wav)][-_MAX_UNPACKED:])
    return wav


def forget() -> None:
    """For when a take is erased."""
    visit().brief_states.pop(_Unpacked, None)
