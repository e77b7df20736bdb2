"""How long a WAV or MP3 file says it is. FFmpeg quietly goes by the file's size instead."""

import os
import re
import struct
from typing import BinaryIO

_MAX_CHUNKS = 64  # heuristic: before a WAV's sound
_UNKNOWN_SIZE = 0x7FFF0000  # from here up, a size is a streaming recorder's placeholder
_RUN_ON_S = 0.5  # heuristic: less after the sound is padding
_TAG = re.compile(rb"\0?(?:ID3|TAG|APETAGEX)")
_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w -]{3}")
_MP3_HEAD_BYTES = 2048  # holds the first frame, and some padding
_MP3_HEADER = re.compile(
    rb"\xff([\xe2\xe3\xf2\xf3\xfa\xfb])(.).{10,35}?(Xing|Info|VBRI)(.{14})", re.S
)
_MP3_RATES_HZ = (44_100, 48_000, 32_000, 0)  # halved by MPEG-2, and again by 2.5


def promised_s(source: BinaryIO) -> float | None:
    """None for another format, or where the header does not say."""
    if sound := _wav_sound(source):
        _, size, per_s = sound
        return size / per_s
    return _mp3_length_s(source)


def wav_runs_on(source: BinaryIO) -> bool:
    """Whether more sound follows the stated end, as when a recorder died before updating it."""
    if not (sound := _wav_sound(source)):
        return False
    first, size, per_s = sound
    left = source.seek(0, os.SEEK_END) - first - size
    source.seek(first + size)
    after = source.read(9)
    is_chunk = any(
        _CHUNK_NAME.match(each) and int.from_bytes(each[4:8], "little") <= left
        for each in (after, after[1:])
    )
    return left > _RUN_ON_S * per_s and not is_chunk and not _TAG.match(after)


def _wav_sound(source: BinaryIO) -> tuple[int, int, int] | None:
    """Where the sound starts, its stated size, and its bytes a second."""
    source.seek(0)
    head, per_s = source.read(12), 0
    for _ in range(_MAX_CHUNKS if head[:4] + head[8:] == b"RIFFWAVE" else 0):
        name, size = struct.unpack("<4sI", source.read(8).ljust(8, b"\0"))
        first = source.tell()
        if name == b"fmt ":
            per_s = int.from_bytes(source.read(12)[8:], "little")
        elif name == b"data":
            return (first, size, per_s) if per_s and 0 < size < _UNKNOWN_SIZE else None
        source.seek(first + size + size % 2)
    return None


def _mp3_length_s(source: BinaryIO) -> float | None:
    source.seek(0)
    head = source.read(10)
    if not head.startswith((b"ID3", b"\xff")):
        return None
    tag_size = sum((byte & 0x7F) << 7 * n for n, byte in enumerate(reversed(head[6:])))
    source.seek(10 + tag_size if head.startswith(b"ID3") else 0)
    if not (found := _MP3_HEADER.search(source.read(_MP3_HEAD_BYTES))):
        return None
    version, kind, fields = found[1][0] >> 3 & 3, found[3], found[4]
    frames = int.from_bytes(fields[10:] if kind == b"VBRI" else fields[4:8] * (fields[3] & 1))
    rate_hz = _MP3_RATES_HZ[found[2][0] >> 2 & 3] / {3: 1, 2: 2, 0: 4}[version]
    return frames * (1152 if version == 3 else 576) / rate_hz if frames and rate_hz else None
