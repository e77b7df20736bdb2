"""Whether two takes were recorded alike, so that their tone and level can be compared."""

import numpy as np

from coach.arrays import mean_db
from coach.listening.analysis import Analysis

_COLOUR_DB = 7.0  # heuristic: more than one singer's own change of tone
_FLOOR_DB = 12.0  # heuristic: a background that is plainly louder
_SILENT_DB = -60.0  # heuristic: quieter backgrounds are all alike
_ECHO_MS = 120.0  # heuristic: more than a singer's own change of release
_BANDS_HZ = ((60.0, 1000.0), (1000.0, 3600.0), (3600.0, 8000.0))  # bass, ring and hiss


def _conditions(analysis: Analysis) -> tuple[np.ndarray, float, float | None]:
    """The balance of the bands in the singing, the background's level, and how long sound rings."""
    frames, sung = analysis.frames, ~np.isnan(analysis.midi)
    colour_db = [
        np.median((frames.level_between_db(*band) - frames.level_db)[sung]) for band in _BANDS_HZ
    ]
    between = ~sung & ~analysis.foreign
    floor_db = float(np.percentile(frames.level_db[between], 10)) if between.any() else _SILENT_DB
    decays_ms = [each for each in analysis.decay_ms.values() if each is not None]
    floor_db = max(floor_db - mean_db(frames.level_db[sung]), _SILENT_DB)
    return np.array(colour_db), floor_db, min(decays_ms, default=None)


def differences(first: Analysis, second: Analysis) -> list[str]:
    (colour_a, floor_a, ring_a), (colour_b, floor_b, ring_b) = map(_conditions, (first, second))
    found = {
        "the balance of bass and treble": np.abs(colour_a - colour_b).max() > _COLOUR_DB,
        "the background noise": abs(floor_a - floor_b) > _FLOOR_DB,
        "the echo": ring_a is not None and ring_b is not None and abs(ring_a - ring_b) > _ECHO_MS,
        "what else could be heard": first.hazards.keys() != second.hazards.keys(),
    }
    return [name for name, differs in found.items() if differs]
