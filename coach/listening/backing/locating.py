"""Where the backing lies in a take that a loudspeaker played it into, and how the clocks differ."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import soxr

from coach.arrays import Floats
from coach.audio.take import RATE_HZ, Samples
from coach.listening.backing.transform import cut, power, sound_of, spectra_of
from coach.listening.spectra import Spectrum

_SEARCH_HZ = 4000  # heuristic: the smallest loudspeaker plays much of what this keeps
_STEP = RATE_HZ // _SEARCH_HZ
_FLATTENING = 256  # samples in a window of 64 ms
_PROBE = 4 * _SEARCH_HZ  # heuristic: two clocks part by under a millisecond in this
_MAX_PROBES = 10  # heuristic: each is sought in the whole backing
_PEAKS_PER_PROBE = 3  # heuristic: a loop in the music matches in several places
_RIVAL_SHARE = 0.75  # heuristic: of a probe's best match
_MAX_LAGS = 8  # heuristic
_BLOCK = 2 * _SEARCH_HZ  # heuristic: each such block of the take is given one lag
_REACH = _SEARCH_HZ // 10  # heuristic: how far a lag may have drifted from its probe's
_CHANCE = 6.0  # heuristic: in standard deviations, the peak that unrelated sounds reach
_FAINT = 4.8  # heuristic: and the one that they reach near a lag that is known
_JUMP_COST = 12.0  # heuristic: in the same unit, against a pause or a jump in the playing
_PIECE_BLOCKS = 15  # heuristic: a room and two clocks stay the same for half a minute
_DRIFT_WINDOW = 2048  # samples; half a second holds most of a room's echo
_MAX_DRIFT = 1.2e-3  # heuristic: sound cards differ by 1e-4, and video's two frame rates by 1e-3
_DRIFT_STEP = 8e-6  # a quarter of a turn over a piece, at the top of the band


@dataclass(frozen=True)
class Piece:
    """Samples `first` to `stop` of the take, in which the backing plays on without a break."""

    first: int
    stop: int
    lag: float  # added to the middle sample's place, gives its place in the backing
    drift: float = 0.0  # how much that grows with each sample
    heard: tuple[bool, ...] = ()  # for equal parts of it, whether the backing was made out there

    def music(self, backing: Samples, margin: int = 0) -> Samples:
        """The backing on the take's clock, with `margin` samples more at each end."""
        length = self.stop - self.first + 2 * margin
        first = round(self.first - margin + self.lag - self.drift * length / 2)
        source = cut(backing, first, first + round(length * (1 + self.drift)))
        if self.drift:
            source = soxr.resample(source, RATE_HZ * (1 + self.drift), RATE_HZ)
        return cut(source, 0, length)


