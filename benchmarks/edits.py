"""Plants the faults that the ear test does not."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
from scipy import signal

from coach.arrays import HOP_S, Floats, smooth
from coach.audio.psola import reshape
from coach.audio.take import RATE_HZ, Take
from coach.issues.technique.uneven_vibrato import sustained_vibratos
from coach.listening.analysis import Analysis
from coach.listening.notes import Note

# An edit returns None where the take gives it nothing to work on.
Edit = Callable[[Floats, Analysis], Floats | None]


def _at_samples(track: Floats, sound: Floats, analysis: Analysis) -> Floats:
    return np.interp(np.arange(len(sound)) / RATE_HZ, analysis.frames.times_s, track)


def _gain(sound: Floats, analysis: Analysis, gain_db: Floats) -> Floats:
    return sound * 10 ** (_at_samples(gain_db, sound, analysis) / 20)


def _longest(analysis: Analysis, least_s: float, count: int = 1) -> list[Note]:
    notes = sorted((n for n in analysis.notes if n.core_s >= least_s), key=lambda n: -n.core_s)
    return notes[:count] if len(notes) >= count else []


def _gasp(sound: Floats, analysis: Analysis) -> Floats | None:
    gain_db = np.zeros(len(analysis.frames))
    for breath in analysis.breaths:
        gain_db[breath.first : breath.stop] = -10 - breath.level_db
    return _gain(sound, analysis, smooth(gain_db, 3)) if len(analysis.breaths) >= 2 else None


def _low_pass(sound: Floats, cutoff_hz: float, order: int) -> Floats:
    return np.asarray(
        signal.sosfilt(signal.butter(order, cutoff_hz, fs=RATE_HZ, output="sos"), sound)
    )


def _psola(sound: Floats, analysis: Analysis, cents: Floats, speed: Floats | None = None) -> Floats:
    return reshape(
        Take("", np.asarray(sound, np.float32), len(sound) / RATE_HZ), analysis, cents, speed
    )


def _crack(sound: Floats, analysis: Analysis) -> Floats | None:
    cents = np.zeros(len(analysis.frames))
    for note in _longest(analysis, 0.6):
        middle = (note.core.start + note.core.stop) // 2
        cents[middle - 5 : middle + 5] = 500
    return _gain(_psola(sound, analysis, cents), analysis, -cents / 100) if cents.any() else None


def _drift(sound: Floats, analysis: Analysis) -> Floats | None:
    cents = np.linspace(0, -120, len(analysis.frames))
    return _psola(sound, analysis, cents) if sum(n.held for n in analysis.notes) >= 16 else None


def _drift_of_a_key(sound: Floats, analysis: Analysis) -> Floats | None:
    """With no melody, only a singer who holds a key has one that can drift."""
    return _drift(sound, analysis) if analysis.tuning and (analysis.tuning.fit or 0) > 0.3 else None


def _paced(speed: float, sound: Floats, analysis: Analysis) -> Floats | None:
    speeds = np.where(np.linspace(0, 1, len(analysis.frames)) > 0.6, speed, 1.0)
    return _psola(sound, analysis, 0 * speeds, speeds) if len(analysis.notes) >= 20 else None


def _bent(cents: float, sound: Floats, analysis: Analysis) -> Floats | None:
    track = np.zeros(len(analysis.frames))
    for note in _longest(analysis, 0.3):
        track[note.first : note.stop] = cents
    return _psola(sound, analysis, smooth(track, 3)) if track.any() else None


def _come_late(sound: Floats, analysis: Analysis) -> Floats | None:
    """A note starts a quarter of a second late, and ends on time."""
    speed, late_s = np.ones(len(analysis.frames)), 0.25
    for before, note in pairwise(analysis.notes[3:-3]):
        if note.duration_s >= 2 * late_s and before.held and abs(note.midi - before.midi) > 0.8:
            for each, more_s in ((before, late_s), (note, -late_s)):
                speed[each.first : each.stop] = each.duration_s / (each.duration_s + more_s)
            return _psola(sound, analysis, 0 * speed, speed)
    return None


def _cut_short(sound: Floats, analysis: Analysis) -> Floats | None:
    gain_db = np.zeros(len(analysis.frames))
    for note in (n for n in _longest(analysis, 0.6) if n is not analysis.notes[-1]):
        gain_db[note.first + (note.stop - note.first) // 3 : note.stop] = -60
    return _gain(sound, analysis, smooth(gain_db, 3)) if gain_db.any() else None


def _falter(sound: Floats, analysis: Analysis) -> Floats | None:
    speed = np.ones(len(analysis.frames))
    for vibrato in (vibratos := sustained_vibratos(analysis)):
        first, stop = int(vibrato.turns[0]), int(vibrato.turns[-1])
        speed[first:stop] = np.exp(0.4 * np.sin(np.arange(stop - first) * HOP_S * 2 * np.pi / 0.8))
    return _psola(sound, analysis, 0 * speed, speed) if vibratos else None


EDITS: dict[str, Edit] = {
    "key_drift": _drift_of_a_key,
    "noisy_breaths": _gasp,
    "dull_tone": lambda sound, _: _low_pass(sound, 900, 3),
    "uneven_vibrato": _falter,
    "register_break": _crack,
}
# These are reviewed against the untouched take's own notes.
MELODY_EDITS: dict[str, Edit] = {
    "flat_notes": partial(_bent, -50),
    "sharp_notes": partial(_bent, 50),
    "wrong_notes": partial(_bent, 200),
    "key_drift": _drift,
    "rushing": partial(_paced, 1.35),
    "dragging": partial(_paced, 0.7),
    "uneven_pulse": _come_late,
    "abrupt_endings": _cut_short,
}
