"""The one kind of background work. It runs outside Streamlit's script, so a rerun neither
interrupts nor repeats it."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Generic, TypeVar

from app.jobs.workers import STOPPED, Limits, Workers
from coach.errors import CoachError, ModelError, WorkerLostError

T = TypeVar("T")
MAX_DECODED = 2  # heuristic: takes whose samples one lane, or the server itself, holds at once
DECODING_TURN = threading.BoundedSemaphore(MAX_DECODED)
_INTERNAL_ERROR = "Something went wrong inside Vocal Coach. The server's log has the details."


class Lane(ThreadPoolExecutor):
    """A queue of its own, so that nobody's review waits for an ear test."""

    def __init__(self, workers: int, waiting: str, running: str = "Starting") -> None:
        super().__init__(workers)
        self.waiting, self.running = waiting, running


NEW_TAKES = Lane(MAX_DECODED, "Waiting for a free turn: other takes are being reviewed")
BRIEF = Lane(MAX_DECODED, "Waiting for a free turn")  # on takes that are already analysed
LYRICS = Lane(1, "Waiting for a free turn")  # each would load a Whisper of its own
FILES = Lane(4, "Waiting for a free turn", "Reading the file")  # heuristic: scores and the like
LONG = Lane(2, "Waiting for a free turn")  # heuristic: each makes dozens of reviews or calls
DOWNLOADS = Lane(1, "Waiting for another download")  # two could write the same file
INDEXING = Lane(1, "Queued")  # there is one index of the trainers' claims
HOSTED_MODELS = Lane(16, "Queued", "Listening")  # heuristic: they only wait for the network

WORKERS = Workers(n_kept=MAX_DECODED, kept_mb=500)  # heuristic: twice what the imports take
TAKE_LIMITS = Limits(cpu_s=900, memory_mb=3_000)  # heuristic: an hour's take, with room to spare
LYRICS_LIMITS = Limits(cpu_s=4 * 3_600, memory_mb=12_000)  # heuristic: the same for any Whisper
LYRICS_WORKERS = Workers(n_kept=1, kept_mb=12_000)  # Whisper takes long to load again


@cache
def local_lane(base_url: str) -> Lane:
    """One for each server, so that a stuck one holds up no other; "" is for weights loaded here."""
    return Lane(1, "Queued: it answers one call at a time", "Listening")


def file_limits(size_bytes: int) -> Limits:
    """Heuristic. They grow with the file, since a melody may come as a long recording."""
    size_mb = size_bytes / 2**20
    return Limits(*map(min, (15 + 30 * size_mb, 1_000 + 200 * size_mb), TAKE_LIMITS))


class Work(Generic[T]):
    """Starts `do` in a lane. Once `done` there is a result or an error."""

    def __init__(self, lane: Lane, do: Callable[["Work[T]"], T]) -> None:
        self.id, self.stop = secrets.token_hex(), threading.Event()
        self.lane, self.stage, self.share, self.began_s = lane, lane.waiting, 0.0, 0.0
        self.result: T | None = None
        self.error: str | None = None
        self.broke_down = False  # its error says nothing about what it was given
        self.raw_replies: tuple[str, ...] = ()
        self.future = lane.submit(self._run, lane, do)

    def _run(self, lane: Lane, do: Callable[["Work[T]"], T]) -> None:
        self.stage, self.began_s = lane.running, time.monotonic()
        try:
            self.result = do(self)
        except CoachError as error:
            self.raw_replies = error.raw_replies if isinstance(error, ModelError) else ()
            self.broke_down, self.error = isinstance(error, WorkerLostError), str(error)
        except Exception:
            logging.getLogger(__name__).exception("Background work failed")
            self.broke_down, self.error = True, _INTERNAL_ERROR

    @property
    def done(self) -> bool:
        return self.future.done()

    @property
    def cancelled(self) -> bool:
        return self.stop.is_set() and self.result is None

    def advance(self, stage: str, share: float | None) -> None:
        self.stage, self.share = stage, share or 0.0

    def cancel(self) -> None:
        if not self.done:
            self.stop.set()
        if self.future.cancel():
            self.error = STOPPED
