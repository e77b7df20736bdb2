"""Random takes with known truth: voices, talk and instruments, in turn and on top of each other."""

from dataclasses import dataclass

import numpy as np
import soxr
from scipy.signal import fftconvolve

from benchmarks.clips import Clip
from coach.arrays import Floats, smooth, to_db
from coach.audio.take import RATE_HZ, Samples, Take
from coach.listening import scene
from coach.listening.frames import TAKE_HOP, Frames, measure_frames
from coach.listening.scene import Source
from fitting.sources import Rng, synthetic_singing

UNKNOWN = -1  # a label that the loss leaves out
_LENGTH = 512 * TAKE_HOP  # 8 seconds: twice what the network hears at once
# Singers per dataset matter more than its clips.
_DATASET_WEIGHTS = {
    "csd": 3,
    "mast": 4,
    "medleydb": 6,
    "popbutfy": 0.8,
    "ravdess": 1.5,
    "vocadito": 8,
}


@dataclass(frozen=True)
class Pools:
    singing: list[tuple[Clip, Samples]]
    speech: list[list[Samples]]
    instruments: list[Samples]


def _unit(sound: Floats) -> Floats:
    return np.asarray(sound / (np.sqrt(np.mean(sound**2)) + 1e-9))


def _excerpt(sound: Samples, count: int, semitones: float, rng: Rng) -> Floats:
    speed = 2 ** (semitones / 12)
    needed = int(count * speed) + 8
    at = rng.integers(max(len(sound) - needed, 0) + 1)
    return _unit(soxr.resample(sound[at : at + needed], RATE_HZ * speed, RATE_HZ)[:count])


def _colour(sound: Floats, rng: Rng, spread_db: float) -> Floats:
    """Another microphone: a random smooth response, sometimes band-limited."""
    hz = np.fft.rfftfreq(len(sound), 1 / RATE_HZ) + 1
    knots = np.log([50, 150, 400, 1000, 2000, 4000, 8000])
    gain = 10 ** (np.interp(np.log(hz), knots, rng.normal(0, spread_db, len(knots))) / 20)
    if rng.random() < 0.25:
        gain /= np.sqrt(1 + (hz / rng.uniform(2000, 7000)) ** rng.choice([8, 60]))
    if rng.random() < 0.3:
        gain /= np.sqrt(1 + (rng.uniform(80, 350) / hz) ** 4)
    return np.fft.irfft(np.fft.rfft(sound) * gain, len(sound))


def _room(sound: Floats, rng: Rng) -> Floats:
    decay_s = rng.uniform(0.15, 1.3)
    time_s = np.arange(int(decay_s * RATE_HZ)) / RATE_HZ
    response = rng.standard_normal(len(time_s)) * 10 ** (-3 * time_s / decay_s) * (time_s > 0.004)
    response *= 10 ** (rng.uniform(-18, 3) / 20) / np.linalg.norm(response)
    response[0] = 1.0
    return _unit(fftconvolve(sound, response)[: len(sound)])


def _noise(count: int, rng: Rng) -> Floats:
    hz = np.fft.rfftfreq(count, 1 / RATE_HZ) + 20
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) / hz ** rng.uniform(0, 1), count)
    swell = np.interp(np.linspace(0, 39, count), np.arange(40), rng.normal(0, 1, 40))
    return _unit(noise * np.exp(swell * rng.choice([0, 0, 0.2, 1])))


def _speech(pools: Pools, count: int, rng: Rng) -> Floats:
    pool = pools.speech[rng.integers(len(pools.speech))]
    return _excerpt(pool[rng.integers(len(pool))], count, rng.uniform(-4, 4), rng)


def _instrument(pools: Pools, count: int, rng: Rng) -> Floats:
    sound = pools.instruments[rng.integers(len(pools.instruments))]
    music = _excerpt(sound, count, rng.uniform(-4, 3), rng)
    if rng.random() < 0.2:  # an overdriven amplifier
        music = _colour(np.tanh(_colour(music, rng, 6) * rng.uniform(2, 15)), rng, 6)
    return _unit(music)


def _crowd(pools: Pools, count: int, rng: Rng) -> Floats:
    if rng.random() < 0.4:
        return _noise(count, rng)
    talkers = [np.resize(_speech(pools, count, rng), count) for _ in range(rng.integers(4, 10))]
    return _unit(np.sum([np.roll(t, rng.integers(count)) for t in talkers], axis=0))


def _singing(pools: Pools, count: int, rng: Rng) -> tuple[Floats, int]:
    """The sound, and whether it has words."""
    if rng.random() < 0.06:
        return _excerpt(synthetic_singing(rng), count, 0, rng), UNKNOWN
    weights = np.array(
        [_DATASET_WEIGHTS.get(c.dataset, 1) * min(c.duration_s, 8) for c, _ in pools.singing]
    )
    clip, sound = pools.singing[rng.choice(len(weights), p=weights / weights.sum())]
    words = 1
    if clip.dataset == "mast":
        words = 0
    elif clip.dataset == "vocalset":
        song = any(name in clip.path.name for name in ("caro", "dona", "row"))
        words = UNKNOWN if "take" in clip.path.name else int(song)
    return _excerpt(sound, count, rng.uniform(-4.5, 4.5), rng), words


