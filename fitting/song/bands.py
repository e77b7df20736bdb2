"""Random pop arrangements, played by FluidSynth. Every choice here is heuristic."""

from collections.abc import Iterator
from dataclasses import dataclass

import mido
import numpy as np
import soxr
from numpy.typing import NDArray
from scipy.signal import butter, sosfilt

from coach.arrays import Floats, smooth
from coach.audio.take import RATE_HZ
from coach.listening.spectra import ANALYSIS_HZ
from fitting.sources import SCALE, VOICE_LIKE_PROGRAMS, Rng, real_clips, render

Event = tuple[float, mido.Message]

_FONTS = ("sf2/FluidR3_GM.sf2", "sf3/MuseScore_General_Lite.sf3", "sf2/TimGM6mb.sf2")
_PLAYED_S, _SLOT_S = 7.0, 7.5
_AT_ONCE = 250  # pieces in one run of FluidSynth
_DRUMS = 9  # General MIDI's channel
_ANY = [program for program in range(112) if program not in VOICE_LIKE_PROGRAMS]
_CHORDS = (0, 0, 0, 1, 2, 4, 5, 16, 18, 21, 24, 24, 25, 25, 25, 26, 27, 27, 28, 29, 30, 30, 46, 61)
_PADS = (17, 19, 44, 48, 48, 48, 49, 49, 50, 51, 52, 62, 88, 89, 90, 95)
_LEADS = (0, 21, 22, 24, 26, 27, 29, 29, 30, 30, 40, 41, 42, 48, 56, 57, 59, 60, 64, 65, 65, 66, 66)
_LEADS_TOO = (68, 71, 73, 73, 75, 77, 78, 79, 80, 81, 81, 84, 110, 111)
_KITS = (0, 0, 8, 16, 24, 25, 32, 40)
_BEND_SEMITONES = 12


@dataclass(frozen=True, eq=False)
class Band:
    stems: NDArray[np.float16]  # columns: bass and drums, two kinds of chords, a lead instrument
    key: int  # the major scale's first note


