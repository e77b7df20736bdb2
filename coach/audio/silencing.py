"""A take with some spans silent, and everything else where it was."""

from collections.abc import Sequence

import numpy as np

from coach.audio.take import RATE_HZ, Take
from coach.schema import Region

_FADE = RATE_HZ // 100  # heuristic: 10 ms on either side, so that the cut makes no click


def silenced(take: Take, spans: Sequence[Region]) -> Take:
    """`spans` are on the file's clock, and may reach outside the take."""
    if not spans:
        return take
    samples = take.samples.copy()
    for span in spans:
        first, stop = (round((s - take.start_s) * RATE_HZ) for s in (span.start_s, span.end_s))
        at = np.arange(max(first - _FADE, 0), min(stop + _FADE, len(samples)))
        samples[at] *= np.interp(at, (first - _FADE, first, stop, stop + _FADE), (1, 0, 0, 1))
    return take.with_samples(samples)
