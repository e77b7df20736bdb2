"""How quickly a phrase's sound dies away, at a finer grain than the frames."""

import numpy as np

from coach.arrays import Floats, to_db
from coach.audio.take import RATE_HZ, Take

_STEP_S = 0.002  # heuristic
_INSIDE_S = 0.2  # heuristic: long enough to reach the note's level
_OUTSIDE_S = 0.25  # heuristic: just under the gap between phrases
_NEAR_DB = 6.0  # half the note's amplitude
_GONE_DB = 26.0  # a twentieth of it
_MIN_WINDOW_S = 0.008  # heuristic


def decay_ms(take: Take, at_s: float, f0_hz: float) -> float | None:
    """The time from near full level to near silence, or None if it never gets that quiet."""
    from_s = at_s - _INSIDE_S - take.start_s
    first = round(from_s * RATE_HZ)
    samples = take.samples[
        max(first, 0) : max(first + round((_INSIDE_S + _OUTSIDE_S) * RATE_HZ), 0)
    ]
    level_db = _envelope_db(samples[::-1], f0_hz)
    if not len(level_db):
        return None
    full_db = float(np.percentile(level_db[-round(_INSIDE_S / _STEP_S) :], 80))
    near = int((level_db >= full_db - _NEAR_DB).argmax())
    quiet = np.flatnonzero(level_db[:near] <= full_db - _GONE_DB)
    return 1000 * _STEP_S * float(near - quiet[-1]) if len(quiet) else None


def _envelope_db(samples: Floats, f0_hz: float) -> Floats:
    # Whole periods, so that a low voice's pulses do not show as dips.
    width = round(np.ceil(_MIN_WINDOW_S * f0_hz) / f0_hz * RATE_HZ)
    if len(samples) <= width:
        return np.zeros(0)
    energy = np.cumsum(np.square(samples - samples.mean(), dtype=np.float64))
    power = (energy[width:] - energy[:-width])[:: round(_STEP_S * RATE_HZ)]
    return to_db(power / (power.max() + 1e-30))
