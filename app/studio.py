"""Holds each visitor's take in memory and reviews it in the background, within fixed limits.

Work runs outside Streamlit's script, so a rerun neither interrupts nor repeats it.
"""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from app.calls import INTERNAL_ERROR, Call, Question, Switchboard
from app.tasks import Task
from benchmark_bridge.ear.ear_test import EarTest
from benchmark_bridge.ear.plants import Excerpt
from coach import CoachError, Review
from coach.audio.decoding import decode_take
from coach.audio.take import Take
from coach.coaches.built_in import BuiltInCoach
from coach.coaches.language import LanguageCoach, Prepared
from coach.listening.analysis import Analysis, analyse
from visualizers.playback import to_flac
from visualizers.view import Tracks, build_tracks

MAX_ANALYSES = 2
MAX_KEPT_BYTES = 600 * 2**20
MAX_WAITING_BYTES = 2560 * 2**20  # five files at the size limit
MAX_VISITS = 200
MAX_SPANS = 4  # kept for one take, besides those with a model's reply
_BYTES_PER_FRAME = 240  # of an analysis and its tracks
IDLE_S = 2 * 60 * 60

T = TypeVar("T")
Span = tuple[float | None, float | None]
WHOLE: Span = (None, None)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """The analysis of a span, and the built-in coach's review of it."""

    analysis: Analysis
    tracks: Tracks
    review: Review
    elapsed_s: float


@dataclass
class Job:
    """One review of one span. Once `future` is done there is an outcome or an error."""

    span: Span = WHOLE
    id: str = field(default_factory=secrets.token_hex)
    future: Future[None] = field(default_factory=Future)
    stage: str = "Waiting for a free turn: other takes are being reviewed"
    progress: float = 0.0
    outcome: Outcome | None = None
    error: str | None = None
    calls: dict[object, Call] = field(default_factory=dict)
    tasks: dict[object, Task[Any]] = field(default_factory=dict)
    excerpt: Excerpt | None = None  # the excerpt that ear tests use
    ear_tests: dict[object, EarTest] = field(default_factory=dict)

    @property
    def work(self) -> list[Call | Task[Any]]:
        return [*self.calls.values(), *self.tasks.values()]

    def cancel(self) -> None:
        self.future.cancel()
        for each in self.work:
            each.cancel()


@dataclass
class Visit:
    """One visitor's take. Once decoded it is kept only as FLAC, which is also what plays."""

    load: Callable[[], Take]
    waiting_bytes: int
    flac: bytes = b""
    duration_s: float = 0.0
    jobs: dict[Span, Job] = field(default_factory=dict)
    used_at_s: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def busy(self) -> bool:
        jobs = list(self.jobs.values())
        futures = [job.future for job in jobs] + [c.future for j in jobs for c in j.work]
        return not all(future.done() for future in futures)

    @property
    def kept_bytes(self) -> int:
        frames = sum(len(job.outcome.analysis.frames) for job in self.jobs.values() if job.outcome)
        excerpts = sum(job.excerpt.take.samples.nbytes for job in self.jobs.values() if job.excerpt)
        return len(self.flac) + _BYTES_PER_FRAME * frames + excerpts

    def take(self) -> Take:
        with self.lock:
            try:
                take = self.load()
            except CoachError as error:
                self.load, self.waiting_bytes = _refusing(str(error)), 0
                raise
            if not self.flac:
                self.flac, self.duration_s = to_flac(take), take.file_duration_s
                self.load, self.waiting_bytes = _reloading(self.flac, take.name, take.warnings), 0
            return take


def _reloading(flac: bytes, name: str, warnings: tuple[str, ...]) -> Callable[[], Take]:
    return lambda: replace(decode_take(flac, name), warnings=warnings)


def _refusing(message: str) -> Callable[[], Take]:
    def refuse() -> Take:
        raise CoachError(message)

    return refuse


class Studio:
    """A take is found only by its random key, which its visitor alone holds."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(MAX_ANALYSES, "review")
        self._switchboard = Switchboard()
        self._visits: dict[str, Visit] = {}
        self._lock = threading.RLock()

    def admit(self, load: Callable[[], Take], size_bytes: int = 0) -> str:
        """Start reviewing a new take, and return its key."""
        with self._lock:
            busy = [visit for visit in self._visits.values() if visit.busy]
            waiting_bytes = size_bytes + sum(visit.waiting_bytes for visit in busy)
            if waiting_bytes > MAX_WAITING_BYTES or len(busy) >= MAX_VISITS:
                raise CoachError("Too many takes are waiting. Try again in a minute.")
            key = secrets.token_hex()
            self._visits[key] = Visit(load, size_bytes)
            self.job(self._visits[key], WHOLE)
            return key

    def visit(self, key: str) -> Visit | None:
        with self._lock:
            self._evict()
            if visit := self._visits.get(key):
                visit.used_at_s = time.monotonic()
            return visit

    def forget(self, key: str) -> None:
        with self._lock:
            if visit := self._visits.pop(key, None):
                for job in visit.jobs.values():
                    job.cancel()

    def job(self, visit: Visit, span: Span) -> Job:
        """The review of a span, started if this is the first time it is asked for."""
        with self._lock:
            if span not in visit.jobs:
                spans = [each for each, job in visit.jobs.items() if each != WHOLE and not job.work]
                for old in spans[: max(len(spans) + 2 - MAX_SPANS, 0)]:
                    visit.jobs.pop(old).cancel()
                job = visit.jobs[span] = Job(span)
                job.future = self._pool.submit(_review, visit, span, job)
                job.future.add_done_callback(lambda _: self._evict())
            return visit.jobs[span]

    def with_take(self, visit: Visit, span: Span, work: Callable[[Take], T]) -> T:
        """Work on the decoded sound, which counts against the limit on analyses."""
        return self.in_turn(lambda: work(visit.take().span(*span)))

    def in_turn(self, work: Callable[[], T]) -> T:
        return self._pool.submit(work).result()

    def ask(self, visit: Visit, span: Span, job: Job, question: Question, key: str | None) -> None:
        assert job.outcome
        analysis = job.outcome.analysis

        def prepare(coach: LanguageCoach) -> Prepared:
            return self.with_take(visit, span, lambda take: coach.prepare(take, analysis))

        with self._lock:
            job.calls[question.id] = self._switchboard.place(question, key, prepare)

    def _evict(self) -> None:
        """Drop takes that sat idle too long, then the least recently used until the rest fit."""
        with self._lock:
            kept_bytes = sum(visit.kept_bytes for visit in self._visits.values())
            for key, visit in sorted(self._visits.items(), key=lambda item: item[1].used_at_s):
                full = kept_bytes > MAX_KEPT_BYTES or len(self._visits) > MAX_VISITS
                if not visit.busy and (full or time.monotonic() - visit.used_at_s > IDLE_S):
                    kept_bytes -= self._visits.pop(key).kept_bytes


def _review(visit: Visit, span: Span, job: Job) -> None:
    def advance(share: float) -> None:
        job.progress = 0.15 + 0.75 * share
        job.stage = "Following the pitch and tone" if share < 1 else "Weighing notes and phrases"

    try:
        job.stage, job.progress = "Reading the recording", 0.05
        take = visit.take().span(*span)
        began_s = time.monotonic()
        analysis = analyse(take, advance)
        review = BuiltInCoach().review(take, analysis)
        job.outcome = Outcome(
            analysis, build_tracks(take, analysis), review, time.monotonic() - began_s
        )
    except CoachError as error:
        job.error = str(error)
    except Exception:
        _log.exception("A review failed")
        job.error = INTERNAL_ERROR
