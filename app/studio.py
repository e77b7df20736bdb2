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

from coach import CoachError, Review
from coach.decoding import decode_take
from coach.listening.analysis import analyse
from coach.models import DEFAULT_MODEL, get_coach
from coach.take import Take
from visualizers.playback import to_flac
from visualizers.report import build_report
from visualizers.view import View, build_view

MAX_ANALYSES = 2
MAX_KEPT_BYTES = 600 * 2**20
MAX_WAITING_BYTES = 2560 * 2**20  # five files at the size limit
MAX_VISITS = 200
MAX_SPANS = 4  # reviews kept for one take
IDLE_S = 2 * 60 * 60

Span = tuple[float | None, float | None]
WHOLE: Span = (None, None)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    review: Review
    view: View


@dataclass
class Job:
    """One review of one span. Once `future` is done there is an outcome or an error."""

    id: str = field(default_factory=secrets.token_hex)
    future: Future[None] = field(default_factory=Future)
    stage: str = "Waiting for a free turn: other takes are being reviewed"
    progress: float = 0.0
    outcome: Outcome | None = None
    error: str | None = None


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
        return any(not job.future.done() for job in self.jobs.values())

    @property
    def kept_bytes(self) -> int:
        views = [job.outcome.view["tracks"] for job in self.jobs.values() if job.outcome]
        return len(self.flac) + sum(len(v["waveform"]) + len(v["pitch"]) for v in views)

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
                    job.future.cancel()

    def job(self, visit: Visit, span: Span) -> Job:
        """The review of a span, started if this is the first time it is asked for."""
        with self._lock:
            if span not in visit.jobs:
                spans = [each for each in visit.jobs if each != WHOLE]
                for old in spans[: max(len(visit.jobs) + 1 - MAX_SPANS, 0)]:
                    visit.jobs.pop(old).future.cancel()
                job = visit.jobs[span] = Job()
                job.future = self._pool.submit(_review, visit, span, job)
                job.future.add_done_callback(lambda _: self._evict())
            return visit.jobs[span]

    def report(self, visit: Visit, span: Span, outcome: Outcome) -> str:
        return self._pool.submit(
            lambda: build_report(visit.take().span(*span), outcome.view)
        ).result()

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
        analysis = analyse(take, advance)
        review = get_coach(DEFAULT_MODEL).review(take, analysis)
        job.outcome = Outcome(review, build_view(take, analysis, review))
    except CoachError as error:
        job.error = str(error)
    except Exception:
        _log.exception("A review failed")
        job.error = "Something went wrong inside Vocal Coach. The server's log has the details."
