"""Fits the breathiness index on the tuning singers of VocalSet and GTSinger.

python -m fitting.breathiness     rewrites coach/listening/weights/breathiness.npz
"""

from pathlib import Path

import numpy as np

from benchmarks.clips import Clip, load_clips
from coach.audio.decoding import load_take
from coach.listening import tone
from coach.listening.frames import Frames, measure_frames
from fitting.logistic import fit_logistic

LABELS = ("breathy", "straight", "belt", "control")
_RIDGE = 36.0  # heuristic
_SUNG_DB = -15.0  # heuristic: quieter frames are the ends of notes


def sung_frames(clip: Clip) -> tuple[Frames, np.ndarray]:
    """Without the recording check, since most of VocalSet's excerpts are too short for it."""
    frames = measure_frames(load_take(clip.path))
    return frames, np.flatnonzero(frames.voiced & (frames.level_db > _SUNG_DB))


def main() -> None:
    clips = [clip for clip in load_clips() if clip.label in LABELS and not clip.held_out]
    features = np.array([tone.features(*sung_frames(clip)) for clip in clips])
    weights = fit_logistic(features, np.array([c.label == "breathy" for c in clips], float), _RIDGE)
    weights /= weights[2]  # one unit is then one dB of noise
    np.savez(Path(tone.__file__).with_name("weights") / tone.WEIGHTS_FILE, weights=weights)
    print(
        f"{len(clips)} clips of {len({clip.singer for clip in clips})} singers: {weights.round(2)}"
    )


if __name__ == "__main__":
    main()
