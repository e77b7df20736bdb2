"""Who answers a run's items: a language model with the official prompts, or the built-in coach."""

import json
import threading
from collections import defaultdict
from pathlib import Path
from typing import Protocol

import numpy as np
import soxr

from benchmark_bridge import prompts
from benchmark_bridge.claimset import from_review
from benchmark_bridge.download import Progress
from benchmark_bridge.predictions import Task
from benchmark_bridge.runs.folder import SavedReply
from benchmark_bridge.runs.plan import HEARD_S, Audio, Item
from benchmark_bridge.tables import Row
from coach.audio.take import RATE_HZ, Samples
from coach.coaches.catalogue import ModelSpec
from coach.coaches.connection import connect, pair, paired_limit_s
from coach.coaches.draft import encodable
from coach.coaches.plan import cost_usd
from coach.errors import ModelError, NoSingingError, UnreachedError
from coach.pipeline import Request, run
from coach.provenance import versions
from coach.schema import Review

# Heuristic, for the estimate.
_PROMPT_TOKENS = 250
_REPLY_TOKENS: dict[Task, int] = {
    "top3": 200,
    "score": 20,
    "segment": 120,
    "direct": 120,
    "claims": 800,
}
_THINKING_TOKENS = 800
_AFFECTS_REPLIES = {"model", "route", "base_url", "protocol", "greedy", "extra_body", "two_clips"}
_AFFECTS_REPLIES |= {"max_audio_s", "rate_hz", "max_output_tokens", "timeout_s", "dtype"}


class Contestant(Protocol):
    spec: ModelSpec

    def settings(self) -> Row: ...

    def estimate_usd(self, item: Item) -> float | None: ...

    def answer(self, item: Item, cancel: threading.Event) -> SavedReply:
        """A bad reply is a reply. Raises `CoachError` if the item should stay pending."""
        ...


class BuiltIn:
    """Answers in the JSON that the Main prompts ask for, so that the same parsers read it."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec
        self._reviews: dict[Audio, Review | str] = {}
        self._turns: dict[Audio, threading.Lock] = defaultdict(threading.Lock)

    def settings(self) -> Row:
        return {"model": self.spec.id, "versions": versions()}

    def estimate_usd(self, item: Item) -> float:
        return 0.0

    def _review(self, audio: Audio) -> Review | str:
        with self._turns[audio]:
            if audio not in self._reviews:
                try:
                    self._reviews[audio] = run(Request(audio.load)).review
                except NoSingingError as error:
                    self._reviews[audio] = str(error)
        return self._reviews[audio]

    def answer(self, item: Item, cancel: threading.Event) -> SavedReply:
        results = [self._review(audio) for audio in item.audio]
        reviews = [each for each in results if isinstance(each, Review)]
        if refusal := next((each for each in results if isinstance(each, str)), None):
            return SavedReply(task=item.task, id=item.id, error=refusal, cost_usd=0.0)
        first = reviews[0]
        if item.task == "claims":
            text = from_review(first).to_reply()
        elif item.task == "segment":
            text = json.dumps({"category": next(iter(first.top3), None)})
        elif item.task == "direct":
            a, b = first.score, reviews[1].score
            text = json.dumps({} if a is None or b is None or a == b else {"winner": "AB"[b > a]})
        else:
            text = json.dumps({"top3_issues": first.top3, "quality_score_0_5": first.score})
        return SavedReply(task=item.task, id=item.id, response_text=text, cost_usd=0.0)


class Listener:
    def __init__(self, spec: ModelSpec, key: str | None, root: Path, progress: Progress) -> None:
        self.spec, self._key = spec, key
        self._names = prompts.OF_TASK[spec.protocol]
        self._prompts = {t: prompts.get_prompt(n, root, progress) for t, n in self._names.items()}
        if spec.abilities.loads_weights:
            self.spec, _ = connect(spec, key)

    def settings(self) -> Row:
        hashes = {name: prompts.SHA256[name] for name in self._names.values()}
        return self.spec.model_dump(mode="json", include=_AFFECTS_REPLIES) | {"prompts": hashes}

    def _limit_s(self, item: Item) -> float:
        return min(
            HEARD_S, paired_limit_s(self.spec) if item.task == "direct" else self.spec.max_audio_s
        )

    def _audio_tokens(self, item: Item) -> float:
        heard_s = sum(min(audio.duration_s, self._limit_s(item)) for audio in item.audio)
        return heard_s * self.spec.audio_tokens_per_s

    def estimate_usd(self, item: Item) -> float | None:
        thinks = {"reasoning", "reasoning_effort"} & self.spec.extra_body.keys()
        output = _REPLY_TOKENS[item.task] + _THINKING_TOKENS * bool(thinks)
        return cost_usd(self.spec, self._audio_tokens(item), _PROMPT_TOKENS, output)

    def _samples(self, audio: Audio, limit_s: float) -> Samples:
        heard = audio.load().samples[: int(limit_s * RATE_HZ)]
        return np.asarray(np.clip(soxr.resample(heard, RATE_HZ, self.spec.rate_hz), -1, 1))

    def answer(self, item: Item, cancel: threading.Event) -> SavedReply:
        clips = [self._samples(audio, self._limit_s(item)) for audio in item.audio]
        prompt = self._prompts[item.task]
        question = pair(self.spec, clips[0], clips[1], prompt) if clips[1:] else (clips[0], prompt)
        cost = self.estimate_usd(item)
        try:
            reply = connect(self.spec, self._key)[1].ask(*question, cancel)
        except UnreachedError:
            raise
        except ModelError as error:
            raw, cause = encodable("".join(error.raw_replies)), encodable(str(error))
            return SavedReply(
                task=item.task, id=item.id, response_text=raw, error=cause, cost_usd=cost
            )
        if reply.input_tokens is not None and reply.output_tokens is not None:
            audio = min(reply.audio_tokens or self._audio_tokens(item), reply.input_tokens)
            cost = cost_usd(self.spec, audio, reply.input_tokens - audio, reply.output_tokens)
        return SavedReply(
            task=item.task, id=item.id, response_text=encodable(reply.text), cost_usd=cost
        )
