"""Music in another key or at another speed."""

import numpy as np
import soxr

from coach.audio.take import RATE_HZ, Samples
from coach.errors import CoachError
from coach.installing import install_command


def stretched(samples: Samples, semitones: float, speed: float) -> Samples:
    """What sounded at a time t sounds at t / `speed`."""
    if (semitones, speed) == (0, 1):
        return samples
    try:
        from python_stretch import Signalsmith
    except ImportError:  # it has no ready build for ARM Linux or ARM Windows
        raise CoachError(
            "Changing a recording's key or tempo needs one more package, and a C++ compiler to "
            f"build it: {install_command('python-stretch')}"
        ) from None
    # The library's own change of pitch leaves bass notes up to 40 cents out; resampling is exact.
    ratio, stretch = 2 ** (semitones / 12), Signalsmith.Stretch()
    stretch.preset(1, RATE_HZ)
    stretch.setTimeFactor(speed / ratio)
    padded = np.pad(samples, (0, RATE_HZ))  # it needs more than one of its blocks
    longer = np.asarray(stretch.process(padded[None]))[0]
    moved: Samples = soxr.resample(longer, RATE_HZ * ratio, RATE_HZ)
    return moved[: round(len(samples) / speed)]
