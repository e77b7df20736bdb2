"""Written notes as sound: a held guide, a struck accompaniment, and a count's ticks."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from coach.audio.take import RATE_HZ, Samples
from coach.notation import midi_to_hz
from coach.reference.melody import Target

_ATTACK = RATE_HZ // 125  # heuristic: samples, enough to make no click
_RELEASE = RATE_HZ // 25  # heuristic: enough to part two notes of one pitch
_HALF_LIVES = 7  # after which a struck note is over


class Instrument(NamedTuple):
    overtones: tuple[float, ...]  # a phone's speaker needs them
    half_life_s: float


GUIDE = Instrument((1.0, 0.45, 0.3, 0.15, 0.08), np.inf)
STRUCK = Instrument((1.0, 0.6, 0.25, 0.2, 0.1, 0.06), 0.6)
TICK = Instrument((1.0, 0.7, 0.5, 0.4, 0.3, 0.2), 0.06)


def play(notes: Iterable[Target], instrument: Instrument, n_samples: int) -> Samples:
    """Each pitch is made once, however many notes it has."""
    sound, places = np.zeros(n_samples, np.float32), defaultdict(list)
    for note in notes:
        end_s = min(note.end_s, note.start_s + _HALF_LIVES * instrument.half_life_s)
        first, stop = max(round(note.start_s * RATE_HZ), 0), min(round(end_s * RATE_HZ), n_samples)
        if stop - first > 2 * _ATTACK:
            places[note.midi].append((first, stop))
    for midi, own in places.items():
        wave = _wave(midi, instrument, max(stop - first for first, stop in own))
        for first, stop in own:
            held = stop - first - (n_fading := min(_RELEASE, (stop - first) // 2))
            sound[first : first + held] += wave[:held]
            sound[first + held : stop] += wave[held:][:n_fading] * np.linspace(1, 0, n_fading)
    return sound


def _wave(midi: float, instrument: Instrument, n_samples: int) -> Samples:
    times_s, hz = np.arange(n_samples) / RATE_HZ, midi_to_hz(float(midi))
    phase, wave = (2 * np.pi * (hz * times_s % 1)).astype(np.float32), np.zeros_like(times_s, "f4")
    for number, weight in enumerate(instrument.overtones, 1):
        if number * hz < RATE_HZ / 2:
            wave += weight * np.sin(number * phase)
    wave *= 0.5 ** (times_s / instrument.half_life_s)
    wave[:_ATTACK] *= np.linspace(0, 1, _ATTACK)
    return wave
