"""The lead voice's pitch, on the song's clock. Heuristics are from the tuning singers' karaoke."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.audio.take import RATE_HZ, Take
from coach.listening import pitch
from coach.listening.frames import Frames, Progress, measure_frames
from coach.listening.mixes.network import CANDIDATES
from coach.listening.mixes.separation import Separated
from coach.listening.scene import Source, hear_scene
from coach.listening.stretches import find_stretches
from coach.notation import hz_to_midi, midi_to_hz

_PEAK = np.arange(-2, 3)  # a semitone to each side of the best candidate
_POSSIBLE = 0.2  # heuristic: a frame with this chance counts if its line runs on to a sure one
_SURE = 0.6  # heuristic
_JUMP_SEMITONES = 1.0  # heuristic: more in one frame breaks the line
_AGREED_SEMITONES = 0.5  # heuristic


@dataclass(frozen=True, eq=False)
class Lead:
    """One value for each frame, from the song's start."""

    midi: Floats  # NaN where nobody sings
    chance: Floats  # that the voice is there
    level_db: Floats  # of the voice
    spoken: Floats  # the chance that its stretch is talk or rap


def follow_lead(separated: Separated, progress: Progress | None = None) -> Lead:
    chances = separated.chances[:, :-1]
    best = np.clip(chances.argmax(axis=1), _PEAK[-1], len(CANDIDATES) - 1 - _PEAK[-1])
    near = np.take_along_axis(chances, best[:, None] + _PEAK, 1) + 1e-20
    midi, chance = np.average(CANDIDATES[best[:, None] + _PEAK], 1, near), near.sum(axis=1)
    possible = chance > _POSSIBLE
    joined = possible[1:] & possible[:-1] & (np.abs(np.diff(midi)) < _JUMP_SEMITONES)
    lines = np.cumsum(np.r_[0, ~joined])
    voiced = np.isin(lines, lines[chance >= _SURE])

    # The voice alone is measured as a take is, so that the two differ only where the singing does.
    voice = separated.voice.mean(axis=0)
    frames = measure_frames(Take("", voice, len(voice) / RATE_HZ), progress)
    times_s = np.arange(len(midi)) * HOP_S
    finer = np.interp(times_s, frames.times_s, hz_to_midi(frames.f0_hz))
    midi = np.where(np.abs(finer - midi) < _AGREED_SEMITONES, finer, midi)
    return Lead(
        pitch.contour(midi_to_hz(midi), voiced),
        chance,
        np.interp(times_s, frames.times_s, frames.level_db),
        np.interp(times_s, frames.times_s, _spoken(frames)),
    )


def _spoken(frames: Frames) -> Floats:
    scene, chances = hear_scene(frames), np.zeros(len(frames))
    for stretch in find_stretches(frames, scene):
        own = slice(stretch.first, stretch.stop)
        if stretch.source == Source.SPEECH and frames.voiced[own].any():
            chances[own] = scene.source[own, Source.SPEECH][frames.voiced[own]].mean()
    return chances