def locate(samples: Samples, backing: Samples) -> list[Piece]:
    """In order, covering the take. Empty if the backing cannot be heard in it."""
    take, music = _flat(samples), _flat(backing)
    lags, starts = _likely_lags(take, music), range(0, max(len(take) - _BLOCK // 2, 1), _BLOCK)
    if not lags:
        return []
    found = np.array([[_near(take, music, at, lag) for lag in lags] for at in starts])
    heights = np.maximum(found[..., 0] - _CHANCE, 0)
    path = _best_path(heights)
    if heights[np.arange(len(path)), path].sum() < _JUMP_COST:
        return []
    pieces = []
    for first, stop in pairwise([0, *np.flatnonzero(np.diff(path)) + 1, len(path)]):
        count = -((first - stop) // _PIECE_BLOCKS)
        for blocks in np.array_split(np.arange(first, stop), count):
            best = blocks[heights[blocks, path[first]].argmax()]
            heard = heights[best, path[first]] > 0
            lag = int(found[best, path[first], 1]) if heard else lags[path[first]]
            begin = starts[blocks[0]]
            end = len(take) if blocks[-1] + 1 == len(path) else starts[blocks[-1] + 1]
            drift = _drift(take[begin:end], cut(music, begin + lag, end + lag)) if heard else 0.0
            middle = lag + drift * ((begin + end) / 2 - starts[best] - _BLOCK / 2)
            last = len(samples) if end == len(take) else end * _STEP
            parts = tuple((found[blocks, path[first], 0] > _FAINT).tolist())
            pieces.append(Piece(begin * _STEP, last, middle * _STEP, drift, parts))
    return pieces


def _flat(samples: Samples) -> Samples:
    """Only the phases, so that neither the voice nor the bass outweighs the rest."""
    narrow = soxr.resample(samples, RATE_HZ, _SEARCH_HZ, "LQ")
    return sound_of(_phases(spectra_of(narrow, _FLATTENING)), len(narrow))


def _phases(spectra: np.ndarray) -> Spectrum:
    sizes = np.abs(spectra)
    return np.asarray(spectra / (sizes + 1e-3 * sizes.mean() + 1e-20))


def _standing(correlation: Floats) -> Floats:
    """In standard deviations. A loudspeaker may turn the wave upside down."""
    size = np.abs(correlation)
    sounding = size[size > 1e-4 * size.max()]
    return size / np.sqrt(np.mean(sounding**2)) if len(sounding) else size


def _likely_lags(take: Samples, music: Samples) -> list[int]:
    size = 1 << (len(music) + _PROBE).bit_length()
    whole = np.fft.rfft(cut(music, -_PROBE, size - _PROBE), norm="ortho")
    count = min(-(-len(take) // _PROBE), _MAX_PROBES)
    peaks = []
    for at in np.linspace(0, max(len(take) - _PROBE, 0), count).astype(int).tolist():
        probe = np.fft.rfft(take[at : at + _PROBE], size, norm="ortho")
        heights = _standing(np.fft.irfft(whole * _phases(probe).conj(), norm="ortho"))
        least = _RIVAL_SHARE * heights.max()
        for _ in range(_PEAKS_PER_PROBE):
            if heights[top := int(heights.argmax())] < least:
                break
            peaks.append((float(heights[top]), top - _PROBE - at))
            heights[max(top - _REACH, 0) : top + _REACH] = 0
    lags: list[int] = []
    for height, lag in sorted(peaks, reverse=True):
        if height > _CHANCE and all(abs(lag - other) > _REACH / 2 for other in lags):
            lags.append(lag)
    return lags[:_MAX_LAGS]


def _near(take: Samples, music: Samples, at: int, lag: int) -> tuple[float, int]:
    """The height and the lag of a block's best match within reach of `lag`."""
    size, first = 1 << (_BLOCK + 2 * _REACH).bit_length(), at + lag - _BLOCK // 2
    block = np.fft.rfft(take[at : at + _BLOCK], size, norm="ortho")
    around = np.fft.rfft(cut(music, first, first + size), norm="ortho")
    heights = _standing(np.fft.irfft(_phases(around * block.conj()), norm="ortho")[:_BLOCK])
    near = heights[_BLOCK // 2 - _REACH : _BLOCK // 2 + _REACH]
    return float(near.max()), lag - _REACH + int(near.argmax())


def _best_path(heights: Floats) -> list[int]:
    """For each block, which lag."""
    own, total, back = np.arange(heights.shape[1]), np.zeros(heights.shape[1]), []
    for row in heights:
        jumped = total.max() - _JUMP_COST
        back.append(np.where(total >= jumped, own, total.argmax()))
        total = np.maximum(total, jumped) + row
    path = [int(total.argmax())]
    for pointers in reversed(back[1:]):
        path.append(int(pointers[path[-1]]))
    return path[::-1]


def _drift(take: Samples, music: Samples) -> float:
    """The drift at which each frequency keeps its phase throughout, whatever the room made it."""
    hop = _DRIFT_WINDOW // 2
    cross = spectra_of(take, _DRIFT_WINDOW, hop) * spectra_of(music, _DRIFT_WINDOW, hop).conj()
    angles = np.outer(np.arange(len(cross)), np.arange(cross.shape[1])) * np.pi

    def turn(drift: float) -> Spectrum:
        return np.asarray(np.exp(-1j * (drift * angles).astype(np.float32)))

    best = 0.0
    for step, reach in ((_DRIFT_STEP, _MAX_DRIFT), (_DRIFT_STEP / 32, _DRIFT_STEP)):
        drifts = best + np.arange(-round(reach / step), round(reach / step) + 1) * step
        turned, further, kept = cross * turn(drifts[0]), turn(step), []
        for _ in drifts:
            kept.append(power(turned.sum(axis=0)).sum())
            turned *= further
        best = float(drifts[np.argmax(kept)])
    return best
