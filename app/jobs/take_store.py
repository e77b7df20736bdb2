"""Holds every visitor's takes in memory, within fixed limits."""

import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from app.jobs.measuring import SungTo
from app.jobs.reviews import WHOLE, Sound, Span, SpanReviews
from app.jobs.shares import Share
from coach import CoachError
from coach.audio.take import Take

MAX_KEPT_BYTES = 600 * 2**20  # heuristic: leaves a small laptop room for two analyses
MAX_WAITING_BYTES = 2560 * 2**20  # five files at the size limit
MAX_TAKES = 200  # heuristic: a full lecture hall
MAX_IN_QUEUE = 4  # heuristic: of one visitor's takes
_DEVICE_PART = 0.25  # heuristic: of what is kept; a device that has more gives way first
MAX_SPANS = 4  # heuristic: kept for one take, besides those with a model's reply
IDLE_S = 2 * 60 * 60  # heuristic: longer than a lesson
_BYTES_PER_FRAME = 240  # of an analysis and its tracks


@dataclass
class _Stored:
    sound: Sound
    share: Share
    spans: dict[Span, SpanReviews] = field(default_factory=dict)
    used_at_s: float = field(default_factory=time.monotonic)

    @property
    def busy(self) -> bool:
        return not all(work.done for span in self.spans.values() for work in span.work)

    @property
    def in_queue(self) -> bool:
        return not all(span.plain.done for span in self.spans.values())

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
        self,
        share: Share,
        load: Callable[[], Take],
        size_bytes: int = 0,
        sung_to: SungTo | None = None,
    ) -> str:
        """Start reviewing a new take, and return its key. `load` must pickle."""
        with self._lock:
            self._check_room(share, size_bytes)
            key = secrets.token_hex()
            self._takes[key] = _Stored(Sound(load, size_bytes, sung_to=sung_to), share)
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

    def _check_room(self, share: Share, size_bytes: int) -> None:
        """A visitor's file may take half of the room that is left, so a small one finds some."""
        takes = self._takes.values()
        own = [take for take in takes if take.share is share and take.in_queue]
        own_bytes = size_bytes + sum(take.sound.waiting_bytes for take in own)
        if (most := share.allowance) and (
            len(own) >= MAX_IN_QUEUE or own_bytes > most.arriving_bytes
        ):
            raise CoachError("Your other takes are still waiting. Try again when they are done.")
        free_bytes = MAX_WAITING_BYTES - sum(take.sound.waiting_bytes for take in takes)
        n_busy = sum(take.busy for take in takes)
        if size_bytes > free_bytes / (2 if most else 1) or n_busy >= MAX_TAKES:
            raise CoachError("Too many takes are waiting. Try again in a minute.")

    def _start(self, take: _Stored, span: Span) -> SpanReviews:
        spare = [each for each, kept in take.spans.items() if each != WHOLE and not kept.asked]
        spare.sort(key=lambda each: bool(take.spans[each].plain.result))  # refused ones go first
        for old in spare[: 2 - MAX_SPANS]:
            take.spans.pop(old).plain.cancel()
        reviews = take.spans[span] = SpanReviews(take.sound, span)
        reviews.plain.future.add_done_callback(lambda _: self._evict())
        return reviews

    def _evict(self) -> None:
        """Drop takes that sat idle too long, then as many as must go for the rest to fit."""
        with self._lock:
            for key, take in list(self._takes.items()):
                if not take.busy and time.monotonic() - take.used_at_s > IDLE_S:
                    del self._takes[key]
            while spare := self._one_too_many():
                del self._takes[spare]

    def _one_too_many(self) -> str | None:
        """The least recently used, and first of any visiting device that has more than its part."""
        sizes = {key: take.kept_bytes for key, take in self._takes.items()}
        if sum(sizes.values()) <= MAX_KEPT_BYTES and len(sizes) <= MAX_TAKES:
            return None
        idle = [key for key, take in self._takes.items() if not take.busy]
        idle.sort(key=lambda key: self._takes[key].used_at_s)
        # Newest first, so that each device keeps its latest.
        parts, over = defaultdict[str, float](float), []
        for key in reversed(idle):
            if (share := self._takes[key].share).allowance:
                if parts[share.device] > _DEVICE_PART:
                    over.append(key)
                parts[share.device] += max(sizes[key] / MAX_KEPT_BYTES, 1 / MAX_TAKES)
        return next(iter(over[::-1] or idle), None)
