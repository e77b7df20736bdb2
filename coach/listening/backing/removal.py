"""Takes the backing out of a take, through whatever loudspeaker and room it passed.

Each frequency of the take is predicted from the backing's last few frames, by least squares that
give little weight to wherever the voice is. What no filter can predict (a codec's noise, a long
echo, distortion) is then turned down where it is as loud as the voice.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import Mask, side_by_side, smooth
from coach.audio.take import RATE_HZ, Samples
from coach.listening.backing.locating import Piece
from coach.listening.backing.transform import OVERLAP, cut, power, sound_of, spectra_of
from coach.listening.spectra import Spectrum

SIZE = 4096  # samples in a window of 128 ms
_HOP = SIZE // OVERLAP
_AHEAD = 2  # frames; overlapping windows hear a sound before their centre does
_BANDS = ((0, 4000, 14, 3), (4000, 8000, 8, 2), (8000, 16001, 5, 1))  # Hz, Hz, frames, fits
_BINS_AT_ONCE = 32  # these stay in the processor's cache
_MARGIN = 16 * _HOP  # holds the longest filter
_FADE = 2 * _HOP
_RIDGE = 1e-4  # heuristic
_VOLUME_BINS = 512  # up to 4 kHz
_TELLING = slice(25, 250, 2)  # bins; heuristic: enough of 200 Hz to 2 kHz
_DOUBT = 0.1  # heuristic: of the predicted power
_LEAK_EDGES = np.unique(np.geomspace(8, SIZE // 2 + 1, 22).round().astype(int))  # bins
_LEAK_QUANTILE = 0.2  # heuristic: so much of a band's time holds no voice
_ECHO_DECAY = 0.85  # heuristic: of power, in each frame
_OVERSTATED = 6.0  # heuristic: that quantile lies under the mean
_MIN_GAIN = 0.05  # heuristic


def remove(
    samples: Samples,
    backing: Samples,
    pieces: list[Piece],
    separate: Callable[[Samples, Samples, Mask], Samples] | None = None,
) -> Samples:
    """`separate` stands in for the filter, and is given a piece of each."""

    def separated(piece: Piece) -> Samples:
        heard = cut(samples, piece.first - _MARGIN, piece.stop + _MARGIN)
        centres = np.arange(0, len(heard) + 1, _HOP) + piece.first - _MARGIN
        parts = (centres - piece.first) * len(piece.heard) // (piece.stop - piece.first)
        inside = np.isin(parts, np.flatnonzero(piece.heard))
        return (separate or _separate)(heard, piece.music(backing, _MARGIN), inside)

    voice = np.zeros(len(samples), np.float32)
    for piece, alone in zip(pieces, side_by_side(separated, pieces), strict=True):
        first, stop = max(piece.first - _FADE, 0), min(piece.stop + _FADE, len(samples))
        alone = alone[first - piece.first + _MARGIN : stop - piece.first + _MARGIN]
        if first:
            fade = np.linspace(0, 1, 2 * _FADE, dtype=np.float32)
            alone[: len(fade)] += (1 - fade) * (voice[first:][: len(fade)] - alone[: len(fade)])
        voice[first:stop] = alone
    return voice


def misfit(samples: Samples, music: Samples, pieces: list[Piece]) -> float:
    """How much of a voice's band no filter of `music` predicts: least for what was played."""
    total = 0.0
    for piece in pieces:
        heard, played = samples[piece.first : piece.stop], piece.music(music)
        take, source = (
            spectra_of(s / (s.std() + 1e-20), SIZE)[:, _TELLING].T for s in (heard, played)
        )
        echo = _predict(take.copy(), source, np.ones(take.shape[1], bool), *_BANDS[0][2:])
        total += float(np.log(blurred(power(take - echo)) + 1e-9).mean()) * len(heard)
    return total / len(samples)


