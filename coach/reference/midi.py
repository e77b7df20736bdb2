"""The parts of a MIDI file: one for each track and channel, without the drums."""

import io
from collections.abc import Callable

import mido
import numpy as np

from coach.errors import CoachError
from coach.reference.melody import Target
from coach.reference.parts import Part

MAX_MIDI_MB = 1  # heuristic: far more than a song needs
_DRUMS = 9  # General MIDI's channel 10, counted from zero
_USUAL_TEMPO = 500_000  # microseconds a beat: the MIDI standard's default


def _clock(file: "mido.MidiFile") -> Callable[[int], float]:
    """Ticks to seconds, through every change of tempo."""
    if file.ticks_per_beat < 0:  # frames a second, and ticks a frame
        per_s = -(file.ticks_per_beat >> 8) * (file.ticks_per_beat & 0xFF)
        return lambda tick: float(tick / per_s)
    tempos, last = {0: _USUAL_TEMPO}, 1
    for track in file.tracks:
        tick = 0
        for message in track:
            tick += message.time
            last = max(last, tick + 1)
            if message.type == "set_tempo":
                tempos[tick] = message.tempo
    ticks = [*sorted(tempos), last]
    lengths_s = np.diff(ticks) * [tempos[tick] / 1e6 / file.ticks_per_beat for tick in ticks[:-1]]
    times_s = np.r_[0, np.cumsum(lengths_s)]
    return lambda tick: float(np.interp(tick, ticks, times_s))


def read_midi(data: bytes, name: str) -> list[Part]:
    if len(data) > MAX_MIDI_MB * 2**20:
        raise CoachError(f"{name} is larger than the limit of {MAX_MIDI_MB} MB for a MIDI file.")
    try:
        file = mido.MidiFile(file=io.BytesIO(data[data.index(b"MThd") :]), clip=True)
        seconds = _clock(file)
        return [part for track in file.tracks for part in _parts(track, seconds)]
    except Exception:  # mido has no one error for a damaged file
        raise CoachError(f"{name} is a damaged MIDI file. Export it again.") from None


def _parts(track: "mido.MidiTrack", seconds: Callable[[int], float]) -> list[Part]:
    parts: dict[int, Part] = {}
    sounding: dict[tuple[int, int], list[int]] = {}
    tick, words = 0, ""

    def end(channel: int, key: int, began: int) -> None:
        part = parts.setdefault(channel, Part(" ".join(track.name.replace("\0", "").split())))
        part.notes.append(Target(seconds(began), seconds(tick), key))

    for message in track:
        tick += message.time
        if message.type == "lyrics":
            words += message.text
        elif message.type in ("note_on", "note_off") and message.channel != _DRUMS:
            starts = sounding.setdefault((message.channel, message.note), [])
            if message.type == "note_on" and message.velocity:
                starts.append(tick)
            elif starts:
                end(message.channel, message.note, starts.pop(0))
    for (channel, key), starts in sounding.items():
        for began in starts:
            end(channel, key, began)
    if len(parts) == 1:
        next(iter(parts.values())).lyrics = words.strip()
    return [parts[channel] for channel in sorted(parts)]
