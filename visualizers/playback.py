"""A take as a file that browsers play and seek exactly, made in memory."""

import io
from typing import Any

import soundfile

from coach.audio.take import RATE_HZ, Take, export_gain

_BLOCK = 10 * RATE_HZ  # heuristic: samples at a time, so a long take is not copied


def to_flac(take: Take) -> bytes:
    return _encode(take, format="FLAC", subtype="PCM_16", compression_level=0.25)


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
