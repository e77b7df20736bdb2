"""The pitch and the notes of a take, as data or as MIDI."""

import io
import math

import mido
import numpy as np
from pydantic import BaseModel

from coach.arrays import HOP_S
from coach.audio.take import Take
from coach.listening import check, pitch
from coach.listening.frames import measure_frames
from coach.listening.notes import find_notes
from coach.listening.tuning import find_tuning
from coach.listening.vibrato import find_vibrato
from coach.notation import hz_to_midi, midi_to_hz
from coach.schema import TakeInfo

_TICKS_PER_S = 960  # a MIDI file's defaults: 480 a beat, and 120 beats a minute
_VELOCITY = 80  # mezzo forte


class PitchTrack(BaseModel):
    time_s: list[float]
    f0_hz: list[float | None]


class SungNote(BaseModel):
    start_s: float
    end_s: float
    pitch_hz: float


class Transcription(BaseModel):
    take: TakeInfo
    pitch: PitchTrack
    notes: list[SungNote]
    tuning_cents: float | None  # the singer's tuning against A440, where it is clear

    def midi_number(self, note: SungNote) -> int:
        """The nearest key in the singer's own tuning."""
        return round(hz_to_midi(note.pitch_hz) - (self.tuning_cents or 0) / 100)

    def to_midi(self) -> bytes:
        """A standard MIDI file whose times are the recording's."""
        track, now = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=500_000)]), 0
        for note in self.notes:
            for kind, at_s in (("note_on", note.start_s), ("note_off", note.end_s)):
                tick = max(round(at_s * _TICKS_PER_S), now)
                key = self.midi_number(note)
                track.append(mido.Message(kind, note=key, velocity=_VELOCITY, time=tick - now))
                now = tick
        file = io.BytesIO()
        mido.MidiFile(type=0, ticks_per_beat=_TICKS_PER_S // 2, tracks=[track]).save(file=file)
        return file.getvalue()


def transcribe(take: Take) -> Transcription:
    """Follows whatever has a pitch, so a melody played on an instrument is transcribed too."""
    check.require_sound(take)
    frames = measure_frames(take)
    midi = pitch.contour(frames.f0_hz, frames.voiced)
    notes = find_notes(find_vibrato(midi)[0], frames.level_db)
    tuning = find_tuning(notes)

    # The frames cover only the sound; the track covers the whole take.
    first = math.ceil((take.start_s - frames.origin_s) / HOP_S)
    index = np.arange(first, math.ceil((take.end_s - frames.origin_s) / HOP_S))
    heard = np.pad(midi, 1, constant_values=np.nan).take(index + 1, mode="clip")

    def time_s(frame: int) -> float:
        return round(min(max(take.start_s, frames.time_s(frame)), take.end_s), 4)

    return Transcription(
        take=take.info(),
        pitch=PitchTrack(
            time_s=[time_s(frame) for frame in index.tolist()],
            f0_hz=[None if math.isnan(m) else round(midi_to_hz(m), 2) for m in heard.tolist()],
        ),
        notes=[
            SungNote(
                start_s=time_s(note.first),
                end_s=time_s(note.stop),
                pitch_hz=round(midi_to_hz(note.midi), 2),
            )
            for note in notes
        ],
        tuning_cents=round(tuning.offset_cents, 1) if tuning and tuning.clear else None,
    )
