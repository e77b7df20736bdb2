"""The take cut into stretches of singing, talk, instruments and noise."""

from dataclasses import dataclass

import numpy as np

from coach.arrays import HOP_S, Floats, Mask, close_gaps, n_frames, runs
from coach.listening.frames import Frames
from coach.listening.scene import Scene, Source

_STEP = 4  # frames; heuristic
_LOUD_DB = -30.0  # heuristic: quieter unpitched frames get no vote
_CHANGE_COST = 12.0  # heuristic: log odds against a change of source in mid-sound
_CHANGE_COST_IN_PAUSE = 7.0  # heuristic
_MIN_PROBABILITY = 0.02  # heuristic: no one frame can veto a source
_PAUSE = n_frames(0.6)  # heuristic
_SAME_NOTE_SHARE = 0.045  # heuristic: of the frequency, three quarters of a semitone
_MIN_SUNG_S = 0.7  # heuristic: a shorter stretch amid other sound is a drawn-out word


@dataclass(frozen=True)
class Stretch:
    source: Source
    first: int
    stop: int

    @property
    def duration_s(self) -> float:
        return (self.stop - self.first) * HOP_S


def find_stretches(frames: Frames, scene: Scene) -> list[Stretch]:
    """In order of time. Silence belongs to no stretch."""
    active = frames.voiced | (frames.level_db > _LOUD_DB)
    votes = np.log(scene.source + _MIN_PROBABILITY) * active[:, None]
    starts = np.arange(0, len(frames), _STEP)
    busy = np.minimum.reduceat(active, starts)
    path = _best_path(np.add.reduceat(votes, starts) / _STEP, busy)
    sources = np.repeat(path, _STEP)[: len(frames)]
    for first, stop in runs(sources == Source.SINGING):
        if active[first:stop].sum() * HOP_S < _MIN_SUNG_S and stop - first < len(sources):
            sources[first:stop] = sources[first - 1 if first else stop]
    _keep_held_notes(sources, frames)
    stretches = [
        Stretch(source, first, stop)
        for source in Source
        for first, stop in runs(close_gaps(active, _PAUSE) & (sources == source))
    ]
    return sorted(stretches, key=lambda stretch: stretch.first)


def _keep_held_notes(sources: np.ndarray, frames: Frames) -> None:
    """A sung note that goes on unbroken is still sung, however like an instrument it becomes."""
    for first, stop in runs(sources == Source.SINGING):
        for edge, step in ((first, -1), (stop - 1, 1)):
            at = edge + step
            while (
                0 <= at < len(sources)
                and sources[at] == Source.INSTRUMENT
                and frames.voiced[[edge, at]].all()
                and abs(frames.f0_hz[at] / frames.f0_hz[edge] - 1) < _SAME_NOTE_SHARE
            ):
                sources[at], at = Source.SINGING, at + step


def mask_of(stretches: list[Stretch], length: int) -> Mask:
    mask = np.zeros(length, bool)
    for stretch in stretches:
        mask[stretch.first : stretch.stop] = True
    return mask


def _best_path(votes: Floats, busy: Mask) -> list[int]:
    score, back = [0.0] * len(Source), []
    for row, sounding in zip(votes.tolist(), busy.tolist(), strict=True):
        best = max(score)
        changed = best - (_CHANGE_COST if sounding else _CHANGE_COST_IN_PAUSE)
        leader = score.index(best)
        back.append([state if kept >= changed else leader for state, kept in enumerate(score)])
        score = [max(kept, changed) + vote for kept, vote in zip(score, row, strict=True)]
    path = [score.index(max(score))]
    for pointers in reversed(back[1:]):
        path.append(pointers[path[-1]])
    return path[::-1]
