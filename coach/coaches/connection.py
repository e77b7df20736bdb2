"""Opens a model's back end, and puts two clips in the form that it can take."""

import numpy as np

from coach.audio.take import Samples
from coach.coaches.backend import Backend, Sound
from coach.coaches.catalogue import ModelSpec

_JOIN_S = 1.0  # as VocalCoachBench joined clips for the Flamingos


def connect(spec: ModelSpec, key: str | None) -> tuple[ModelSpec, Backend]:
    """The spec comes back with the listening limit that an unknown checkpoint really has."""
    if spec.abilities.served:
        from coach.coaches.openai_backend import OpenAIBackend

        return spec, OpenAIBackend(spec, key)
    from coach.coaches.transformers_backend import TransformersBackend

    local = TransformersBackend(spec)
    return (spec if spec.leaderboard else spec.model_copy(update=local.limits())), local


def paired_limit_s(spec: ModelSpec) -> float:
    """How much of each of two clips fits in one call."""
    # Hosted limits are caps on a request's size, and 180 s twice is known to pass them all.
    if spec.two_clips:
        return min(spec.max_audio_s, 180.0)
    return (spec.max_audio_s - _JOIN_S) / 2


def pair(spec: ModelSpec, a: Samples, b: Samples, prompt: str) -> tuple[Sound, str]:
    """Audio A and Audio B, at the model's rate: apart if it can take two, else joined."""
    most = int(paired_limit_s(spec) * spec.rate_hz)
    a, b = a[:most], b[:most]
    if spec.two_clips:
        return ("Audio A:", a, "Audio B:", b), prompt
    joined = np.concatenate([a, np.zeros(int(_JOIN_S * spec.rate_hz), np.float32), b])
    end_a_s = len(a) / spec.rate_hz
    where = (
        f"The recording holds both: Audio A from 0 to {end_a_s:.1f} seconds, then silence, then "
        f"Audio B from {end_a_s + _JOIN_S:.1f} to {len(joined) / spec.rate_hz:.1f} seconds."
    )
    return joined, f"{where}\n\n{prompt}"
