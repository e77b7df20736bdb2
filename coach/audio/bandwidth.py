"""Sound that passed through 8 kHz, as a headset's or a call's does, whatever its file's rate."""

import numpy as np

from coach.arrays import to_db
from coach.audio.sound_tracks import spread
from coach.audio.take import RATE_HZ, Samples

_SIZE = 1024  # samples
_BAND_HZ = 500
_UNDER = slice(5, 8)  # bands: 2.5 to 4 kHz, most of which a telephone keeps
_OVER = slice(9, 16)  # 4.5 to 8 kHz, where only a codec's noise is left
_DULL_DB = -40.0  # heuristic: that noise stays under this
_CLIFF_DB = 35.0  # heuristic: of 300 full-band clips, none fell by more than 30 dB
_FAINT_DB, _STEP_DB = -60.0, 20.0  # heuristic: Opus blurs the edge, but leaves little noise
_RANGE_DB = 50.0  # heuristic: quieter moments hold only rounding


def ends_at_4_khz(samples: Samples, treble_db: float) -> bool:
    """`treble_db` is the level from 4.9 to 8 kHz, against the whole."""
    if treble_db > _DULL_DB:
        return False
    spectra = np.fft.rfft(spread(samples, _SIZE) * np.hanning(_SIZE))[:, :-1]
    powers = (np.abs(spectra) ** 2).reshape(len(spectra), RATE_HZ // 2 // _BAND_HZ, -1).sum(axis=2)
    levels_db = to_db(powers / (powers.max() + 1e-20))
    levels_db = levels_db[levels_db.max(axis=1) >= levels_db.max() - _RANGE_DB]
    steps_db = levels_db[:, _UNDER].max(axis=1) - levels_db[:, _OVER].max(axis=1)
    return bool(np.median(steps_db) > (_STEP_DB if treble_db < _FAINT_DB else _CLIFF_DB))