@dataclass(frozen=True)
class _Piece:
    start_s: float
    beat_s: float
    key: int
    roots: list[int]  # the scale degree of each beat's chord

    def midi(self, degree: int) -> int:
        return int(self.key + 12 * (degree // 7) + SCALE[degree % 7])

    def beats(self, lengths: Floats) -> Iterator[tuple[float, float, int]]:
        """The start, the length and the chord's root for a rhythm that repeats."""
        beat = 0.0
        while True:
            for length in lengths.tolist():
                if beat * self.beat_s > _PLAYED_S - 0.1:
                    return
                yield beat * self.beat_s, length * self.beat_s, self.roots[int(beat)]
                beat += length

    def note(self, channel: int, midi: int, at_s: float, held_s: float, rng: Rng) -> list[Event]:
        loudness = int(rng.integers(70, 115))
        on = mido.Message("note_on", channel=channel, note=midi, velocity=loudness)
        off_s = max(min(at_s + held_s - 0.012, _PLAYED_S), at_s + 0.02)
        at_s += rng.uniform(0, 0.01)
        return [(self.start_s + at_s, on), (self.start_s + off_s, on.copy(velocity=0))]

    def set_up(self, channel: int, program: int, pan: int) -> list[Event]:
        # All sound off; the pan; the range of the pitch wheel.
        controls = ((120, 0), (10, pan), (101, 0), (100, 0), (6, _BEND_SEMITONES))
        messages = [mido.Message("program_change", channel=channel, program=int(program))] + [
            mido.Message("control_change", channel=channel, control=control, value=value)
            for control, value in controls
        ]
        return [(self.start_s, message) for message in messages]


def _rhythm(rng: Rng, choices: tuple[float, ...]) -> Floats:
    return np.asarray(rng.choice(choices, rng.choice([1, 1, 2, 4, 6])))


def _bass_and_drums(piece: _Piece, rng: Rng) -> list[Event]:
    events = piece.set_up(0, int(rng.integers(32, 40)), 0) + piece.set_up(
        _DRUMS, rng.choice(_KITS), 0
    )
    octave, held = rng.choice([14, 14, 21]), rng.choice([0.6, 0.95, 1])
    for at_s, length_s, root in piece.beats(_rhythm(rng, (0.5, 0.5, 1, 1.5, 2))):
        degree = octave + root + rng.choice([0, 0, 0, 0, 4, 7])
        events += piece.note(0, piece.midi(degree), at_s, length_s * held, rng)
    if rng.random() < 0.75:
        hat, snare = rng.choice([42, 42, 46, 51, 54, 69, 70]), rng.choice([37, 38, 38, 39, 40])
        extra = rng.choice([36, 36, snare, hat, 49, *rng.integers(41, 82, 3)], 16)
        played = rng.random(16) < 0.3
        for step, (at_s, length_s, _) in enumerate(piece.beats(np.array([0.25]))):
            hits = {hat: step % 2 == 0, 36: step % 8 == 0, snare: step % 8 == 4}
            for drum in {d for d, now in hits.items() if now} | {
                extra[step % 16] * played[step % 16]
            }:
                events += piece.note(_DRUMS, int(drum), at_s, length_s, rng) if drum else []
    return events


def _chords(piece: _Piece, channel: int, pan: int, rng: Rng, pad: bool = False) -> list[Event]:
    programs = _PADS if pad else _CHORDS if rng.random() < 0.75 else _ANY
    events = piece.set_up(channel, rng.choice(programs), pan)
    shape = [(0, 2, 4), (0, 2, 4, 7), (0, 4, 7), (0, 2, 4, 6), (0, 4, 7, 9, 11)][rng.integers(5)]
    lowest, broken = int(rng.integers(23, 38)), not pad and rng.random() < 0.4
    lengths = _rhythm(rng, (2, 4) if pad else (0.25, 0.5, 0.5) if broken else (0.5, 0.5, 1, 1.5, 2))
    held = 1 if pad else rng.choice([0.4, 1, 1, 3 if broken else 1])
    strum_s = rng.choice([0, 0, 0.012])
    for step, (at_s, length_s, root) in enumerate(piece.beats(lengths)):
        degrees = [lowest + (root - lowest) % 7 + interval for interval in shape]
        for n, degree in enumerate([degrees[step % len(shape)]] if broken else degrees):
            midi = piece.midi(degree)
            events += piece.note(channel, midi, at_s + n * strum_s, length_s * held, rng)
    return events


def _riff(piece: _Piece, channel: int, pan: int, rng: Rng) -> list[Event]:
    """Low power chords. The same `piece` gives the same riff, as when it is recorded twice."""
    events, written = (
        piece.set_up(channel, int(rng.integers(25, 31)), pan),
        np.random.default_rng(piece.roots),
    )
    shape, held = [(0, 7), (0, 7, 12), (0,)][written.integers(3)], written.choice([0.5, 1, 1])
    for at_s, length_s, root in piece.beats(_rhythm(written, (0.25, 0.25, 0.5, 0.5, 1, 2))):
        lowest = 38 + (piece.midi(root + written.choice([0, 0, 0, 1, 2, -1])) - 38) % 12
        for interval in shape:
            events += piece.note(channel, lowest + interval, at_s, length_s * held, rng)
    return events


def _lead(piece: _Piece, rng: Rng) -> list[Event]:
    """A tune in a singer's range. Half of the players bend and shake their notes."""
    events = piece.set_up(4, rng.choice(_LEADS + _LEADS_TOO if rng.random() < 0.8 else _ANY), 127)
    times_s = np.arange(0, _PLAYED_S, 0.012)
    bend, shaken = np.zeros((2, len(times_s)))
    middle = degree = int(rng.integers(28, 45))
    for at_s, length_s, _ in piece.beats(rng.choice([0.25, 0.5, 0.5, 0.5, 1, 1, 1.5, 2, 3], 16)):
        degree = int(np.clip(degree + rng.integers(-2, 3), middle - 5, middle + 5))
        if rng.random() < 0.9:
            events += piece.note(4, piece.midi(degree), at_s, length_s * rng.uniform(0.8, 1), rng)
        since_s = times_s[times_s >= at_s] - at_s
        slide = rng.choice([0, 0, 0, -0.4, -1, -2, 1]) * np.exp(-since_s / rng.uniform(0.02, 0.1))
        bend[times_s >= at_s], shaken[times_s >= at_s] = slide, np.minimum(since_s / 0.4, 1)
    bend += shaken * rng.uniform(0, 0.4) * np.sin(2 * np.pi * rng.uniform(4.5, 7) * times_s)
    bend += np.interp(times_s, np.linspace(0, _PLAYED_S, 50), rng.normal(0, 0.03, 50))
    wheel = (bend * 8191 / _BEND_SEMITONES).astype(int) if rng.random() < 0.5 else np.zeros(1, int)
    return events + [
        (piece.start_s + at_s, mido.Message("pitchwheel", channel=4, pitch=value))
        for at_s, value in zip(times_s.tolist(), wheel.tolist(), strict=False)
    ]


def _produced(stem: Floats, rng: Rng) -> Floats:
    """Sometimes through an overdriven amplifier, a chorus or a wah pedal."""
    stem, places = stem / (stem.std() + 1e-5), np.arange(len(stem))
    sweep = np.sin(2 * np.pi * rng.uniform(0.3, 3) * places / ANALYSIS_HZ)
    if rng.random() < 0.15:
        cabinet = butter(2, [90, rng.uniform(2500, 5500)], "bandpass", fs=ANALYSIS_HZ, output="sos")
        stem = sosfilt(cabinet, np.tanh(stem * rng.uniform(1, 20)))
    if rng.random() < 0.2:
        stem = stem + np.interp(places - 200 - rng.uniform(3, 25) * sweep, places, stem)
    if rng.random() < 0.08:
        low, high = (
            sosfilt(butter(1, [hz, 1.5 * hz], "bandpass", fs=ANALYSIS_HZ, output="sos"), stem)
            for hz in (rng.uniform(350, 600), rng.uniform(1000, 2200))
        )
        stem = low * (1 + sweep) + 2 * high * (1 - sweep)
    return np.asarray(stem / (stem.std() + 1e-3))


def _overdriven(stem: Floats, rng: Rng) -> Floats:
    """With strings that are never quite still, and a loudspeaker's peaks and dips."""
    places = np.arange(len(stem))
    wobble = smooth(smooth(rng.normal(0, rng.uniform(5, 40), len(stem) // 160), 7), 7)
    stem = np.interp(places + np.interp(places / 160, np.arange(len(wobble)), wobble), places, stem)
    stem = sosfilt(butter(1, rng.uniform(100, 900), "highpass", fs=ANALYSIS_HZ, output="sos"), stem)
    stem = np.tanh(stem / (stem.std() + 1e-5) * rng.uniform(2, 40) + rng.uniform(0, 0.7))
    hz = np.fft.rfftfreq(len(stem), 1 / ANALYSIS_HZ) + 1
    cabinet = np.exp(np.interp(np.log(hz), np.linspace(4.4, 8.8, 20), rng.normal(0, 0.5, 20)))
    cabinet /= np.sqrt((1 + (hz / rng.uniform(3000, 5500)) ** 6) * (1 + (70 / hz) ** 4))
    stem = np.fft.irfft(np.fft.rfft(stem) * cabinet, len(stem))
    return np.asarray(stem / (stem.std() + 1e-3))


def _real_guitar(guitar: Floats, length: int, rng: Rng) -> Floats:
    played = soxr.resample(guitar, RATE_HZ * rng.uniform(0.6, 1.5), ANALYSIS_HZ, "LQ")
    return np.asarray(played[rng.integers(len(played) - length) :][:length])


def make_bands(count: int, rng: Rng, *, rock: bool = False) -> list[Band]:
    bands: list[Band] = []
    guitars, rhythm = [sound for _, sound in real_clips("instrument")], _riff if rock else _chords
    for run in range(count // _AT_ONCE):
        pieces = [
            _Piece(
                n * _SLOT_S,
                rng.uniform(0.35, 0.95),
                int(rng.integers(12)),
                np.repeat(
                    rng.choice([0, 0, 1, 2, 3, 3, 4, 4, 5, 5], 12), rng.choice([2, 4])
                ).tolist(),
            )
            for n in range(_AT_ONCE)
        ]
        # Each run gives two stems, one on each side.
        first = [e for p in pieces for e in _bass_and_drums(p, rng) + rhythm(p, 1, 127, rng)]
        second = [
            e
            for p in pieces
            for e in (_riff(p, 2, 0, rng) if rock else _chords(p, 2, 0, rng, rng.random() < 0.6))
            + _lead(p, rng)
        ]
        runs = [
            render(events, _FONTS[run % len(_FONTS)], ANALYSIS_HZ) for events in (first, second)
        ]
        for piece in pieces:
            at = round(piece.start_s * ANALYSIS_HZ)
            low, *others = (
                s[at : at + round((_PLAYED_S - 0.2) * ANALYSIS_HZ)] for r in runs for s in r.T
            )
            if rock and rng.random() < 0.3:
                others[-1] = _real_guitar(guitars[rng.integers(len(guitars))], len(low), rng)
            effects = [
                _overdriven if rock and rng.random() < p else _produced for p in (0.9, 0.9, 0.5)
            ]
            stems = [
                low / (low.std() + 1e-5),
                *(each(s, rng) for each, s in zip(effects, others, strict=True)),
            ]
            bands.append(Band(np.stack(stems, axis=1).astype(np.float16), piece.key))
    return bands
