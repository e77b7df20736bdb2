"""Blocks of any channels and rate, joined into samples at `RATE_HZ`."""

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np
import soxr

from coach.audio.streams import Block
from coach.audio.take import RATE_HZ, Samples

_OPPOSED_CORRELATION = -0.3  # heuristic: below this a channel would cancel the strongest one
_MAX_EXCERPTS = 64  # heuristic: blocks, of over a second each

Mix = Callable[[Samples], Samples]  # from (frames, channels) to (frames,) or (frames, 2)


class Downmix:
    """Averages channels, first turning over any that would cancel the strongest."""

    def __init__(self) -> None:
        self._products = np.zeros((0, 0))
        self._signs = np.ones(0, np.float32)

    def __call__(self, block: Samples) -> Samples:
        channels = block.shape[1]
        if channels == 1:
            return block[:, 0]
        if channels != len(self._signs):
            self._products = np.zeros((channels, channels))
            self._signs = np.ones(channels, np.float32)
        # A sample of the block is enough to tell a sign, and einsum wakes no BLAS threads.
        some = block[::7].T.astype(np.float64, order="C")
        some -= some.mean(axis=1, keepdims=True)
        self._products += np.einsum("at,bt->ab", some, some)
        power = np.diag(self._products)
        lead = int(power.argmax())
        opposed = self._products[lead] < _OPPOSED_CORRELATION * np.sqrt(power * power[lead])
        self._signs = np.where(opposed, -self._signs[lead], self._signs[lead])
        return np.asarray(reduce(np.add, map(np.multiply, block.T, self._signs / channels)))


def both_sides(block: Samples) -> Samples:
    """Channels after the first two, such as a film's centre, go to both."""
    if block.shape[1] == 1:
        return np.repeat(block, 2, axis=1)
    return np.asarray(block[:, :2] + np.sqrt(0.5, dtype=np.float32) * block[:, 2:].sum(1)[:, None])


def are_opposed(left: Samples, right: Samples) -> bool:
    """Whether they would cancel, as when one cable is wired the wrong way round."""
    return bool(left @ right < _OPPOSED_CORRELATION * np.linalg.norm(left) * np.linalg.norm(right))


def weighted(left: float, right: float) -> Mix:
    return lambda block: np.asarray(left * block[:, 0] + right * block[:, -1], np.float32)


class Excerpts:
    """Keeps evenly spread blocks of a track with two sides, however long it turns out to be."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._count, self._step = 0, 1

    def passing(self, blocks: Iterator[Block]) -> Iterator[Block]:
        for block in blocks:
            if block[0].shape[1] == 2:
                self._blocks += [block] * (self._count % self._step == 0)
                self._count += 1
                if len(self._blocks) > _MAX_EXCERPTS:
                    self._blocks, self._step = self._blocks[::2], 2 * self._step
            yield block

    def sides(self) -> Samples | None:
        """(2, frames). None unless there are two sides, and they differ."""
        if all(np.array_equal(*block.T) for block, _ in self._blocks):
            return None
        return joined(iter(self._blocks), both_sides).reshape(-1, 2).T


def joined(blocks: Iterator[Block], mix: Mix) -> Samples:
    """The frames one after another, each with as many values as `mix` gives it."""
    # A growing buffer never holds the take twice, as a list and its concatenation would.
    buffer = bytearray()
    for piece in _resampled(blocks, mix):
        buffer += piece.ravel().data
    return np.frombuffer(buffer, np.float32)


def _resampled(blocks: Iterator[Block], mix: Mix) -> Iterator[Samples]:
    resampler, resampler_hz, lead_s = None, 0, 0.0
    nothing = np.zeros((0, 1), np.float32)
    for block, rate_hz in blocks:
        mixed = mix(block).reshape(len(block), -1)
        nothing = mixed[:0]
        if resampler is None:
            # Starting at the first sound makes the samples the same after any length of silence.
            silent = int(mixed.any(axis=1).argmax()) if mixed.any() else len(mixed)
            lead_s += silent / rate_hz
            mixed = mixed[silent:]
            if not len(mixed):
                continue
            yield np.zeros(round(lead_s * RATE_HZ) * mixed.shape[1], np.float32)
        if resampler is None or rate_hz != resampler_hz:
            if resampler is not None:
                yield resampler.resample_chunk(nothing, last=True)
            resampler, resampler_hz = soxr.ResampleStream(rate_hz, RATE_HZ, mixed.shape[1]), rate_hz
        yield resampler.resample_chunk(mixed)
    if resampler is None:
        yield np.zeros(round(lead_s * RATE_HZ) * nothing.shape[1], np.float32)
    else:
        yield resampler.resample_chunk(nothing, last=True)
