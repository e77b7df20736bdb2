"""The one kind of background work. It runs outside Streamlit's script, so a rerun neither
interrupts nor repeats it."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from coach import CoachError, ModelError
from coach.coaches.backend import CANCELLED

T = TypeVar("T")
MAX_DECODED = 2  # heuristic: takes whose samples are in memory at once
DECODING_TURN = threading.BoundedSemaphore(MAX_DECODED)
_INTERNAL_ERROR = "Something went wrong inside Vocal Coach. The server's log has the details."


class Lane(ThreadPoolExecutor):
    """A queue of its own, so that nobody's review waits for an ear test."""

    def __init__(self, workers: int, waiting: str, running: str = "Starting") -> None:
        super().__init__(workers)
        self.waiting, self.running = waiting, running


NEW_TAKES = Lane(MAX_DECODED, "Waiting for a free turn: other takes are being reviewed")
BRIEF = Lane(MAX_DECODED, "Waiting for a free turn")  # on takes that are already analysed
LONG = Lane(2, "Waiting for a free turn")  # heuristic: each makes dozens of reviews or calls
DOWNLOADS = Lane(1, "Waiting for another download")  # two could write the same file
INDEXING = Lane(1, "Queued")  # there is one index of the trainers' claims
HOSTED_MODELS = Lane(16, "Queued", "Listening")  # heuristic: they only wait for the network
LOCAL_MODELS = Lane(1, "Queued: models on this machine run one at a time", "Listening")


class Work(Generic[T]):
    """Starts `do` in a lane. Once `done` there is a result or an error."""

    def __init__(self, lane: Lane, do: Callable[["Work[T]"], T]) -> None:
        self.id, self.stop = secrets.token_hex(), threading.Event()
        self.stage, self.share, self.began_s = lane.waiting, 0.0, 0.0
        self.result: T | None = None
        self.error: str | None = None
        self.raw_replies: tuple[str, ...] = ()
        self.future = lane.submit(self._run, lane, do)

    def _run(self, lane: Lane, do: Callable[["Work[T]"], T]) -> None:
        self.stage, self.began_s = lane.running, time.monotonic()
        try:
            self.result = do(self)
        except CoachError as error:
            self.raw_replies = error.raw_replies if isinstance(error, ModelError) else ()
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("Background work failed")
            self.error = _INTERNAL_ERROR

    @property
    def done(self) -> bool:
        return self.future.done()

    def advance(self, stage: str, share: float | None) -> None:
        self.stage, self.share = stage, share or 0.0

    def cancel(self) -> None:
        self.stop.set()
        if self.future.cancel():
            self.error = CANCELLED
