"""Two voices at once: a second row of harmonics that the first cannot explain, and that lasts.

A room's echo of the last note also makes a second row, but it dies away. So does an instrument,
but it holds its pitch stiller than any voice. The limits were set on mixtures of tuning singers.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import Floats, Mask, n_frames, to_db
from coach.audio.take import RATE_HZ, Samples, Take
from coach.listening.frames import Frames

_WINDOW = 3072  # samples: 96 ms parts the harmonics of two low voices a third apart
_STEP = n_frames(_WINDOW / RATE_HZ)
_CHUNK = 128  # windows at a time, which keeps memory small
_DECIMATION = 4  # by a plain sum: a vowel has too little above 5 kHz to fold back
_SIZE = 1024
_BIN_HZ = RATE_HZ / _DECIMATION / _SIZE
_BAND_HZ = (75.0, 2400.0)  # heuristic: higher harmonics smear with any movement
_N_PEAKS = 20  # heuristic
_PEAK_RANGE_DB = 28.0  # the window's side lobes lie 31 dB down
_PITCH_RANGE_HZ = (70.0, 1100.0)  # about C2 to C6
_TOLERANCE = 0.025  # heuristic: of a harmonic's frequency
_MAX_TOLERANCE = 0.15  # heuristic: of the spacing between harmonics
_MAX_HARMONIC = 8  # heuristic: any peak is near some high harmonic
_LOUD_DB = -15.0  # quieter moments are mostly echo
_BALANCE_DB = 16.0  # a fainter row does not disturb the stronger
_EXPLAINED = 0.85  # of the peaks' power: a chord has more than two rows
_APART_CENTS = 150.0  # nearer, the rows are one voice on the move
_SAME_NOTE_CENTS = 90.0  # from one window to the next
_DYING_DB = 3.0  # likewise
_ALIVE_CENTS = 7.0  # likewise: the stiller of two voices moves this much, an instrument less
_CONTEXT = n_frames(4.0)  # heuristic: one phrase alone holds too few windows
_MIN_LASTING = 6  # windows
_LASTING_SHARE = 0.08  # the longest echoes gave 0.06
_PAIRED_SHARE = 0.25  # of a phrase's own windows
_UNBROKEN_SHARE = 0.4  # so clear a pair is a duet however still, if it pauses as singers do
_PAUSE_DB = -30.0  # heuristic: an accompaniment plays on through the breaths
_MARGIN = n_frames(0.6)  # the frames begin and end with silence


@dataclass(frozen=True, eq=False)
class Voices:
    """One entry for each loud window."""

    at: np.ndarray  # its frame
    paired: Mask  # two rows of harmonics explain it
    lasting: Mask  # and the same two, no weaker, as in the window before

    def together(self, first: int, stop: int) -> bool:
        """Whether two voices sing at once between these frames."""
        own = slice(*np.searchsorted(self.at, [first, stop]))
        near = self.lasting[slice(*np.searchsorted(self.at, [first - _CONTEXT, stop + _CONTEXT]))]
        return bool(
            self.lasting[own].any()
            and self.paired[own].mean() >= _PAIRED_SHARE
            and near.sum() >= max(_MIN_LASTING, _LASTING_SHARE * len(near))
        )


def hear_voices(take: Take, frames: Frames) -> Voices:
    at = _STEP * np.flatnonzero(frames.level_db[::_STEP] > _LOUD_DB)
    if not len(at) or len(take.samples) < _WINDOW:
        return Voices(at, *np.zeros((2, len(at)), bool))
    starts = np.rint((frames.times_s[at] - take.start_s) * RATE_HZ).astype(int) - _WINDOW // 2
    chunks = np.array_split(starts, 1 + len(starts) // _CHUNK)
    found = [_two_rows(*_peaks(take.samples, chunk)) for chunk in chunks]
    cents, level_db, paired = (np.concatenate(pieces) for pieces in zip(*found, strict=True))

    moved_cents = np.abs(np.diff(cents, axis=0, prepend=cents[:1]))
    follows = np.r_[False, (np.diff(at) == _STEP) & paired[:-1]]
    same = paired & follows & (moved_cents.max(axis=1) < _SAME_NOTE_CENTS)
    lasting = same & (np.diff(level_db, axis=0, prepend=level_db[:1]).min(axis=1) > -_DYING_DB)
    alive = same.any() and np.median(moved_cents[same].min(axis=1)) >= _ALIVE_CENTS
    inside_db = frames.level_db[_MARGIN:-_MARGIN]
    pauses = len(inside_db) and np.percentile(inside_db, 2) < _PAUSE_DB
    unbroken = lasting.sum() > _UNBROKEN_SHARE * paired.sum() + _MIN_LASTING
    return Voices(at, paired, lasting & bool(alive or (unbroken and pauses)))


def _peaks(samples: Samples, starts: np.ndarray) -> tuple[Floats, Floats]:
    """The frequency and power of each window's strongest peaks. Spare places have no power."""
    pieces = sliding_window_view(samples, _WINDOW)[np.clip(starts, 0, len(samples) - _WINDOW)]
    pieces = np.sum([pieces[:, n::_DECIMATION] for n in range(_DECIMATION)], axis=0)
    pieces -= pieces.mean(axis=1, keepdims=True)
    pieces *= np.hanning(pieces.shape[1])
    low, high = (round(hz / _BIN_HZ) for hz in _BAND_HZ)
    level = to_db(np.abs(np.fft.rfft(pieces, _SIZE, norm="ortho")[:, low - 1 : high + 1]) ** 2)
    left, middle, right = level[:, :-2], level[:, 1:-1], level[:, 2:]
    tops = np.where((middle > left) & (middle >= right), middle, -np.inf)
    best = np.argpartition(-tops, _N_PEAKS, axis=1)[:, :_N_PEAKS]
    left, middle, right, top = (np.take_along_axis(a, best, 1) for a in (left, middle, right, tops))
    shift = np.clip((left - right) / (2 * np.minimum(left - 2 * middle + right, -1e-6)), -0.5, 0.5)
    power = np.where(top > top.max(axis=1, keepdims=True) - _PEAK_RANGE_DB, 10 ** (top / 10), 0)
    return ((low + best + shift) * _BIN_HZ).astype(np.float32), power


