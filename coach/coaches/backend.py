"""What every language-model back end takes and gives."""

import threading
from dataclasses import dataclass
from typing import Protocol

from coach.audio.take import Samples

# One clip, or labels and clips in the order that the model should meet them.
Sound = Samples | tuple[str | Samples, ...]

CANCELLED = "The call was cancelled."
MIN_SECRET_CHARS = 8  # a shorter key is a placeholder, and may well stand in other text
MAX_REPLY_CHARS = 100_000  # heuristic: some thirty reviews, so only a model that loops gets there


@dataclass(frozen=True)
class Reply:
    text: str
    complete: bool
    input_tokens: int | None = None
    output_tokens: int | None = None
    audio_tokens: int | None = None  # of the input


class Backend(Protocol):
    def ask(self, sound: Sound, prompt: str, cancel: threading.Event) -> Reply:
        """One call, with mono samples at the model's rate. Raises `ModelError`."""
        ...


def in_order(sound: Sound, prompt: str) -> tuple[str | Samples, ...]:
    """Audio first: asked the other way round, some models answer as if none were attached."""
    return (*(sound if isinstance(sound, tuple) else (sound,)), prompt)
