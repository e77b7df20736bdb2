"""Who answers a run's items: a language model with the official prompts, or the built-in coach."""

import json
import threading
from collections import defaultdict
from pathlib import Path

from benchmark_bridge import prompts
from benchmark_bridge.claimset import from_review
from benchmark_bridge.download import Progress
from benchmark_bridge.predictions import Task
from benchmark_bridge.runs import calls
from benchmark_bridge.runs.folder import Outcome
from benchmark_bridge.runs.needed_calls import HEARD_S, Audio, Item
from benchmark_bridge.tables import Row
from coach.coaches.catalogue import ModelSpec
from coach.coaches.connection import connect, pair, paired_limit_s
from coach.errors import NoSingingError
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

    def answer(self, item: Item, cancel: threading.Event) -> Outcome:
        results = [self._review(audio) for audio in item.audio]
        reviews = [each for each in results if isinstance(each, Review)]
        if refusal := next((each for each in results if isinstance(each, str)), None):
            return Outcome(error=refusal, cost_usd=0.0)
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
        return Outcome(response_text=text, cost_usd=0.0)


class Listener:
    def __init__(self, spec: ModelSpec, key: str | None, root: Path, progress: Progress) -> None:
        self.spec, self._key = spec, key
        self._names = prompts.OF_TASK[spec.protocol]
        self._prompts = {t: prompts.get_prompt(n, root, progress) for t, n in self._names.items()}
        if spec.abilities.loads_weights:
            self.spec, _ = connect(spec, key)

    def settings(self) -> Row:
        hashes = {name: prompts.SHA256[name] for name in self._names.values()}
        return calls.settings_of(self.spec) | {"prompts": hashes}

    def _limit_s(self, item: Item) -> float:
        return min(
            HEARD_S, paired_limit_s(self.spec) if item.task == "direct" else self.spec.max_audio_s
        )

    def _heard_s(self, item: Item) -> float:
        return sum(min(audio.duration_s, self._limit_s(item)) for audio in item.audio)

    def estimate_usd(self, item: Item) -> float | None:
        reply_tokens = _REPLY_TOKENS[item.task]
        return calls.estimate_usd(self.spec, self._heard_s(item), _PROMPT_TOKENS, reply_tokens)

    def answer(self, item: Item, cancel: threading.Event) -> Outcome:
        clips = [calls.as_heard(self.spec, each.load(), self._limit_s(item)) for each in item.audio]
        prompt = self._prompts[item.task]
        question = pair(self.spec, clips[0], clips[1], prompt) if clips[1:] else (clips[0], prompt)
        estimate = self.estimate_usd(item)
        return calls.ask(self.spec, self._key, question, self._heard_s(item), estimate, cancel)
