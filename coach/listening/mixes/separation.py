"""The voice lifted out of a mix, in chunks, by the song network."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import soxr

from coach.arrays import Floats, side_by_side
from coach.audio.take import RATE_HZ, Samples
from coach.listening.backing.transform import cut, sound_of, spectra_of
from coach.listening.frames import TAKE_HOP, Progress
from coach.listening.mixes.network import N_BINS, WEIGHTS_FILE, WORKING_RMS, features
from coach.listening.spectra import ANALYSIS_HZ, LONG
from coach.listening.weights import run_network

_CHUNK = 1024  # frames; heuristic: 16 s keeps memory small
_OVERLAP = 64  # frames; the network leans on a second to each side
_WINDOW = LONG * RATE_HZ // ANALYSIS_HZ  # samples, which gives the network's own bins and more
_TOP_BINS = 128  # heuristic: what lies over the network's 8 kHz is masked as its top 2 kHz are
_SOUNDING_SHARE = 0.01  # heuristic: of the mean power


@dataclass(frozen=True, eq=False)
class Separated:
    voice: Samples  # in the mix's shape; the band is the rest
    chances: Floats  # for each frame, of each of `CANDIDATES`, and last of no voice
    band_to_voice: float  # in amplitude, over the whole song


def separate(mix: Samples, progress: Progress | None = None) -> Separated:
    """`mix` has a row for each of one or two channels. Its level makes no difference."""
    count = -(-mix.shape[1] // TAKE_HOP)
    voice, chances, starts = np.empty_like(mix), [], range(0, count, _CHUNK)
    work = partial(_separate_chunk, mix, count, _gain(mix))
    for start, (sound, rows) in zip(starts, side_by_side(work, starts), strict=True):
        place = voice[:, start * TAKE_HOP : (start + _CHUNK) * TAKE_HOP]
        place[:] = sound[:, : place.shape[1]]
        chances.append(rows)
        if progress:
            progress(len(chances) / len(starts))
    band_to_voice = np.linalg.norm(mix - voice) / (np.linalg.norm(voice) + 1e-9)
    return Separated(voice, np.concatenate(chances), float(band_to_voice))


def _gain(mix: Samples) -> float:
    powers = np.array(
        [mix[:, at : at + RATE_HZ].mean(axis=0).var() for at in range(0, mix.shape[1], RATE_HZ)]
    )
    return float(
        WORKING_RMS / np.sqrt(powers[powers >= _SOUNDING_SHARE * powers.mean()].mean() + 1e-20)
    )


def _separate_chunk(mix: Samples, count: int, gain: float, start: int) -> tuple[Samples, Floats]:
    size = min(_CHUNK, count - start)
    # The spectra have a row more than the hops, and the network takes an even number.
    first, stop = start - _OVERLAP, start + (size | 1) + _OVERLAP
    wide = np.stack([cut(channel, first * TAKE_HOP, stop * TAKE_HOP) for channel in mix])
    narrow = soxr.resample(wide.T * (gain / 2), RATE_HZ, ANALYSIS_HZ)
    rows, _ = features(narrow[:, 0] + narrow[:, -1], narrow[:, 0] - narrow[:, -1])
    logits, mask = np.split(run_network(WEIGHTS_FILE, rows[None])[0], [-N_BINS], axis=1)
    over = mask[:, -_TOP_BINS:].mean(axis=1, keepdims=True)
    mask = np.hstack([mask, over.repeat(_WINDOW // 2 + 1 - N_BINS, axis=1)])
    voice = np.stack([sound_of(spectra_of(each, _WINDOW) * mask, len(each)) for each in wide])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))[_OVERLAP:][:size]
    return voice[:, _OVERLAP * TAKE_HOP :], odds / odds.sum(axis=1, keepdims=True)
