"""The notes and the accents of a backing, frame by frame."""

from dataclasses import dataclass

import numpy as np
import soxr

from coach.arrays import HOP_S, Floats, n_frames, smooth
from coach.audio.take import RATE_HZ, Samples
from coach.listening.backing.transform import cut, power, spectra_of
from coach.notation import hz_to_midi

STEPS = 10  # in a semitone
CLASSES = 12 * STEPS
STRIDE = 4  # frames for each row of notes
_RATE_HZ = 8000  # heuristic: holds the notes, and enough of the drums
_HOP = round(HOP_S * _RATE_HZ)
_NOTE_WINDOW = 2048  # samples; a quarter of a second parts the notes of a low chord
_NOTE_BAND_HZ = (60.0, 2000.0)  # heuristic: higher peaks are mostly overtones
_ACCENT_WINDOW = 256  # samples
_ACCENT_EDGES = np.unique(np.geomspace(1, _ACCENT_WINDOW // 2, 18).round().astype(int))  # bins
_SPREAD = 3.0  # steps; heuristic: of an amateur's notes round their targets
LOUDNESS = 0.3  # loudness grows as this power of intensity (Stevens)
_SILENT_SHARE = 0.01  # heuristic: 40 dB under the usual level
_BLUR = 5  # frames; heuristic: a syllable's start is no sharper
_CHUNK = 2048  # frames; half a minute keeps memory small
_LEAD = 16  # frames; holds half of a window


@dataclass(frozen=True, eq=False)
class Music:
    """`notes` and `accents` are in standard deviations."""

    notes: Floats  # every `STRIDE` frames, the strength of `CLASSES` pitches from C, in any octave
    peaks: Floats  # the same, as exactly as they are played, which shows the key and its tuning
    accents: Floats  # for every frame, how much begins there

    def plays_at(self, frame: int) -> bool:
        return bool(self.notes[frame // STRIDE].any())

    def transposed(self, semitones: int) -> "Music":
        notes, peaks = (np.roll(each, semitones * STEPS, 1) for each in (self.notes, self.peaks))
        return Music(notes, peaks, self.accents)

    def at(self, frames: np.ndarray) -> "Music":
        """These frames, with nothing where they lie outside it."""
        inside = (frames >= 0) & (frames < len(self.accents))
        rows = np.rint(frames[::STRIDE] / STRIDE).astype(int)
        notes, peaks = (
            track.take(rows, 0, mode="clip") * inside[::STRIDE, None]
            for track in (self.notes, self.peaks)
        )
        return Music(notes, peaks, self.accents.take(frames, mode="clip") * inside)


def hear_music(samples: Samples) -> Music:
    narrow = soxr.resample(samples / (samples.std() + 1e-20), RATE_HZ, _RATE_HZ, "LQ")
    count, notes, bands = len(narrow) // _HOP + 1, [], []
    for first in range(0, count, _CHUNK):
        size = min(_CHUNK, count - first)
        chunk = cut(narrow, (first - _LEAD) * _HOP, (first + size + _LEAD) * _HOP)
        long = spectra_of(chunk, _NOTE_WINDOW, STRIDE * _HOP)[_LEAD // STRIDE :]
        notes.append(_notes(power(long[: -(-size // STRIDE)])))
        short = spectra_of(chunk, _ACCENT_WINDOW, _HOP)[_LEAD : _LEAD + size]
        bands.append(np.add.reduceat(power(short), _ACCENT_EDGES, axis=1))
    return music_of(np.concatenate(notes), np.concatenate(bands))


def music_of(votes: Floats, bands: Floats) -> Music:
    chords, peaks = _chords(votes), np.sqrt(votes / (votes.sum(axis=1, keepdims=True) + 1e-20))
    peaks = (peaks - peaks.mean(axis=1, keepdims=True)) * chords.any(axis=1, keepdims=True)
    return Music(chords, peaks, _accents(bands))


def _notes(powers: Floats) -> Floats:
    """Each peak of the spectrum votes for its own pitch."""
    low, high = (round(hz * _NOTE_WINDOW / _RATE_HZ) for hz in _NOTE_BAND_HZ)
    level = np.log(powers[:, low - 1 : high + 1] + 1e-9)
    rows, bins = np.nonzero((level[:, 1:-1] > level[:, :-2]) & (level[:, 1:-1] > level[:, 2:]))
    below, at, above = (level[rows, bins + k] for k in range(3))
    hz = (low + bins + 0.5 * (below - above) / (below - 2 * at + above)) * _RATE_HZ / _NOTE_WINDOW
    classes = np.rint(hz_to_midi(hz) * STEPS).astype(int) % CLASSES
    votes = np.bincount(rows * CLASSES + classes, np.exp(at / 2), len(powers) * CLASSES)
    return votes.reshape(-1, CLASSES).astype(np.float32)


def _chords(votes: Floats) -> Floats:
    """As near as a singer comes, and with quiet bars counting as much as loud ones."""
    apart = (np.arange(CLASSES)[:, None] - np.arange(CLASSES) + CLASSES // 2) % CLASSES
    spread = np.exp(-0.5 * ((apart - CLASSES // 2) / _SPREAD) ** 2).astype(np.float32)
    votes = np.pad(votes @ spread, ((1, 1), (0, 0)), "edge")
    votes = votes[:-2] + votes[1:-1] + votes[2:]
    levels = votes.mean(axis=1, keepdims=True)
    sounding = levels > _SILENT_SHARE * levels.mean()
    shares = (votes / (levels + 1e-20)) ** LOUDNESS * sounding
    shares -= shares.mean(axis=1, keepdims=True)
    return np.asarray(shares * np.sqrt(sounding.mean()) / (shares.std() + 1e-9), np.float32)


def _accents(bands: Floats) -> Floats:
    loudness = (bands / (bands.mean(axis=0) + 1e-4 * bands.mean() + 1e-20)) ** LOUDNESS
    rises = np.maximum(np.diff(loudness, axis=0, prepend=loudness[:1]), 0).mean(axis=1)
    rises = smooth(smooth(rises, _BLUR), _BLUR) - smooth(rises, n_frames(1.0))
    return np.asarray(rises / (rises.std() + 1e-9))
