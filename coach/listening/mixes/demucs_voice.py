"""A cleaner separation by Demucs, where the `local` extra and its weights are on this machine."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import soxr

from coach import checkpoints
from coach.audio.take import RATE_HZ, Samples
from coach.errors import CoachError
from coach.listening.backing.transform import cut
from coach.listening.frames import Progress

MODEL_VARIABLE = "VOCAL_COACH_DEMUCS"
_MODEL = "adefossez/HTDemucs"
_INDEX = "htdemucs.yaml"
_CHUNK_S, _OVERLAP_S = 30, 2  # heuristic: Demucs holds four stems of all that it is given


def _model() -> str:
    return os.environ.get(MODEL_VARIABLE) or _MODEL


def demucs_folder() -> Path | None:
    """None unless it can run with no download."""
    return checkpoints.folder_of(_model(), _INDEX) if find_spec("demucs") else None


def fetch_demucs() -> None:
    if not find_spec("demucs"):
        raise CoachError(checkpoints.INSTALL)
    if not demucs_folder():
        checkpoints.download(_model())
    if not demucs_folder():
        raise CoachError(f"{_model()} holds no weights for Demucs.")


def voice_by_demucs(mix: Samples, folder: Path, progress: Progress) -> Samples:
    """In the shape of `mix`, which has a row for each of one or two channels."""
    import torch
    from demucs.apply import BagOfModels, apply_model
    from demucs.hf import load_safetensors_model

    voice, spread = np.empty_like(mix), float(mix[0].std()) + 1e-8
    size, overlap = _CHUNK_S * RATE_HZ, _OVERLAP_S * RATE_HZ
    try:
        bag = BagOfModels([load_safetensors_model(p) for p in sorted(folder.glob("*.safetensors"))])
        for first in range(0, mix.shape[1], size):
            stop = min(first + size, mix.shape[1])
            sides = np.column_stack([cut(mix[n], first - overlap, stop + overlap) for n in (0, -1)])
            heard = torch.from_numpy(soxr.resample(sides / spread, RATE_HZ, bag.samplerate).T)
            stem = apply_model(bag.eval(), heard[None], shifts=0)[0, bag.sources.index("vocals")]
            both = soxr.resample(stem.numpy().T * spread, bag.samplerate, RATE_HZ).T
            both = both[:, overlap : overlap + stop - first]
            voice[:, first:stop] = both if len(mix) == 2 else both.mean(axis=0)
            progress(stop / mix.shape[1])
    except Exception as error:  # torch and safetensors raise too many kinds to list
        raise CoachError(f"Demucs could not run: {checkpoints.gist(error)}") from None
    return voice
