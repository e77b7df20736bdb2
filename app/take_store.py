"""Holds every visitor's takes in memory, within fixed limits."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from app.measuring import SungTo
from app.reviews import WHOLE, Sound, Span, SpanReviews
from coach import CoachError
from coach.audio.take import Take

MAX_KEPT_BYTES = 600 * 2**20  # heuristic: leaves a small laptop room for two analyses
MAX_WAITING_BYTES = 2560 * 2**20  # five files at the size limit
MAX_TAKES = 200  # heuristic: a full lecture hall
MAX_SPANS = 4  # heuristic: kept for one take, besides those with a model's reply
IDLE_S = 2 * 60 * 60  # heuristic: longer than a lesson
_BYTES_PER_FRAME = 240  # of an analysis and its tracks


@dataclass
class _Stored:
    sound: Sound
    spans: dict[Span, SpanReviews] = field(default_factory=dict)
    used_at_s: float = field(default_factory=time.monotonic)

    @property
    def busy(self) -> bool:
        return not all(work.done for span in self.spans.values() for work in span.work)

    @property
    def kept_bytes(self) -> int:
        music = self.sound.sung_to.flac if self.sound.sung_to else b""
        return (
            len(self.sound.flac)
            + len(music)
            + sum(
                _BYTES_PER_FRAME * len(span.first.result.performance.frames)
                + span.first.sound_bytes
                + span.page_bytes
                for span in self.spans.values()
                if span.plain.result
            )
        )


class TakeStore:
    """A take is found only by its random key, which its visitor alone holds."""

    def __init__(self) -> None:
        self._takes: dict[str, _Stored] = {}
        self._lock = threading.RLock()

    def add(
        self, load: Callable[[], Take], size_bytes: int = 0, sung_to: SungTo | None = None
    ) -> str:
        """Start reviewing a new take, and return its key. `load` must pickle."""
        with self._lock:
            waiting_bytes = sum(take.sound.waiting_bytes for take in self._takes.values())
            n_busy = sum(take.busy for take in self._takes.values())
            if size_bytes + waiting_bytes > MAX_WAITING_BYTES or n_busy >= MAX_TAKES:
                raise CoachError("Too many takes are waiting. Try again in a minute.")
            key = secrets.token_hex()
            self._takes[key] = _Stored(Sound(load, size_bytes, sung_to=sung_to))
            self._start(self._takes[key], WHOLE)
            return key

    def get(self, key: str, span: Span = WHOLE) -> SpanReviews | None:
        """None once the take is gone. A span's first review starts, or resumes, when asked for."""
        with self._lock:
            self._evict()
            if not (take := self._takes.get(key)):
                return None
            take.used_at_s = time.monotonic()
            known = take.spans.get(span)
            return known if known and not known.plain.cancelled else self._start(take, span)

    def with_replies(self, key: str) -> list[SpanReviews]:
        """The spans of a take on which a model has answered, or is still at work."""
        with self._lock:
            spans = self._takes[key].spans.values() if key in self._takes else ()
            return [each for each in spans if each.has_replies]

    def stop(self, *keys: str) -> None:
        """Cancel whatever is unfinished."""
        with self._lock:
            for take in filter(None, map(self._takes.get, keys)):
                for work in [work for span in take.spans.values() for work in span.work]:
                    work.cancel()

    def forget(self, *keys: str) -> None:
        with self._lock:
            self.stop(*keys)
            for key in keys:
                self._takes.pop(key, None)

    def _start(self, take: _Stored, span: Span) -> SpanReviews:
        spare = [each for each, kept in take.spans.items() if each != WHOLE and not kept.asked]
        spare.sort(key=lambda each: bool(take.spans[each].plain.result))  # refused ones go first
        for old in spare[: 2 - MAX_SPANS]:
            take.spans.pop(old).plain.cancel()
        reviews = take.spans[span] = SpanReviews(take.sound, span)
        reviews.plain.future.add_done_callback(lambda _: self._evict())
        return reviews

    def _evict(self) -> None:
        """Drop takes that sat idle too long, then the least recently used until the rest fit."""
        with self._lock:
            kept_bytes = sum(take.kept_bytes for take in self._takes.values())
            for key, take in sorted(self._takes.items(), key=lambda item: item[1].used_at_s):
                full = kept_bytes > MAX_KEPT_BYTES or len(self._takes) > MAX_TAKES
                if not take.busy and (full or time.monotonic() - take.used_at_s > IDLE_S):
                    kept_bytes -= self._takes.pop(key).kept_bytes


TAKES = TakeStore()
