"""Makes a run's calls, a few at a time, saving each reply before anything else is done."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from benchmark_bridge.download import Progress
from benchmark_bridge.own_results import scored_as
from benchmark_bridge.release import Release, sha256_of
from benchmark_bridge.runs.folder import Manifest, Outcome
from benchmark_bridge.runs.needed_calls import Item
from benchmark_bridge.tables import Row
from coach.coaches.catalogue import ModelSpec
from coach.errors import CoachError, UnreachedError

_GIVE_UP_AFTER = 3  # heuristic: failures in a row, after which the cause is not the item


class _Named(Protocol):
    @property
    def id(self) -> str: ...


_Item = TypeVar("_Item", bound=_Named, contravariant=True)


class Contestant(Protocol[_Item]):
    spec: ModelSpec

    def settings(self) -> Row: ...

    def estimate_usd(self, item: _Item) -> float | None: ...

    def answer(self, item: _Item, cancel: threading.Event) -> Outcome:
        """A bad reply is a reply. Raises `CoachError` if the item should stay pending."""
        ...


def manifest_for(contestant: Contestant[Item], release: Release, items: Sequence[Item]) -> Manifest:
    spec, audio = contestant.spec, {each.name: each.path for item in items for each in item.audio}
    digests = {path: sha256_of(path) for path in set(audio.values())}
    return Manifest(
        model=spec.id,
        protocol=spec.protocol,
        access="closed" if spec.hosted else "open",
        release=str(release.root.resolve()),
        settings=contestant.settings() | {"annotations": release.sha256},
        items={
            item.task: [i.id for i in items if i.task == item.task]
            for item in {i.task: i for i in items}.values()
        },
        audio_sha256={name: digests[path] for name, path in audio.items()},
        scored_as=scored_as(spec),
    )


@dataclass
class Runner(Generic[_Item]):
    contestant: Contestant[_Item]
    keep: Callable[[_Item, Outcome], None]
    progress: Progress
    max_cost_usd: float | None = None
    saved: int = 0
    failed: int = 0
    spent_usd: float = 0.0
    problems: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._lock, self._stop, self._cancel = (
            threading.Lock(),
            threading.Event(),
            threading.Event(),
        )
        self._in_flight_usd, self._in_a_row, self._total = 0.0, 0, 0

    def run(self, items: Sequence[_Item], workers: int) -> None:
        """The first Ctrl+C lets the calls already paid for finish; the second drops them."""
        self._total = len(items)
        with ThreadPoolExecutor(workers) as pool:
            futures = [pool.submit(self._one, item) for item in items]
            try:
                for future in futures:
                    future.result()
            except KeyboardInterrupt:
                self._halt("Interrupted.")
                self.progress("Finishing the calls under way; Ctrl+C again drops them", None)
                try:
                    pool.shutdown(cancel_futures=True)
                except KeyboardInterrupt:
                    self._cancel.set()
            finally:
                self._stop.set()

    def _halt(self, why: str) -> None:
        self._stop.set()
        self._note(why)

    def _note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def _one(self, item: _Item) -> None:
        if self._stop.is_set():
            return
        estimate = self.contestant.estimate_usd(item) or 0.0
        with self._lock:
            committed = self.spent_usd + self._in_flight_usd + estimate
            if self.max_cost_usd is not None and committed > self.max_cost_usd:
                self._halt("Stopped: the next call would pass --max-cost.")
            if self._stop.is_set():
                return
            self._in_flight_usd += estimate
        try:
            reply = self.contestant.answer(item, self._cancel)
        except CoachError as error:
            with self._lock:
                self._in_flight_usd -= estimate
                unreached = isinstance(error, UnreachedError)
                self._note(str(error) if unreached else f"{item.id}: {error}")
                self._count(failed=unreached)
            return
        with self._lock:
            self.keep(item, reply)
            self._in_flight_usd -= estimate
            self.spent_usd += reply.cost_usd or 0.0
            if not reply.broke_down:
                self.saved += 1
                self.failed += bool(reply.error)
            # The built-in coach's errors are refusals of single takes.
            trouble = reply.error if self.contestant.spec.abilities.prompted else None
            if trouble:
                self._note(trouble)
            self._count(failed=bool(trouble))
            self.progress(f"{self.saved} of {self._total} replies", self.saved / self._total)

    def _count(self, *, failed: bool) -> None:
        self._in_a_row = self._in_a_row + 1 if failed else 0
        if self._in_a_row >= _GIVE_UP_AFTER:
            self._halt(f"Stopped after {_GIVE_UP_AFTER} failures in a row.")
