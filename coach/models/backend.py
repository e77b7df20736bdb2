"""What every language-model back end takes and gives."""

import threading
from dataclasses import dataclass
from typing import Protocol

from coach.take import Samples

CANCELLED = "The call was cancelled."


@dataclass(frozen=True)
class Reply:
    text: str
    complete: bool
    input_tokens: int | None = None
    output_tokens: int | None = None
    audio_tokens: int | None = None  # of the input


class Backend(Protocol):
    def ask(self, samples: Samples, prompt: str, cancel: threading.Event) -> Reply:
        """One call, with mono samples at the model's rate. Raises `ModelError`."""
        ...