def _separate(heard: Samples, music: Samples, inside: Mask) -> Samples:
    if not (music.any() and heard.any() and inside.any()):
        return heard
    scale = heard.std()
    take, played = spectra_of(heard / scale, SIZE), spectra_of(music / music.std(), SIZE)
    echo = np.empty_like(take)
    for low_hz, high_hz, taps, fits in _BANDS:
        low, high = (-(-hz * SIZE // RATE_HZ) for hz in (low_hz, high_hz))
        for first in range(low, high, _BINS_AT_ONCE):
            bins = slice(first, min(first + _BINS_AT_ONCE, high))
            echo[:, bins] = _predict(
                take[:, bins].T.copy(), played[:, bins].T, inside, taps, fits
            ).T
    echo *= _volume(take[:, :_VOLUME_BINS], echo[:, :_VOLUME_BINS])[:, None]
    rest = take - echo
    rest_power = power(rest)
    left = _left_over(rest_power, power(echo), inside)
    gain = np.maximum(1 - left / (blurred(rest_power) + 1e-20), _MIN_GAIN)
    return np.asarray(sound_of(rest * gain, len(heard)) * scale)


def _predict(take: Spectrum, music: Spectrum, inside: Mask, taps: int, fits: int) -> Spectrum:
    """One row for each frequency."""
    padded = np.pad(music, ((0, 0), (taps - 1 - _AHEAD, _AHEAD)))
    past = np.ascontiguousarray(sliding_window_view(padded, take.shape[1], axis=1))
    conjugate, heard, played = past.conj(), power(take), power(music)
    # Without the music's own share, a moment at which it was paused would outweigh all others.
    gains = heard.mean(axis=1, keepdims=True) / (played.mean(axis=1, keepdims=True) + 1e-20)
    rest = blurred(heard + _DOUBT * gains * played)
    for fit in range(fits):
        weights = inside / (rest + 1e-4 * rest.mean(axis=1, keepdims=True) + 1e-12)
        weighted = conjugate * weights[:, None]
        normal = (weighted @ past.mT).astype(complex)
        ridge = _RIDGE * normal[:, _AHEAD, _AHEAD].real + 1e-9
        normal += ridge[:, None, None] * np.eye(taps)
        filters = np.linalg.solve(normal, weighted @ take[..., None]).astype(np.complex64)
        echo: Spectrum = (filters.mT @ past)[:, 0]
        if fit + 1 < fits:
            rest = blurred(power(take - echo))
    return echo


def _volume(take: Spectrum, echo: Spectrum) -> Samples:
    """For each frame: the music may be paused, or a phone may ride the gain."""
    expected = power(echo)
    weights = 1 / (blurred(power(take - echo) + _DOUBT * expected) + 1e-12)
    found, wanted = ((weights * each).sum(axis=1) for each in ((take * echo.conj()).real, expected))
    return np.asarray(np.maximum(smooth(found, 3) + 1, 0) / (smooth(wanted, 3) + 1), np.float32)


def blurred(powers: Samples) -> Samples:
    """The mean of each cell and its neighbours."""
    for _ in range(2):
        padded = np.concatenate([powers[:1], powers, powers[-1:]])
        powers = np.asarray((padded[:-2] + padded[2:] + powers) / 3, np.float32).T
    return powers


def ringing(powers: Samples) -> Samples:
    """As a room draws them out."""
    rung = blurred(powers)
    for before, row in pairwise(rung):
        np.maximum(row, _ECHO_DECAY * before, out=row)
    return rung


def _left_over(rest: Samples, echo: Samples, inside: Mask) -> Samples:
    """The power of the music that is still in `rest`: in each band, a share of what was heard."""
    rung, edges = ringing(echo), np.r_[0, _LEAK_EDGES[:-1]]
    kept, music = (np.add.reduceat(each[inside], edges, axis=1) for each in (rest, rung))
    shares = [
        np.quantile((own / (loud + 1e-20))[loud >= np.median(loud)], _LEAK_QUANTILE)
        for own, loud in zip(kept.T, music.T, strict=True)
    ]
    widths = np.diff(np.r_[edges, rest.shape[1]])
    return rung * np.repeat(_OVERSTATED * np.minimum(shares, 1), widths).astype(np.float32)
