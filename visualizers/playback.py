"""A take as a file, made in memory: FLAC to keep, and WAV or MP3 to play.

Safari seeks to the wrong moment in FLAC, so no browser is given any.
"""

import hashlib
import io
from typing import Any, NamedTuple

import soundfile

from coach.audio.kept_music import kept_choice
from coach.audio.take import LIFTED, RATE_HZ, Take, export_gain
from coach.listening.analysis import Analysis

_BLOCK = 10 * RATE_HZ  # heuristic: samples at a time, so a long take is not copied
_MUSIC_LEVEL = 0.6  # heuristic: of the voice's, so that the voice leads


class OtherMix(NamedTuple):
    take: Take
    has_music: bool


def other_mix(take: Take, heard: Analysis) -> OtherMix | None:
    """The take without the music that sounds in it, or with the music that was in headphones."""
    if not (backing := heard.backing):
        return None
    if backing.voice is not None:
        return OtherMix(backing.voice_of(take), has_music=False)
    if (music := backing.music_of(take)) is None or not music.any():
        return None
    gain = _MUSIC_LEVEL * take.samples.std() / music.std()
    return OtherMix(take.with_samples(take.samples + gain * music), has_music=True)


def to_flac(take: Take) -> bytes:
    return _encode(take, format="FLAC", subtype="PCM_16", compression_level=0.25)


def to_wav(sound: Take | bytes) -> bytes:
    """Bytes are a FLAC of our own making. Of kept music, it has the version that is sung to."""
    flac = sound if isinstance(sound, bytes) else to_flac(sound)
    file = io.BytesIO()
    with (
        soundfile.SoundFile(io.BytesIO(flac)) as kept,
        soundfile.SoundFile(file, "w", kept.samplerate, 1, format="WAV") as wav,
    ):
        # Streamlit knows a large file by its length and three excerpts, which two WAVs can share.
        wav.comment = hashlib.sha256(flac).hexdigest()
        side = -1 if kept_choice({"comment": kept.comment}) == LIFTED else 0
        for block in kept.blocks(_BLOCK, dtype="int16", always_2d=True):
            wav.write(block[:, side])
    return file.getvalue()


def to_mp3(take: Take) -> bytes:
    """Small enough to send. At a constant rate (96 kbit/s), since browsers seek others loosely."""
    return _encode(take, format="MP3", bitrate_mode="CONSTANT", compression_level=0.77)


def _encode(take: Take, **options: Any) -> bytes:
    gain = export_gain(take.samples)
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", RATE_HZ, 1, **options) as sound:
        for first in range(0, len(take.samples), _BLOCK):
            sound.write(take.samples[first : first + _BLOCK] * gain)
    return file.getvalue()
