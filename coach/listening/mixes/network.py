"""What the song network hears, and what it says. `fitting.song` rebuilds its weights."""

import numpy as np

from coach.arrays import Floats
from coach.audio.take import Samples
from coach.listening.backing.transform import power, spectra_of
from coach.listening.spectra import HOP, LONG, SHORT, Spectrum

WEIGHTS_FILE = "song.onnx"
CANDIDATES = np.arange(37, 85, 0.5)  # MIDI numbers, C♯2 to C6
WORKING_RMS = 0.1  # the level at which it was fitted
N_BINS = LONG // 2 + 1


def features(middle: Samples, sides: Samples) -> tuple[Floats, Spectrum]:
    """A row for each frame, and the middle's spectra. The sides are half of left less right."""
    long = spectra_of(middle, LONG, HOP)
    # A steady partial's phase moves on by as much in each frame. A voice's does not.
    advance = long[1:] * long[:-1].conj()
    bend = np.pad(np.angle(advance[1:] * advance[:-1].conj()), ((1, 1), (0, 0)))
    others = (spectra_of(sides, LONG, HOP), spectra_of(middle, SHORT, HOP))
    return np.hstack([power(long), bend, *map(power, others)]), long
