"""A language model at the benchmark's questions, which it answers with a letter."""

import hashlib
import re
import threading
from functools import cache

from benchmark_bridge.listen.items import Item
from benchmark_bridge.runs import calls
from benchmark_bridge.runs.folder import Outcome
from benchmark_bridge.tables import Row
from coach.audio.decoding import load_take, stated_duration_s
from coach.coaches.catalogue import ModelSpec
from coach.errors import CoachError

# Heuristic, for the estimate.
_PROMPT_TOKENS = 70
_REPLY_TOKENS = 5
_THOUGHTS = re.compile(r"(?s)^.*</think>")
_LETTER = re.compile(r"\b[AB]\b", re.IGNORECASE)


def letter_of(text: str) -> str | None:
    """As the benchmark reads its hosted models: the first A or B that is a word, in either case.

    So the "a" of "I hear a change" is an answer. Reading it better would not be comparable.
    """
    found = _LETTER.search(_THOUGHTS.sub("", text))
    return found[0].upper() if found else None


class LetterContestant:
    def __init__(self, spec: ModelSpec, key: str | None) -> None:
        if not spec.abilities.prompted:
            raise CoachError(
                f"{spec.name} measures singing, and answers no questions. Name an audio-language "
                "model with --model; `vocal-coach models` lists them."
            )
        # A letter is not JSON.
        extra = {name: each for name, each in spec.extra_body.items() if name != "response_format"}
        self.spec, self._key = spec.model_copy(update={"extra_body": extra}), key
        self._duration_s = cache(stated_duration_s)

    def settings(self) -> Row:
        """For a file that may be published, so without the address or a local path."""
        settings = calls.settings_of(self.spec)
        where = f"{settings.pop('base_url')} {settings.pop('model')}"
        return settings | {"model_and_address": hashlib.sha256(where.encode()).hexdigest()[:16]}

    def check(self, items: list[Item]) -> None:
        """Before any is paid for: a cut item would lose its second clip."""
        if lacking := [item.path for item in items if not self._duration_s(item.path)]:
            raise CoachError(
                f"The audio of {len(lacking)} of {len(items)} items is missing or unreadable, "
                f"such as {lacking[0]}. The benchmark's scripts/fetch_audio.sh or its generator "
                "puts it there."
            )
        for item in items:
            if (self._duration_s(item.path) or 0.0) > self.spec.max_audio_s:
                raise CoachError(
                    f"{self.spec.name} hears {self.spec.max_audio_s:g} seconds, and {item.path} "
                    "is longer."
                )

    def estimate_usd(self, item: Item) -> float | None:
        heard_s = self._duration_s(item.path) or 0.0
        return calls.estimate_usd(self.spec, heard_s, _PROMPT_TOKENS, _REPLY_TOKENS)

    def answer(self, item: Item, cancel: threading.Event) -> Outcome:
        sound = calls.as_heard(self.spec, load_take(item.path), self.spec.max_audio_s)
        question, heard_s = (sound, item.question), len(sound) / self.spec.rate_hz
        return calls.ask(self.spec, self._key, question, heard_s, self.estimate_usd(item), cancel)
