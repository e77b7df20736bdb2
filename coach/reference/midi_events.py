"""A MIDI file's events, read as far as a player would get.

mido decodes each message. Its own loop over a file would give up all at the first flaw.
"""

import io
import re
from collections import defaultdict, deque
from dataclasses import dataclass, field

from mido.midifiles.midifiles import read_byte, read_file_header, read_message

from coach.errors import CoachError

TEXT = 0x01
NAME = 0x03
INSTRUMENT = 0x04
LYRIC = 0x05
TEMPO = 0x51
_END = 0x2F
_META = 0xFF
_SYSEX = (0xF0, 0xF7)
_CHUNK = re.compile(rb"(?:MTrk|XFKM)\x00(...)", re.S)  # Yamaha keeps words in a chunk of their own


@dataclass(frozen=True)
class Keyed:
    channel: int
    key: int
    start: int  # ticks
    end: int | None  # None if it is never released


@dataclass
class Track:
    notes: list[Keyed] = field(default_factory=list)
    metas: dict[int, list[tuple[int, bytes]]] = field(default_factory=lambda: defaultdict(list))
    last_tick: int = 0
    broken: bool = False  # so notes may have been lost


def read_events(data: bytes, name: str) -> tuple[int, list[Track]]:
    """The header's division of time, and the tracks. Their stated count is not trusted."""
    try:
        division = read_file_header(io.BytesIO(data[data.index(b"MThd") :]))[2]
    except (ValueError, EOFError):
        division = 0
    chunks = list(_CHUNK.finditer(data))
    if not chunks or division == 0 or (division < 0 and not division & 0xFF):
        raise CoachError(f"{name} is a damaged MIDI file. Export it again.")
    stops = [chunk.start() for chunk in chunks[1:]] + [len(data)]
    return division, [
        _track(data[chunk.end() : stop], int.from_bytes(chunk[1]))
        for chunk, stop in zip(chunks, stops, strict=True)
    ]


def _quantity(file: io.BytesIO) -> int:
    """Of at most four bytes, as the standard says. mido would read one of any length."""
    value = 0
    for _ in range(4):
        value = value << 7 | (byte := read_byte(file)) & 0x7F
        if byte < 0x80:
            return int(value)
    raise ValueError(value)


def _track(body: bytes, stated: int) -> Track:
    track, file, running = Track(), io.BytesIO(body), None
    sounding: dict[tuple[int, int], deque[int]] = defaultdict(deque)
    try:
        while file.tell() < len(body):
            tick = track.last_tick + _quantity(file)
            if (status := read_byte(file)) == _META:
                if (kind := read_byte(file)) == _END:
                    break
                track.metas[kind].append((tick, file.read(_quantity(file))))
            elif status in _SYSEX:
                file.seek(_quantity(file), io.SEEK_CUR)
            else:
                running = status if 0x80 <= status < 0xF0 else running
                first = [status] * (status < 0x80)
                message = read_message(file, running if first else status or 0, first, 0, clip=True)
                if message.type in ("note_on", "note_off"):
                    starts = sounding[message.channel, message.note]
                    if message.type == "note_on" and message.velocity:
                        starts.append(tick)
                    elif starts:
                        track.notes.append(
                            Keyed(message.channel, message.note, starts.popleft(), tick)
                        )
            track.last_tick = tick
    except (EOFError, OSError, ValueError, TypeError):
        track.broken = stated - file.tell() > len(b"\0\xff\x2f\0")
    track.broken |= file.tell() >= len(body) and stated - len(body) > len(b"\0\xff\x2f\0")
    track.notes += [
        Keyed(*key, start, None) for key, starts in sounding.items() for start in starts
    ]
    return track
