"""Long work for one take, such as an ear test, kept going while Streamlit reruns its script."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from app.calls import INTERNAL_ERROR
from coach import CoachError
from coach.coaches.backend import CANCELLED

T = TypeVar("T")
MAX_TASKS = 2

# Apart, so that nobody's review waits for an ear test.
_long, _brief = ThreadPoolExecutor(MAX_TASKS, "long"), ThreadPoolExecutor(MAX_TASKS, "brief")
_log = logging.getLogger(__name__)


@dataclass
class Task(Generic[T]):
    """Once `future` is done there is a result or an error."""

    stop: threading.Event = field(default_factory=threading.Event)
    future: Future[None] = field(default_factory=Future)
    stage: str = "Waiting for a free turn"
    share: float = 0.0
    result: T | None = None
    error: str | None = None

    def advance(self, stage: str, share: float | None) -> None:
        self.stage, self.share = stage, share or 0.0

    def start(self, work: Callable[["Task[T]"], T], *, brief: bool = False) -> "Task[T]":
        def run() -> None:
            try:
                self.stage = "Starting"
                self.result = work(self)
            except CoachError as error:
                self.error = str(error)
            except Exception:
                _log.exception("A task failed")
                self.error = INTERNAL_ERROR

        self.future = (_brief if brief else _long).submit(run)
        return self

    def cancel(self) -> None:
        self.stop.set()
        if self.future.cancel():
            self.error = CANCELLED
