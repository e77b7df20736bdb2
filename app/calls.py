"""Calls to language models, in the background: hosted ones side by side, local ones in turn."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from coach import CoachError, ModelError, Review
from coach.coaches.backend import CANCELLED
from coach.coaches.catalogue import ModelSpec
from coach.coaches.language import LanguageCoach, Prepared

MAX_HOSTED_CALLS = 16
FINISHED = "Finished"
INTERNAL_ERROR = "Something went wrong inside Vocal Coach. The server's log has the details."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Question:
    spec: ModelSpec
    windows: int = 1
    with_measurements: bool = False

    @property
    def id(self) -> tuple[str, int, bool]:
        return self.spec.model_dump_json(), self.windows, self.with_measurements


@dataclass
class Call:
    """Once `future` is done there is a review or an error."""

    question: Question
    id: str = field(default_factory=secrets.token_hex)
    future: Future[None] = field(default_factory=Future)
    stop: threading.Event = field(default_factory=threading.Event)
    began_s: float | None = None
    review: Review | None = None
    error: str | None = None
    raw_replies: tuple[str, ...] = ()

    @property
    def stage(self) -> str:
        if self.future.done():
            return FINISHED
        if self.began_s is not None:
            return "Listening"
        here = self.question.spec.runs_here
        return "Queued: models on this machine run one at a time" if here else "Queued"

    def cancel(self) -> None:
        self.stop.set()
        if self.future.cancel():
            self.error = CANCELLED


class Switchboard:
    def __init__(self) -> None:
        self._hosted = ThreadPoolExecutor(MAX_HOSTED_CALLS, "hosted")
        self._local = ThreadPoolExecutor(1, "local")

    def place(
        self, question: Question, key: str | None, prepare: Callable[[LanguageCoach], Prepared]
    ) -> Call:
        call = Call(question)
        pool = self._local if question.spec.runs_here else self._hosted
        call.future = pool.submit(_run, call, key, prepare)
        return call


def _run(call: Call, key: str | None, prepare: Callable[[LanguageCoach], Prepared]) -> None:
    call.began_s, asked = time.monotonic(), call.question
    try:
        coach = LanguageCoach(asked.spec, key, asked.windows, asked.with_measurements, call.stop)
        call.review = coach.ask(prepare(coach))
    except CoachError as error:
        call.error = str(error)
        call.raw_replies = error.raw_replies if isinstance(error, ModelError) else ()
    except Exception:
        _log.exception("A model call failed")
        call.error = INTERNAL_ERROR
