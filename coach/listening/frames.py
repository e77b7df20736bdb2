"""One pass over the samples, in chunks, that yields every per-frame track."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache, partial

import numpy as np
import soxr

from coach.arrays import HOP_S, Floats, Mask, n_frames, side_by_side, to_db, windows
from coach.audio.take import RATE_HZ, Samples, Take, peak
from coach.listening import follower, harmonics, pitch, spectra

Progress = Callable[[float], None]

TAKE_HOP = round(HOP_S * RATE_HZ)
_CHUNK = 512  # frames; heuristic: 8 s keeps memory small and every core busy
_OVERLAP = 16  # frames; the pitch model looks 11 to each side
_MARGIN = n_frames(0.5)  # kept round the sound, so that a first breath or a last fade is whole
_SOUND_RANGE_DB = 45.0  # heuristic: quieter than this under the loud parts is silence
_RUMBLE_HZ = (25.0, 58.0)  # heuristic: faded out between these; C2 is 65 Hz
_COMBS = 256  # every 256th sample, at 125 Hz, still holds the rumble
_WORKING_RMS = 0.1  # the level at which our networks were fitted
_AGREED_CENTS = 40.0  # heuristic
_SOFTER_DB = 6.5  # heuristic: further under the singing lies the music in its pauses
_MOVING = n_frames(0.24)  # heuristic: over this long,
_MOVING_CENTS = 4.0  # heuristic: a voice moves more than this in most frames


@dataclass(frozen=True, eq=False)
class Frames:
    """Tracks at `HOP_S`, from the first sound to the last. 0 dB is the take's loud level."""

    origin_s: float
    f0_hz: Floats  # means nothing where there is no sound
    confidence: Floats
    level_db: Floats
    band_db: Floats
    harmonic_db: Floats
    texture: Floats

    def __len__(self) -> int:
        return len(self.f0_hz)

    @cached_property
    def times_s(self) -> Floats:
        return self.origin_s + np.arange(len(self)) * HOP_S

    @cached_property
    def voiced(self) -> Mask:
        return (self.confidence >= pitch.VOICED_CONFIDENCE) & self.sounding

    @property
    def sounding(self) -> Mask:
        return self.level_db > -_SOUND_RANGE_DB

    def time_s(self, frame: float) -> float:
        """On the file's own clock."""
        return self.origin_s + frame * HOP_S

    def level_between_db(self, low_hz: float, high_hz: float) -> Floats:
        inside = (low_hz <= spectra.BAND_CENTRES_HZ) & (high_hz > spectra.BAND_CENTRES_HZ)
        return to_db((10 ** (self.band_db[:, inside] / 10)).sum(axis=1))


def measure_frames(take: Take, progress: Progress | None = None) -> Frames:
    """The result does not depend on the take's level or on the silence before it."""
    first, count, gain = _find_sound(take.samples)
    work = partial(_measure_chunk, take.samples, first, count, gain, follow=False)
    tracks = _in_chunks(work, range(0, count, _CHUNK), progress)
    return Frames(take.start_s + first / RATE_HZ, *tracks)