def _level_db(sound: Floats, width: int) -> Floats:
    return to_db(smooth((sound.reshape(-1, TAKE_HOP) ** 2).mean(axis=1), width))


def _measure(sound: Floats) -> tuple[Frames, Floats]:
    """The frames, and for each the block of the sound that it is centred on."""
    frames = measure_frames(Take("", sound.astype(np.float32), len(sound) / RATE_HZ))
    return frames, np.floor(frames.time_s(0) * RATE_HZ / TAKE_HOP) + np.arange(len(frames))


def make_example(pools: Pools, rng: Rng) -> tuple[Floats, Floats]:
    """Features, and for each row the truth: source, backing, crowd, words."""
    front: Floats = np.zeros(_LENGTH)
    truth = np.full((_LENGTH // TAKE_HOP, 4), UNKNOWN)
    lesson, at = rng.random() < 0.45, 0
    shares = [0.46, 0.25, 0.25, 0.04]
    source = rng.choice(len(Source), p=shares)
    while _LENGTH - at > RATE_HZ:
        count = min(_LENGTH - at, int(rng.uniform(1.5, 5) * RATE_HZ) if lesson else _LENGTH)
        words = UNKNOWN
        if source == Source.SINGING:
            sound, words = _singing(pools, count, rng)
        else:
            makers = {Source.SPEECH: _speech, Source.INSTRUMENT: _instrument, Source.NOISE: _crowd}
            sound = makers[Source(source)](pools, count, rng)
        front[at : at + len(sound)] = sound * 10 ** (rng.normal(0, 3) / 20)
        truth[at // TAKE_HOP : (at + len(sound)) // TAKE_HOP + 1] = [source, 0, 0, words]
        at += len(sound) + int(rng.uniform(0, 0.8) * RATE_HZ)
        source = rng.choice(len(Source), p=shares) if lesson else source
    front = _unit(front)
    front_db = _level_db(front, 15)
    truth[_level_db(front, 3) < -28] = UNKNOWN
    sung = truth[:, 0] == Source.SINGING
    truth[~sung, 1:] = UNKNOWN

    mix, behind = front, rng.choice(["music", "crowd", ""], p=[0.3, 0.15, 0.55])
    if behind and (sung.any() or rng.random() < 0.6):
        music = behind == "music"
        back = np.resize((_instrument if music else _crowd)(pools, _LENGTH, rng), _LENGTH)
        back *= 10 ** (-rng.uniform(-3 if music else 3, 22) / 20)
        mix = front + back
        lead_db = front_db - _level_db(back, 15)
        truth[sung, 1 if music else 2] = np.where(lead_db[sung] < 22, 1, UNKNOWN)
        truth[lead_db < -4] = UNKNOWN
        truth[(lead_db < -9) & (front_db - lead_db > -28), 0] = (
            Source.INSTRUMENT if music else Source.NOISE
        )
    if rng.random() < 0.45:
        mix = _room(mix, rng)
    mix = _unit(_colour(mix, rng, 4) + _noise(_LENGTH, rng) * 10 ** (-rng.uniform(28, 70) / 20))
    if rng.random() < 0.1:
        limit = rng.uniform(0.8, 3)
        mix = np.clip(mix, -limit, limit)

    frames, blocks = _measure(mix)
    inside = (blocks >= 0) & (blocks < len(truth))
    rows = np.where(inside[:, None], truth[np.where(inside, blocks, 0).astype(int)], UNKNOWN)
    if behind == "music" and sung.any():
        # Where the tracker has left the voice for the backing, its pitch must not be coached.
        alone, alone_blocks = _measure(front)
        same = np.abs(np.log2(frames.f0_hz / np.interp(blocks, alone_blocks, alone.f0_hz))) < 0.12
        stolen = frames.voiced & (smooth((~same & frames.voiced) * 1.0, 7) > 0.6)
        rows[stolen & (rows[:, 0] == Source.SINGING)] = [Source.INSTRUMENT, *[UNKNOWN] * 3]
    return scene.features(frames).astype(np.float16), rows[:: scene.STRIDE].astype(np.float16)


def voice_and_mix(pools: Pools, count: int, rng: Rng) -> tuple[Floats, Floats]:
    """Singing alone, and the same with music or a crowd behind it."""
    sound, voice = _singing(pools, count, rng)[0], np.zeros(count)
    late = int(rng.integers(count // 2)) if rng.random() < 0.3 else 0
    voice[late : late + len(sound)] = sound[: count - late]
    maker = [_instrument, _instrument, _instrument, _crowd, _crowd, _speech][rng.integers(6)]
    under_db = rng.uniform(1, 18) if rng.random() < 0.9 else 40
    mix = voice + np.resize(maker(pools, count, rng), count) * 10 ** (-under_db / 20)
    if rng.random() < 0.25:
        mix = _room(mix, rng) * mix.std()
    return voice, _unit(_colour(mix, rng, 3)) * mix.std()
