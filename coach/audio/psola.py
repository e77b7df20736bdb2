"""Pitch-synchronous overlap-add, from our own pitch track. The vowels stay as they were."""

from typing import Protocol

import numpy as np
import soxr

from coach.arrays import Floats, bridge
from coach.audio.take import RATE_HZ, Samples, Take
from coach.notation import midi_to_hz

_FINE = 4  # grains are placed to a quarter of a sample; whole samples would add a hiss
_ALIGN_S = 0.04  # heuristic: long enough to hold several periods of a bass
_MIN_OVERLAP = 0.35  # heuristic: gaps between grains are not amplified further


class PitchLine(Protocol):
    @property
    def times_s(self) -> Floats: ...
    @property
    def midi(self) -> Floats: ...


def at_samples(track: Floats, take: Take, pitch: PitchLine) -> Floats:
    """A frame track, drawn out to one value for each sample of the take."""
    times_s = take.start_s + np.arange(len(take.samples)) / RATE_HZ
    return np.interp(times_s, pitch.times_s, track)


def moving_mean(values: np.ndarray, width: int) -> np.ndarray:
    sums = np.cumsum(np.pad(values, (width // 2 + 1, (width - 1) // 2)))
    return np.asarray((sums[width:] - sums[:-width]) / width)


def _cycles(take: Take, pitch: PitchLine) -> Floats:
    """How many periods have passed at each sample. Whole numbers fall on the voice's pulses."""
    f0_hz = at_samples(midi_to_hz(bridge(pitch.midi)), take, pitch)
    cycles = np.cumsum(f0_hz) / RATE_HZ
    turning = np.square(take.samples) * np.exp(2j * np.pi * cycles)
    width = round(_ALIGN_S * RATE_HZ)
    lag = np.unwrap(np.angle(moving_mean(moving_mean(turning, width), width))) / (2 * np.pi)
    # Where there is no pulse the angle spins, so the correction is kept to a crawl.
    steps = np.clip(np.diff(lag, prepend=lag[0]), -0.05 * f0_hz / RATE_HZ, 0.05 * f0_hz / RATE_HZ)
    slow = np.cumsum(steps)
    missed = np.exp(2j * np.pi * (lag - slow))
    rest = np.unwrap(np.angle(moving_mean(missed, 4 * width))) / (2 * np.pi)
    return np.maximum.accumulate(cycles - slow - moving_mean(rest, width))


def reshape(take: Take, pitch: PitchLine, cents: Floats, speed: Floats | None = None) -> Samples:
    """`cents` and `speed` are frame tracks. `take` may be any span of the analysed one."""
    cycles, places = _cycles(take, pitch), np.arange(len(take.samples), dtype=float)
    pace = np.ones(len(places)) if speed is None else at_samples(speed, take, pitch)
    ratio = 2 ** (at_samples(cents, take, pitch) / 1200)
    heard_at = np.cumsum(1 / pace) - 1 / pace[0]
    new_cycles = cycles[0] + np.cumsum(np.diff(cycles, prepend=cycles[0]) * ratio / pace)
    sources = np.interp(np.arange(np.ceil(new_cycles[0]), new_cycles[-1]), new_cycles, places)
    nearest = np.round(np.interp(sources, places, cycles))
    before, marks, after = (np.interp(nearest + step, cycles, places) for step in (-1, 0, 1))

    fine = soxr.resample(take.samples, RATE_HZ, _FINE * RATE_HZ)
    sound, weight = np.zeros((2, round(heard_at[-1]) + 1))
    for at, mark, rise, fall in zip(
        np.interp(sources, places, heard_at), marks, marks - before, after - marks, strict=True
    ):
        first, stop = max(int(at - rise) + 1, 0), min(int(at + fall) + 1, len(sound))
        lags = np.arange(first, stop) - at
        window = np.cos(np.pi / 2 * lags / np.where(lags < 0, rise, fall).clip(1)) ** 2
        sound[first:stop] += window * fine.take(
            np.rint(_FINE * (mark + lags)).astype(int), mode="clip"
        )
        weight[first:stop] += window
    return np.asarray(sound / np.maximum(weight, _MIN_OVERLAP), np.float32)
