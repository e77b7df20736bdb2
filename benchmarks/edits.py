"""Plants the faults that the ear test does not, and bends pitch in a second way."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from librosa.effects import time_stretch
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


def tape(take: Take, analysis: Analysis, cents: Floats, speed: Floats | None) -> Floats:
    """Pitch as on a tape that speeds up and slows down, and tempo by a phase vocoder.

    Neither shares anything with the ear test's PSOLA, on which the detectors were tuned.
    """
    sound = take.samples
    if speed is not None:
        pace = _at_samples(speed, sound, analysis)
        first, stop = np.flatnonzero(pace > 1)[[0, -1]]
        faster = time_stretch(sound[first:stop], rate=pace.max(), n_fft=1024)
        return np.concatenate([sound[:first], faster, sound[stop:]])
    read_at = np.cumsum(2 ** (-_at_samples(cents, sound, analysis) / 1200))
    fine = signal.resample_poly(sound, 4, 1)
    positions = np.interp(np.arange(int(read_at[-1])), read_at, np.arange(len(sound)))
    return np.asarray(np.interp(4 * positions, np.arange(len(fine)), fine))


def _gain(sound: Floats, analysis: Analysis, gain_db: Floats) -> Floats:
    return sound * 10 ** (_at_samples(gain_db, sound, analysis) / 20)


def _longest(analysis: Analysis, least_s: float, count: int = 1) -> list[Note]:
    notes = sorted((n for n in analysis.notes if n.core_s >= least_s), key=lambda n: -n.core_s)
    return notes[:count] if len(notes) >= count else []


def _endings(analysis: Analysis, least_s: float) -> list[Note]:
    phrases = [p for p in analysis.phrases if p.duration_s >= 2 and analysis.ends_freely(p)]
    return [p.notes[-1] for p in phrases if p.notes[-1].duration_s >= least_s]


def _cut_off(sound: Floats, analysis: Analysis) -> Floats | None:
    notes, cut = _endings(analysis, 0.7), sound.copy()
    for note in notes:
        first, stop = (analysis.frames.time_s(f) for f in (note.stop - 18, note.stop + 12))
        cut[round(first * RATE_HZ) : round(stop * RATE_HZ)] *= 0.002
    return cut if len(notes) >= 2 else None


def _bump(sound: Floats, analysis: Analysis) -> Floats | None:
    notes, cut = [p.notes[0] for p in analysis.phrases if p.notes[0].duration_s > 0.3], sound.copy()
    for note in notes:
        first, stop = (analysis.frames.time_s(f) for f in (note.first - 15, note.first + 7))
        cut[max(round(first * RATE_HZ), 0) : round(stop * RATE_HZ)] *= 0.002
    return cut if len(notes) >= 2 else None


def _squash(sound: Floats, analysis: Analysis) -> Floats | None:
    level_db = analysis.frames.level_db
    return _gain(sound, analysis, smooth(np.where(level_db > -25, -0.9 * level_db, 0), 5))


def _gasp(sound: Floats, analysis: Analysis) -> Floats | None:
    gain_db = np.zeros(len(analysis.frames))
    for breath in analysis.breaths:
        gain_db[breath.first : breath.stop] = -10 - breath.level_db
    return _gain(sound, analysis, smooth(gain_db, 3)) if len(analysis.breaths) >= 2 else None


def _low_pass(sound: Floats, cutoff_hz: float, order: int) -> Floats:
    return np.asarray(
        signal.sosfilt(signal.butter(order, cutoff_hz, fs=RATE_HZ, output="sos"), sound)
    )


def _split(sound: Floats, analysis: Analysis) -> Floats | None:
    notes = [n for n in _longest(analysis, 0.6) if analysis.has_words(n.first, n.stop)]
    if not notes:
        return None
    at = round(analysis.frames.time_s((notes[0].core.start + notes[0].core.stop) / 2) * RATE_HZ)
    taper = np.minimum(np.abs(np.arange(len(sound)) - at) / (0.04 * RATE_HZ), 1)
    pause = np.random.default_rng(0).normal(0, sound.std() / 30, round(0.4 * RATE_HZ))
    return np.insert(sound * taper, at, pause)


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
    return _psola(sound, analysis, cents) if sum(n.held for n in analysis.notes) >= 20 else None


def _drag(sound: Floats, analysis: Analysis) -> Floats | None:
    speed = np.where(np.linspace(0, 1, len(analysis.frames)) > 0.6, 0.8, 1.0)
    return _psola(sound, analysis, 0 * speed, speed) if len(analysis.notes) >= 16 else None


def _fall_short(sound: Floats, analysis: Analysis) -> Floats | None:
    cents, count = np.zeros(len(analysis.frames)), 0
    for before, note in pairwise(analysis.notes):
        if before.held and note.core_s >= 0.25 and note.midi - before.midi > 2.6:
            cents[note.first : note.stop], count = -50, count + 1
    return _psola(sound, analysis, cents) if count >= 2 else None


def _falter(sound: Floats, analysis: Analysis) -> Floats | None:
    speed = np.ones(len(analysis.frames))
    for vibrato in (vibratos := sustained_vibratos(analysis)):
        first, stop = int(vibrato.turns[0]), int(vibrato.turns[-1])
        speed[first:stop] = np.exp(0.4 * np.sin(np.arange(stop - first) * HOP_S * 2 * np.pi / 0.8))
    return _psola(sound, analysis, 0 * speed, speed) if vibratos else None


EDITS: dict[str, Edit] = {
    "key_drift": _drift,
    "missed_leaps": _fall_short,
    "dragging": _drag,
    "noisy_breaths": _gasp,
    "broken_phrases": _split,
    "dull_tone": lambda sound, _: _low_pass(sound, 900, 3),
    "hard_onsets": _bump,
    "uneven_vibrato": _falter,
    "register_break": _crack,
    "no_phrase_shape": _squash,
    "abrupt_endings": _cut_off,
}