def _two_rows(hz: Floats, power: Floats) -> tuple[Floats, Floats, Mask]:
    """For each window, the pitch and level of a lower and a higher row, and if both are real."""
    pitches_hz = np.hstack([hz, hz / 2])
    ratio = hz[:, None, :] / pitches_hz[:, :, None]
    number = np.rint(ratio)
    on = np.abs(ratio - number) < np.minimum(_TOLERANCE * number, _MAX_TOLERANCE)
    on &= power[:, None] > 0
    # A small microphone may lose the first harmonic. The pitch under a fifth has no fifth one.
    first, second, third, fifth = ((on & (number == n)).any(axis=2) for n in (1, 2, 3, 5))
    sung = (pitches_hz > _PITCH_RANGE_HZ[0]) & (pitches_hz < _PITCH_RANGE_HZ[1])
    on &= (sung & (first | (second & third & fifth)))[:, :, None]

    each, amplitude, cents, powers = np.arange(len(hz)), np.sqrt(power), [], []
    for _ in range(2):
        best = np.einsum("wcp,wp->wc", on, amplitude).argmax(axis=1)
        row = on[each, best]
        total_hz, count = (
            (amplitude * row * x).sum(axis=1) + 1e-12 for x in (hz, number[each, best])
        )
        cents.append(1200 * np.log2(total_hz / count))
        powers.append((power * row).sum(axis=1))
        on &= ~row[:, None] & (number <= _MAX_HARMONIC)
        on &= (on.sum(axis=2) > 1)[:, :, None]
    level_db, order = to_db(np.transpose(powers)), np.argsort(np.transpose(cents), axis=1)
    paired = (
        (np.ptp(level_db, axis=1) < _BALANCE_DB)
        & (np.ptp(cents, axis=0) > _APART_CENTS)
        & (np.sum(powers, axis=0) > _EXPLAINED * power.sum(axis=1))
    )
    return np.sort(np.transpose(cents), axis=1), np.take_along_axis(level_db, order, 1), paired