def follow_voice(take: Take, frames: Frames, masked: Mask, sung: Mask | bool = False) -> Frames:
    """The `masked` frames measured again, with a tracker that holds to the voice.

    Where they may be `sung`, a pitch that it doubts counts if there are other signs of a voice.
    """
    starts = [at for at in range(0, len(frames), _CHUNK) if masked[at : at + _CHUNK].any()]
    if not starts:
        return frames
    work = partial(_measure_chunk, take.samples, *_find_sound(take.samples), follow=True)
    measured = np.isin(np.arange(len(frames)) // _CHUNK * _CHUNK, starts)
    tracks = {field.name: getattr(frames, field.name).copy() for field in fields(Frames)[1:]}
    for track, again in zip(tracks.values(), _in_chunks(work, starts), strict=True):
        track[masked] = again[masked[measured]]
    tracks["confidence"][masked & sung & _vouched(replace(frames, **tracks), frames)] = 1
    return replace(frames, **tracks)


def _vouched(followed: Frames, general: Frames) -> Mask:
    """Both trackers found it, and it is as loud as the singing and moves as a voice does."""
    if not followed.voiced.any():
        return followed.voiced
    cents = 1200 * np.log2(followed.f0_hz)
    agreed = general.voiced & (np.abs(cents - 1200 * np.log2(general.f0_hz)) < _AGREED_CENTS)
    steps = windows(np.abs(np.diff(cents, prepend=cents[0])), _MOVING)
    loud = general.level_db > np.median(general.level_db[followed.voiced]) - _SOFTER_DB
    return np.asarray(agreed & loud & (np.median(steps, axis=1) > _MOVING_CENTS))


def _in_chunks(
    work: Callable[[int], list[Floats]], starts: Sequence[int], progress: Progress | None = None
) -> list[Floats]:
    chunks = []
    for chunk in side_by_side(work, starts):
        chunks.append(chunk)
        if progress:
            progress(len(chunks) / len(starts))
    return [np.concatenate(pieces) for pieces in zip(*chunks, strict=True)]


def _find_sound(samples: Samples) -> tuple[int, int, float]:
    """The first frame's sample, the number of frames, and the gain to the working level."""
    # The frame grid hangs on the first loud sample, so it moves with the sound.
    loud = 0.3 * peak(samples)
    anchor = int(((samples >= loud) | (samples <= -loud)).argmax()) if len(samples) else 0
    phase = anchor % TAKE_HOP
    blocks = samples[phase : phase + (len(samples) - phase) // TAKE_HOP * TAKE_HOP]
    blocks = blocks.reshape(-1, TAKE_HOP)
    power = np.einsum("ij,ij->i", blocks, blocks) / TAKE_HOP - blocks.mean(axis=1) ** 2
    if not (power > 0).any():
        return 0, 1, 1.0
    # The level under which nine tenths of the amplitude lies: deaf to silence and to one click.
    amplitude = np.sort(np.sqrt(power[power > 0], dtype=np.float64))
    loud_rms = float(amplitude[np.searchsorted(np.cumsum(amplitude), 0.9 * amplitude.sum())])
    heard = np.flatnonzero(power > loud_rms**2 * 10 ** (-_SOUND_RANGE_DB / 10))
    count = int(heard[-1] - heard[0]) + 2 * _MARGIN
    return phase + (int(heard[0]) - _MARGIN) * TAKE_HOP, count, _WORKING_RMS / loud_rms


@lru_cache(maxsize=2)
def _comb_delays(n_bins: int, n_samples: int) -> spectra.Spectrum:
    turns = np.outer(np.arange(n_bins), np.arange(_COMBS)) / n_samples
    return np.asarray(np.exp(-2j * np.pi * turns), np.complex64)


def _without_rumble(samples: Samples) -> Samples:
    """Handling and wind put strong, inaudible waves under the voice."""
    hz = np.arange(int(_RUMBLE_HZ[1] * len(samples) / RATE_HZ)) * RATE_HZ / len(samples)
    # The lowest bins of one long transform, from many short ones at half the cost.
    combs, delays = samples.reshape(-1, _COMBS), _comb_delays(len(hz), len(samples))
    low = (np.fft.rfft(combs, axis=0, norm="ortho")[: len(hz)] * delays).mean(axis=1)
    low *= np.cos(np.interp(hz, _RUMBLE_HZ, [0, np.pi / 2])) ** 2
    rumble = np.fft.irfft(low[:, None] * delays.conj(), len(combs), axis=0, norm="ortho")
    return np.asarray(samples - rumble.ravel(), np.float32)


def _measure_chunk(
    samples: Samples, first: int, count: int, gain: float, start: int, *, follow: bool
) -> list[Floats]:
    size = min(_CHUNK, count - start) + 2 * _OVERLAP
    begin = first + (start - _OVERLAP) * TAKE_HOP
    wide = np.zeros(size * TAKE_HOP, np.float32)
    inside = samples[max(begin, 0) : max(begin + len(wide), 0)]
    if len(inside):
        wide[max(-begin, 0) : max(-begin, 0) + len(inside)] = (inside - inside.mean()) * gain
    wide = _without_rumble(wide)
    narrow = soxr.resample(wide, RATE_HZ, spectra.ANALYSIS_HZ)

    short, long = spectra.stft(narrow, spectra.SHORT), spectra.stft(narrow, spectra.LONG)
    # A sine's Hann spectrum sums to three quarters of its mean square.
    bands = spectra.band_power(short) / (0.75 * _WORKING_RMS**2)
    level_db = to_db(bands.sum(axis=1))
    wanted = np.pad(level_db[_OVERLAP:-_OVERLAP] > -_SOUND_RANGE_DB, _OVERLAP)
    rough_hz, confidence = follower.track(narrow) if follow else pitch.track(narrow, wanted)
    f0_hz = np.where(
        rough_hz >= pitch.SHORT_WINDOW_FROM_HZ,
        pitch.refine(rough_hz, short),
        pitch.refine(rough_hz, long),
    )
    glide = np.gradient(np.log(f0_hz))
    tracks = [
        f0_hz,
        confidence,
        level_db,
        to_db(bands),
        harmonics.measure(wide, np.arange(size) * HOP_S, f0_hz, glide),
        spectra.texture(long, f0_hz),
    ]
    return [track[_OVERLAP:-_OVERLAP].astype(np.float32) for track in tracks]
