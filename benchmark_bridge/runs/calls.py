"""One call to a language model for a benchmark, and what it costs."""

import threading

import numpy as np
import soxr

from benchmark_bridge.runs.folder import Outcome
from benchmark_bridge.tables import Row
from coach.audio.take import RATE_HZ, Samples, Take
from coach.coaches.backend import Sound
from coach.coaches.catalogue import ModelSpec
from coach.coaches.connection import connect
from coach.coaches.draft import encodable
from coach.coaches.windows import cost_usd
from coach.errors import FailedCallError, LastingFailureError, ModelError, UnreachedError

_THINKING_TOKENS = 800  # heuristic, for the estimate
_AFFECTS_REPLIES = {"model", "route", "base_url", "protocol", "greedy", "extra_body", "two_clips"}
_AFFECTS_REPLIES |= {"max_audio_s", "rate_hz", "max_output_tokens", "timeout_s", "dtype"}


def settings_of(spec: ModelSpec) -> Row:
    return spec.model_dump(mode="json", include=_AFFECTS_REPLIES)


def as_heard(spec: ModelSpec, take: Take, limit_s: float) -> Samples:
    heard = take.samples[: int(limit_s * RATE_HZ)]
    return np.asarray(np.clip(soxr.resample(heard, RATE_HZ, spec.rate_hz), -1, 1))


def estimate_usd(
    spec: ModelSpec, heard_s: float, prompt_tokens: int, reply_tokens: int
) -> float | None:
    thinks = {"reasoning", "reasoning_effort"} & spec.extra_body.keys()
    output = reply_tokens + _THINKING_TOKENS * bool(thinks)
    return cost_usd(spec, heard_s * spec.audio_tokens_per_s, prompt_tokens, output)


def ask(
    spec: ModelSpec,
    key: str | None,
    question: tuple[Sound, str],
    heard_s: float,
    estimate: float | None,
    cancel: threading.Event,
) -> Outcome:
    """Raises `UnreachedError` for a call that the model never worked on."""
    try:
        reply = connect(spec, key)[1].ask(*question, cancel)
    except UnreachedError:
        raise
    except ModelError as error:
        raw, cause = encodable("".join(error.raw_replies)), encodable(str(error))
        broke = isinstance(error, FailedCallError) and not isinstance(error, LastingFailureError)
        return Outcome(response_text=raw, error=cause, cost_usd=estimate, broke_down=broke)
    cost = estimate
    if reply.input_tokens is not None and reply.output_tokens is not None:
        audio = min(reply.audio_tokens or heard_s * spec.audio_tokens_per_s, reply.input_tokens)
        cost = cost_usd(spec, audio, reply.input_tokens - audio, reply.output_tokens)
    return Outcome(response_text=encodable(reply.text), cost_usd=cost)
