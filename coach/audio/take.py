"""A take: mono samples that keep their place on the file's own clock."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coach.errors import CoachError
from coach.notation import clock
from coach.schema import Region, TakeInfo

# Keeps everything up to 15 kHz for playback, and is exactly twice the pitch model's rate.
RATE_HZ = 32_000

_MIN_SPAN_S = 0.01  # heuristic: less is an empty span
_EXPORT_PEAK = 0.9  # heuristic: room for a codec's overshoot

LIFTED = "The backing was made from the song."  # as a `MusicFile.choice`

Samples = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class MusicFile:
    """Music to sing to, at `RATE_HZ`, from a file that may hold several versions of it."""

    samples: Samples
    choice: str = ""  # which side, track or member of a zip this is, in sentences
    with_guide: Samples | None = None  # beside it, the version that has a singer


@dataclass(frozen=True, eq=False)
class Take:
    """A recording, or a span of one, at `RATE_HZ`."""

    name: str
    samples: Samples
    file_duration_s: float
    start_s: float = 0.0
    warnings: tuple[str, ...] = ()
    # The music that was sung to, as it was given: of any length, and on a clock of its own.
    backing: Samples | None = None
    in_step: bool = False  # our recorder played the backing, so the two began together
    backing_file: MusicFile | None = None  # where `backing` came from, if it was read from one

    def sung_to(self, music: MusicFile | None, *, in_step: bool = False) -> "Take":
        backing = music.samples if music else None
        return replace(self, backing=backing, in_step=in_step, backing_file=music)

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.samples) / RATE_HZ

    def info(self) -> TakeInfo:
        span = None
        if len(self.samples) < round(self.file_duration_s * RATE_HZ):
            span = Region(start_s=round(self.start_s, 3), end_s=round(self.end_s, 3))
        return TakeInfo(name=self.name, duration_s=round(self.file_duration_s, 3), span=span)

    def with_samples(self, samples: ArrayLike) -> "Take":
        """Another version of this take, which may be longer or shorter."""
        changed = replace(self, samples=np.asarray(samples, np.float32))
        return replace(changed, file_duration_s=max(self.file_duration_s, changed.end_s))

    def span(self, start_s: float | None = None, end_s: float | None = None) -> "Take":
        """The part between two times of the file. An end past the file's end means its end."""
        if start_s is None and end_s is None:
            return self
        check_span(start_s, end_s)
        from_s = max(start_s or 0.0, self.start_s)
        to_s = self.end_s if end_s is None else min(end_s, self.end_s)
        if to_s - from_s < _MIN_SPAN_S:
            raise CoachError(
                f"The span starts at {clock(from_s)}, but the take ends at {clock(self.end_s)}. "
                "Choose an earlier start."
            )
        first, last = (round((at_s - self.start_s) * RATE_HZ) for at_s in (from_s, to_s))
        # A copy lets a long file's samples be freed while its span is analysed.
        samples = self.samples[first:last].copy()
        return replace(self, samples=samples, start_s=self.start_s + first / RATE_HZ)


def check_span(start_s: float | None, end_s: float | None) -> None:
    """Refuse a span that could fit no file."""
    for at_s in (start_s, end_s):
        if at_s is not None and not (math.isfinite(at_s) and at_s >= 0):
            raise CoachError(f"A span's start and end are seconds from 0 up, not {at_s:g}.")
    if end_s is not None and end_s - (start_s or 0.0) < _MIN_SPAN_S:
        raise CoachError(
            f"The span must end after it starts, but runs from {start_s or 0:g} s to {end_s:g} s."
        )


def peak(samples: Samples) -> float:
    """The largest magnitude, without copying a long take."""
    return float(max(samples.max(initial=0.0), -samples.min(initial=0.0)))


def export_gain(samples: Samples) -> float:
    """The gain that fills a 16-bit file without clipping it."""
    return _EXPORT_PEAK / (peak(samples) or _EXPORT_PEAK)
