"""Voices, and the ways they might have been recorded. Every amount here is heuristic."""

import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import soundfile
import soxr

from benchmarks.clips import load_clips
from benchmarks.songs import load_vowels
from coach.arrays import Floats, n_frames
from coach.audio import effects
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ, Take
from coach.listening.frames import TAKE_HOP, Frames, measure_frames
from examples.voice import Sung, sing

Rng = np.random.Generator

_PLAIN = ("straight", "belt", "control", "vibrato", "glissando", "pharyngeal")
_EXCERPT_S = 2.0
_SUNG_DB = -15.0  # quieter frames are the ends of notes
_MIN_FRAMES = 20
_CODEC_HZ = 24_000  # one that both Opus and MP3 take
_KNOTS_HZ = (60, 150, 350, 700, 1300, 2300, 4000, 8000)


@dataclass(frozen=True, eq=False)
class Voice:
    sound: Floats
    dataset: str
    singer: str
    breathy: float  # from 0 to 1; NaN where nobody has said

    @cached_property
    def frames(self) -> Frames:
        return measure_frames(take_of(self.sound))


def take_of(sound: Floats) -> Take:
    return Take("", sound.astype(np.float32), len(sound) / RATE_HZ)


def _sung_frames(frames: Frames) -> np.ndarray:
    return np.flatnonzero(frames.voiced & (frames.level_db > _SUNG_DB))


def real_voices() -> list[Voice]:
    """No held-out voice, nor PopBuTFy, which went through a vocoder."""
    truths = {"breathy": 1.0} | dict.fromkeys(_PLAIN, 0.0)
    sung = [
        Voice(load_take(c.path).samples, c.dataset, c.singer, truths.get(c.label, np.nan))
        for c in load_clips()
        if c.kind in ("solo", "speech") and not c.held_out and c.dataset != "popbutfy"
        if c.label not in ("vocal_fry", "lip_trill")
    ]
    spoken = [
        Voice(load_take(v.path).samples, "vowels", v.path.stem, v.breathiness / 100)
        for v in load_vowels()
        if not v.held_out
    ]
    return [voice for voice in sung + spoken if len(_sung_frames(voice.frames)) >= _MIN_FRAMES]


def synthetic_voice(rng: Rng) -> Voice:
    """Dark is not breathy: here only the air decides."""
    root, noise_db, tilt_db = rng.uniform(38, 78), rng.uniform(-60, -10), rng.uniform(-9, 4)
    notes = [
        Sung(
            root + rng.integers(8),
            _EXCERPT_S / 4,
            vowel=rng.choice(list("aeiou")),
            consonant_db=rng.choice([-14.0, -40.0]),
            noise_db=noise_db,
            tilt_db=tilt_db,
            vibrato_cents=rng.choice([0, 0, 35, 90]),
        )
        for _ in range(4)
    ]
    sound = sing(notes, seed=int(rng.integers(2**31)), lead_s=0.0)
    return Voice(sound, "synthetic", "", float(1 / (1 + np.exp(-(noise_db + 24) / 4))))


def excerpt(voice: Voice, rng: Rng) -> tuple[Floats, Floats]:
    """Round a loud moment, as a larger or smaller person would sing it; and its pitch track."""
    semitones = rng.uniform(-2, 7) if voice.dataset == "vowels" else rng.uniform(-3, 3)
    speed, frames = 2 ** (semitones / 12), voice.frames
    count = round(_EXCERPT_S * RATE_HZ * speed)
    middle = round(frames.time_s(rng.choice(_sung_frames(frames))) * RATE_HZ)
    at = np.clip(middle - count // 2, 0, max(len(voice.sound) - count, 0))
    sound = soxr.resample(voice.sound[at : at + count], RATE_HZ * speed, RATE_HZ)
    # A pause lets the room be heard alone, but some takes have none.
    pause = n_frames(rng.choice([0, 0.4, 0.4, 0.4])) * TAKE_HOP
    times_s = at / RATE_HZ + speed * np.arange(-pause, len(sound), TAKE_HOP) / RATE_HZ
    return np.pad(sound, (pause, 0)), speed * np.interp(times_s, frames.times_s, frames.f0_hz)


def with_air(sound: Floats, air_db: float, rng: Rng) -> Floats:
    """Weaker overtones, and a hiss of any colour that follows the voice's level."""
    low_hz, high_hz = rng.uniform(600, 1800), rng.uniform(2500, 6000)
    hiss = effects.filtered(
        rng.standard_normal(len(sound)),
        lambda hz: hz**2 / (hz**2 + low_hz**2) / (1 + (hz / high_hz) ** 2),
    )
    if rng.random() < 0.5:
        hiss = _coloured(hiss, rng)
    air = 10 ** (air_db / 20)
    soft = min(air * rng.uniform(1, 6), 0.9) * (effects.low_pass(sound, 1200, 1) - sound)
    return np.asarray(sound + soft + air * effects.envelope(sound) * hiss / hiss.std())


def _coloured(sound: Floats, rng: Rng) -> Floats:
    """Another microphone: a smooth response, sometimes with no bass or no treble."""
    knots_db = rng.normal(0, 3, len(_KNOTS_HZ)) + rng.normal(0, 1) * np.log2(_KNOTS_HZ)
    low_hz = rng.uniform(80, 350) if rng.random() < 0.35 else 20
    high_hz = rng.choice([3700, rng.uniform(4000, 7500), RATE_HZ], p=[0.07, 0.13, 0.8])

    def gain(hz: Floats) -> Floats:
        smooth = 10 ** (np.interp(np.log(hz + 1), np.log(_KNOTS_HZ), knots_db) / 20)
        edges = (1 + (low_hz / (hz + 1)) ** 4) * (1 + (hz / high_hz) ** 50)
        return np.asarray(smooth / np.sqrt(edges))

    return effects.filtered(sound, gain)


def _coded(sound: Floats, rng: Rng) -> Floats:
    """At about 24 to 80 kbit/s."""
    file, narrow = (
        io.BytesIO(),
        soxr.resample(0.5 * sound / np.abs(sound).max(), RATE_HZ, _CODEC_HZ),
    )
    if rng.random() < 0.6:
        soundfile.write(
            file, narrow, _CODEC_HZ, "OPUS", format="OGG", compression_level=rng.uniform(0.75, 0.93)
        )
    else:
        soundfile.write(
            file, narrow, _CODEC_HZ, format="MP3", compression_level=rng.uniform(0.3, 0.9)
        )
    file.seek(0)
    return np.asarray(soxr.resample(soundfile.read(file)[0], _CODEC_HZ, RATE_HZ))


def recorded(sound: Floats, rng: Rng) -> Floats:
    """Through some of a room, its noise, a microphone and a codec."""
    seed = int(rng.integers(2**31))
    if rng.random() < 0.5:
        sound = effects.in_room(sound, rng.uniform(0.15, 0.9), rng.uniform(-4, 22), seed)
    slope, white = rng.uniform(0, 1), rng.standard_normal(len(sound))
    noise = effects.filtered(white, lambda hz: (hz > 50) / (hz + 50) ** slope)
    sound = sound + noise * sound.std() / noise.std() * 10 ** (-rng.uniform(18, 75) / 20)
    if rng.random() < 0.75:
        sound = _coloured(sound, rng)
    return _coded(sound, rng) if rng.random() < 0.25 else sound
