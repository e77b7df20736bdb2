"""A task as sound: the line to listen to, three ticks, and then her turn."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from coach.audio.stretching import stretched
from coach.audio.take import RATE_HZ, Samples, Take, export_gain, peak
from coach.listening.backing.transform import cut
from coach.practice.lessons.exercises import UNHEARD, Voice, warm_up
from coach.practice.lessons.lines import Notes
from coach.practice.lessons.material import Material
from coach.practice.lessons.tasks import Task
from coach.practice.sing_along import instruments
from coach.practice.sing_along.count_in import beat_of_notes
from coach.practice.sing_along.guide_tones import to_sing_along
from coach.practice.sing_along.playback import Cue
from coach.reference.melody import Melody, Target

# All heuristic.
SLOW = 0.75
_TICKS, _TICK_S = 3, 0.07
_TICK_MIDI = 88  # so high that it suggests no note to sing
_EDGE_S = 0.25  # of music round a line, in which it fades
_PAUSE_S = 0.4
_FIRST_NOTE_BEATS = 1.5
_UNDER_HER = 0.5  # of their level, for the guide and the band while she sings
_SINGER_LEVEL, _TONE_LEVEL, _TICK_LEVEL, _BAND_LEVEL = 0.8, 0.45, 0.6, 0.6  # peaks; a tone is dense


@dataclass(frozen=True, eq=False)
class Turn:
    """Its times are on the clock of its sound."""

    task: Task
    sound: Take
    cues: tuple[Cue, ...]  # to show
    melody: Melody | None = None  # what she is to sing, as it sounds, if it is listened to
    count_s: float = 0.0  # when the ticks begin
    is_accompanied: bool = False  # something sounds while she sings

    @property
    def her_s(self) -> float:
        return self.melody.notes[0].start_s if self.melody else 0.0

    @property
    def end_s(self) -> float:
        return self.melody.notes[-1].end_s if self.melody else self.sound.end_s


def turn_for(
    task: Task, material: Material, semitones: int, voice: Voice, n_softer: int = 0
) -> Turn:
    """What sounds while she sings is turned down once, and `n_softer` times more."""
    if not task.notes:
        return _warming_up(task, voice)
    if task.issue:  # it is sung with no music, on notes that already fit her
        material, semitones = Material(), 0
    written, shift = material.song.melody, semitones
    if written and material.singer is None and voice != UNHEARD:
        shift += 12 * voice.octaves_from(written, semitones)  # a tone is easiest to match there
    clock = _Clock(task.notes[0].start_s, task.notes[-1].end_s, SLOW if task.slow else 1.0)
    beat_s = beat_of_notes(np.array([note.start_s for note in task.notes]) / clock.speed)
    count_s = _PAUSE_S + (clock.length_s + 2 * _EDGE_S + _PAUSE_S) * task.listen_first
    run_in_s = clock.from_s - task.run_in[0].start_s if task.run_in else 0.0
    her_s = count_s + (lead_s := _TICKS * beat_s + run_in_s)
    sound = np.zeros(round((her_s + clock.length_s + _EDGE_S) * RATE_HZ), np.float32)

    def add(piece: Samples, at_s: float, level: float) -> None:
        room = sound[round(at_s * RATE_HZ) :]
        room[: len(piece)] += piece[: len(room)] * level / (peak(piece) or 1)

    def guide_of(passage: Notes) -> Samples:
        own = _Clock(passage[0].start_s, passage[-1].end_s, clock.speed)
        if material.singer is None:
            return own.played(passage, instruments.GUIDE, shift, _EDGE_S)
        return _faded(own.cut(material.singer, semitones, _EDGE_S))

    if material.band is None:
        band = clock.played(material.others, instruments.STRUCK, semitones, lead_s)
    else:
        band = clock.cut(material.band, semitones, lead_s)
    add(_faded(band), count_s, _BAND_LEVEL)
    guide_level = _TONE_LEVEL if material.singer is None else _SINGER_LEVEL
    if task.listen_first:
        add(guide := guide_of(task.notes), _PAUSE_S, guide_level)
        add(_faded(band[round((lead_s - _EDGE_S) * RATE_HZ) :]), _PAUSE_S, _BAND_LEVEL)
        add(guide, her_s - _EDGE_S, guide_level * (task.guide == "voice"))
    if task.run_in:
        add(guide_of(task.run_in), her_s - run_in_s - _EDGE_S, guide_level)
    notes = clock.placed(task.notes, shift, her_s)
    if task.guide == "note":
        first = Target(0, _FIRST_NOTE_BEATS * beat_s, notes[0].midi)
        add(instruments.play([first], instruments.GUIDE, 2 * RATE_HZ), count_s, _TONE_LEVEL)
    ticks = [Target(n * beat_s, n * beat_s + _TICK_S, _TICK_MIDI) for n in range(_TICKS)]
    add(instruments.play(ticks, instruments.TICK, round(lead_s * RATE_HZ)), count_s, _TICK_LEVEL)
    turned_down = (her_s - _EDGE_S, her_s), (1, _UNDER_HER ** (1 + n_softer))
    sound *= export_gain(sound) * np.interp(np.arange(len(sound)) / RATE_HZ, *turned_down)
    # Notes that come towards her are a guide too.
    shown = clock.placed(task.notes, shift, _PAUSE_S + _EDGE_S) * task.listen_first
    shown += clock.placed(task.run_in, shift, her_s)
    shown += notes * (task.guide != "none" or bool(task.issue))
    performed = written.performed if written else any(note.midi % 1 for note in notes)
    hers = Melody(task.title, notes, performed=performed, lifted=bool(written and written.lifted))
    return Turn(
        task,
        Take(task.title, sound, len(sound) / RATE_HZ),
        tuple(map(cue_of, shown)),
        hers if task.is_judged or task.issue else None,
        count_s,
        bool(band.any() or task.run_in) or task.guide == "voice",
    )


def cue_of(note: Target) -> Cue:
    return Cue(note.start_s, note.end_s, note.midi, note.syllable.strip(), note.sure)


def _warming_up(task: Task, voice: Voice) -> Turn:
    parts = warm_up(voice)
    along = to_sing_along([tone for _, tone in parts])
    sounds = (sound for sound, tone in parts for _ in tone.pitches)
    cues = (replace(cue, word=sound) for cue, sound in zip(along.notes, sounds, strict=True))
    assert along.sound
    return Turn(task, along.sound, tuple(cues))


class _Clock(NamedTuple):
    """A passage of the song, at a speed. Its sounds begin `lead_s` before it."""

    from_s: float
    to_s: float
    speed: float

    @property
    def length_s(self) -> float:
        return (self.to_s - self.from_s) / self.speed

    def placed(self, notes: Iterable[Target], semitones: int, lead_s: float) -> Notes:
        return tuple(
            replace(
                note,
                start_s=lead_s + (note.start_s - self.from_s) / self.speed,
                end_s=lead_s + (note.end_s - self.from_s) / self.speed,
                midi=note.midi + semitones,
            )
            for note in notes
        )

    def played(
        self, notes: Iterable[Target], on: instruments.Instrument, semitones: int, lead_s: float
    ) -> Samples:
        near = (n for n in notes if n.end_s > self.from_s - lead_s and n.start_s < self.to_s)
        n_samples = round((lead_s + self.length_s + _EDGE_S) * RATE_HZ)
        return instruments.play(self.placed(near, semitones, lead_s), on, n_samples)

    def cut(self, recording: Samples, semitones: int, lead_s: float) -> Samples:
        ends_s = self.from_s - lead_s * self.speed, self.to_s + _EDGE_S * self.speed
        piece = cut(recording, *(round(each * RATE_HZ) for each in ends_s))
        return stretched(piece, semitones, self.speed)


def _faded(piece: Samples) -> Samples:
    n_fading = min(round(_EDGE_S * RATE_HZ / 2), len(piece) // 2)
    faded, ramp = piece.copy(), np.linspace(0, 1, n_fading, dtype=np.float32)
    faded[:n_fading] *= ramp
    faded[len(faded) - n_fading :] *= ramp[::-1]
    return faded
