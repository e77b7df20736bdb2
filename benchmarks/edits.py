"""Plain signal edits that plant one clearly audible fault in a real take."""

from collections.abc import Callable

import numpy as np
from scipy import signal

from coach.listening.analysis import Analysis
from coach.listening.arrays import HOP_S, Floats, n_frames, smooth
from coach.listening.notes import Note
from coach.take import RATE_HZ

# An edit returns None where the take gives it nothing to work on.
Edit = Callable[[Floats, Analysis], Floats | None]


def _at_samples(track: Floats, sound: Floats, analysis: Analysis) -> Floats:
    return np.interp(np.arange(len(sound)) / RATE_HZ, analysis.frames.times_s, track)


def _bend(sound: Floats, analysis: Analysis, cents: Floats) -> Floats:
    """Like a tape that speeds up and slows down: no vocoder is involved."""
    read_at = np.cumsum(2 ** (-_at_samples(cents, sound, analysis) / 1200))
    fine = signal.resample_poly(sound, 4, 1)
    positions = np.interp(np.arange(int(read_at[-1])), read_at, np.arange(len(sound)))
    return np.asarray(np.interp(4 * positions, np.arange(len(fine)), fine))


def _gain(sound: Floats, analysis: Analysis, gain_db: Floats) -> Floats:
    return sound * 10 ** (_at_samples(gain_db, sound, analysis) / 20)


def _over(analysis: Analysis, notes: list[Note], shape: Callable[[Floats], Floats]) -> Floats:
    """`shape` maps seconds into a note to a value."""
    track = np.zeros(len(analysis.frames))
    for note in notes:
        track[note.first : note.stop] = shape(np.arange(note.stop - note.first) * HOP_S)
    return track


def _longest(analysis: Analysis, least_s: float, count: int = 1) -> list[Note]:
    notes = sorted((n for n in analysis.notes if n.core_s >= least_s), key=lambda n: -n.core_s)
    return notes[:count] if len(notes) >= count else []


def _bent(least_s: float, count: int, shape: Callable[[Floats], Floats]) -> Edit:
    def edit(sound: Floats, analysis: Analysis) -> Floats | None:
        notes = _longest(analysis, least_s, count)
        return _bend(sound, analysis, _over(analysis, notes, shape)) if notes else None

    return edit


def _endings(analysis: Analysis, least_s: float) -> list[Note]:
    phrases = [p for p in analysis.phrases if p.duration_s >= 2 and analysis.ends_freely(p)]
    return [p.notes[-1] for p in phrases if p.notes[-1].duration_s >= least_s]


def _sag(sound: Floats, analysis: Analysis) -> Floats | None:
    notes = _endings(analysis, 0.6)
    cents = _over(analysis, notes, lambda s: -70 * np.clip((s / s[-1] - 0.4) / 0.35, 0, 1))
    return _bend(sound, analysis, cents) if notes else None


def _fade(sound: Floats, analysis: Analysis) -> Floats | None:
    notes, gain_db = _endings(analysis, 0.3), np.zeros(len(analysis.frames))
    for note in notes:
        gain_db[note.stop - n_frames(1.2) : note.stop] = np.linspace(0, -22, n_frames(1.2))
    return _gain(sound, analysis, gain_db) if notes else None


def _chop(sound: Floats, analysis: Analysis) -> Floats | None:
    gain_db = _over(analysis, analysis.notes, lambda s: -45.0 * (s > max(s[-1] - 0.13, 0.1)))
    return _gain(sound, analysis, gain_db)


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


def _air(sound: Floats, analysis: Analysis) -> Floats | None:
    band = signal.butter(2, [1200, 6000], "bandpass", fs=RATE_HZ, output="sos")
    noise = signal.sosfilt(band, np.random.default_rng(0).standard_normal(len(sound)))
    level = np.sqrt(np.maximum(_low_pass(sound**2, 30, 1), 0))
    return np.asarray(_low_pass(sound, 1500, 1) + 0.12 * level * noise / noise.std())


def _mumble(sound: Floats, analysis: Analysis) -> Floats | None:
    unvoiced = _at_samples(np.ceil(smooth(np.isnan(analysis.midi) * 1.0, 7)), sound, analysis)
    return np.asarray(sound + unvoiced * (_low_pass(sound, 1500, 3) - sound))


EDITS: dict[str, Edit] = {
    "flat_notes": _bent(0.3, 1, lambda s: np.full_like(s, -50)),
    "sharp_notes": _bent(0.3, 1, lambda s: np.full_like(s, 50)),
    "unsteady_pitch": _bent(0.8, 1, lambda s: 50 * np.sin(2 * np.pi * 2 * s)),
    "scooping": _bent(0.45, 3, lambda s: -250 * np.clip(1 - s / 0.35, 0, 1)),
    "sagging_phrase_ends": _sag,
    "fading_phrase_ends": _fade,
    "noisy_breaths": _gasp,
    "choppy_line": _chop,
    "abrupt_endings": _cut_off,
    "hard_onsets": _bump,
    "flat_dynamics": _squash,
    "no_phrase_shape": _squash,
    "breathy_tone": _air,
    "dull_tone": lambda sound, _: _low_pass(sound, 900, 3),
    "weak_consonants": _mumble,
}
