"""A synthetic singer whose every fault is known: harmonics through vowel formants, plus noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import Floats
from coach.audio.take import RATE_HZ, Samples
from coach.notation import midi_to_hz

_CONTROL_HZ = 1000  # heuristic: pitch and level change slowly beside this
_BETWEEN = np.arange(RATE_HZ // _CONTROL_HZ) * _CONTROL_HZ / RATE_HZ  # one control's samples
_AT_ONCE = 200  # controls; heuristic: their harmonics stay in the processor's cache
_BLOCK = 2**15  # samples of noise
_RING = 2**12  # samples; after these the noise's filters have died to a float32's precision
_TOP_HZ = 7000.0  # heuristic: a voice has little above it
_CONSONANT_S = 0.07  # heuristic: a usual sung consonant
_FORMANTS_HZ = {
    "a": (730, 1150, 2600, 3400),
    "e": (500, 1800, 2550, 3400),
    "i": (330, 2150, 2850, 3500),
    "o": (480, 850, 2600, 3300),
    "u": (360, 800, 2400, 3300),
}
_BANDWIDTHS_HZ = (110, 130, 180, 250)  # heuristic: of the four formants


@dataclass(frozen=True)
class Sung:
    """One note and the rest after it. The defaults are a clean, straight "ah"."""

    midi: float
    duration_s: float
    rest_s: float = 0.0
    vowel: str = "a"
    level_db: float = 0.0
    consonant_db: float | None = None  # a hiss that opens the note
    breath_db: float | None = None  # an in-breath in the rest
    noise_db: float = -45.0  # air in the tone
    tilt_db: float = 0.0  # per octave, beyond a plain voice
    attack_s: float = 0.07
    release_s: float = 0.12
    scoop_cents: float = 0.0
    sag_cents: float = 0.0
    fade_db: float = 0.0
    wobble_cents: float = 0.0
    vibrato_cents: float = 0.0  # either side of the centre
    vibrato_hz: float = 5.7
    vibrato_unevenness: float = 0.0  # spread of the rate, as a share of it


def sing(notes: Sequence[Sung], *, seed: int = 0, lead_s: float = 0.3) -> Samples:
    """Render notes at `RATE_HZ`. Notes with no rest between them are sung legato."""
    rng = np.random.default_rng(seed)
    pieces: list[Floats] = [np.zeros(round(lead_s * RATE_HZ))]
    line: list[Sung] = []
    for index, note in enumerate(notes):
        line.append(note)
        if note.rest_s > 0 or index == len(notes) - 1:
            pieces += [_sing_line(line, rng), _rest(note, rng)]
            line = []
    sound = np.concatenate([*pieces, np.zeros(round(0.3 * RATE_HZ))])
    return np.asarray(0.6 * sound / np.abs(sound).max(), np.float32)


def _smooth(track: Floats, width: int) -> Floats:
    """`coach.arrays.smooth`, for wide windows on a track with no gaps."""
    sums = np.cumsum(np.r_[0, np.pad(track - track[0], (width // 2, (width - 1) // 2), "edge")])
    return np.asarray(track[0] + (sums[width:] - sums[:-width]) / width)


def _wander(count: int, rate_hz: float, rng: np.random.Generator) -> Floats:
    """A smooth random curve of unit spread."""
    width = round(_CONTROL_HZ / rate_hz)
    curve = _smooth(_smooth(rng.standard_normal(count + 4 * width), width), width)
    return np.asarray((curve / curve.std())[2 * width : -2 * width])


def _pitch_gesture(note: Sung, time_s: Floats, rng: np.random.Generator) -> Floats:
    """Cents away from the note."""
    count = len(time_s)
    rate_hz = note.vibrato_hz * np.exp(note.vibrato_unevenness * _wander(count, 5, rng))
    vibrato = np.sin(2 * np.pi * np.cumsum(rate_hz) / _CONTROL_HZ) * np.clip(time_s / 0.25, 0, 1)
    wobble = np.sin(2 * np.pi * 1.7 * time_s + 0.6 * _wander(count, 3, rng))
    vowel_s = time_s - (0 if note.consonant_db is None else _CONSONANT_S)
    return np.asarray(
        note.vibrato_cents * vibrato
        + note.wobble_cents * wobble
        - note.scoop_cents * np.clip(1 - vowel_s / 0.3, 0, 1)
        - note.sag_cents * np.clip((time_s / note.duration_s - 0.5) / 0.35, 0, 1)
        + 2.5 * _wander(count, 25, rng)
        + 2.0 * _wander(count, 5, rng)
    )


def _controls(note: Sung, rng: np.random.Generator) -> Floats:
    """Rows: pitch, gesture, voice level, hiss level, air level, tilt, then the formants."""
    time_s = np.arange(round(note.duration_s * _CONTROL_HZ)) / _CONTROL_HZ
    level_db = note.level_db - note.fade_db * np.clip((time_s / note.duration_s - 0.15) / 0.5, 0, 1)
    level = 10 ** ((level_db + 0.3 * _wander(len(time_s), 10, rng)) / 20)
    hiss = np.zeros_like(level)
    if note.consonant_db is not None:
        hiss[time_s < _CONSONANT_S] = level[0] * 10 ** (note.consonant_db / 20)
        level[time_s < _CONSONANT_S] *= 0.02
    rows: list[Floats | float] = [
        note.midi,
        _pitch_gesture(note, time_s, rng),
        level,
        hiss,
        10 ** (note.noise_db / 20),
    ]
    return np.array(np.broadcast_arrays(*rows, note.tilt_db, *_FORMANTS_HZ[note.vowel]), np.float64)


def _hiss(count: int, low_hz: float, high_hz: float, rng: np.random.Generator) -> Floats:
    """Filtered in overlapping blocks: one transform of an awkward length is ten times slower."""
    hz = np.fft.rfftfreq(_BLOCK, 1 / RATE_HZ) + 1.0
    shape = 1 / np.sqrt((1 + (low_hz / hz) ** 6) * (1 + (hz / high_hz) ** 6))
    white = np.pad(rng.standard_normal(count), (_RING, _BLOCK), "wrap")
    blocks = sliding_window_view(white, _BLOCK)[: count : _BLOCK - 2 * _RING]
    noise = np.fft.irfft(np.fft.rfft(blocks) * shape)[:, _RING:-_RING].ravel()[:count]
    return np.asarray(noise / noise.std())


def _held(track: Floats) -> Floats:
    """From `_CONTROL_HZ` to `RATE_HZ`, along straight lines."""
    steps = np.diff(track, append=track[-1])
    return np.asarray(track[:, None] + steps[:, None] * _BETWEEN).ravel()


def _harmonics(phase: Floats, gains: Floats) -> Floats:
    """`gains` has a row for each harmonic, at `_CONTROL_HZ`."""
    phase, steps = phase.reshape(gains.shape[1], -1), np.diff(gains, append=gains[:, -1:])
    voice = np.empty_like(phase)
    for first in range(0, len(phase), _AT_ONCE):
        part = slice(first, first + _AT_ONCE)
        waves, twice_cos = np.zeros((len(gains) + 1, *phase[part].shape)), 2 * np.cos(phase[part])
        waves[1] = np.sin(phase[part])
        for n in range(2, len(waves)):  # each sine follows from the two below, far quicker than sin
            waves[n] = twice_cos * waves[n - 1] - waves[n - 2]
        level, slope = (np.einsum("hc,hcs->cs", g[:, part], waves[1:]) for g in (gains, steps))
        voice[part] = level + slope * _BETWEEN
    return voice.ravel()


def _sing_line(line: Sequence[Sung], rng: np.random.Generator) -> Floats:
    midi, cents, level, hiss, air, tilt_db, *formants = np.hstack([_controls(n, rng) for n in line])
    f0_hz = midi_to_hz(_smooth(_smooth(midi, 45), 30) + _smooth(cents, 9) / 100)
    control_s = np.arange(len(midi)) / _CONTROL_HZ
    numbers = np.arange(1, int(_TOP_HZ / f0_hz.min()) + 1)[:, None]
    hz = numbers * f0_hz
    gains = 10 ** ((_smooth(tilt_db, 50) - 5.0) * np.log2(numbers) / 20) * (hz < _TOP_HZ)
    for formant_hz, bandwidth_hz in zip(formants, _BANDWIDTHS_HZ, strict=True):
        centre_hz = _smooth(formant_hz, 60)
        gains = gains * centre_hz**2 / np.hypot(centre_hz**2 - hz**2, bandwidth_hz * hz)
    gains /= np.sqrt((gains**2).sum(axis=0) / 2)
    voice = _harmonics(2 * np.pi * np.cumsum(_held(f0_hz)) / RATE_HZ, gains)
    voice += _held(air) * _hiss(len(voice), 900, 5000, rng)

    attack = np.clip(control_s / line[0].attack_s, 0, 1)
    release = np.clip(control_s[::-1] / line[-1].release_s, 0, 1)
    voice *= _held(_smooth(level, 21) * (attack * release) ** 2)
    return np.asarray(voice + _held(_smooth(hiss, 21)) * _hiss(len(voice), 3500, 9000, rng))


def _rest(note: Sung, rng: np.random.Generator) -> Floats:
    count = round(note.rest_s * RATE_HZ)
    if note.breath_db is None or not count:
        return np.zeros(count)
    swell = np.sin(np.pi * np.clip(np.linspace(-0.2, 1.2, count), 0, 1))
    return np.asarray(10 ** (note.breath_db / 20) * swell * _hiss(count, 700, 2800, rng))
