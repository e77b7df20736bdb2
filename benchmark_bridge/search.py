"""Finds the trainers' claims closest to a sentence."""

import hashlib
import io
import math
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

import numpy as np

from benchmark_bridge.download import Progress, quiet
from benchmark_bridge.embedding import REVISION, WIDTH, Embedder, Vectors
from benchmark_bridge.library import Library
from benchmark_bridge.records import ExpertClaim
from coach.coaches.claims import issues_of
from coach.storage import cache_folder, write_whole

_EMBED_AT_ONCE = 400  # so few take about a second; more wait for `build`
_MIN_COSINE = 0.3  # heuristic: a claim less alike is on another subject
_MIN_WORD_SHARE = 0.12  # heuristic: the same, for a search by words
_STEM_CHARS = 5  # heuristic: words that begin alike count as one
_CHUNK = 512  # heuristic: claims between reports of progress
_OPPOSED = (
    ("flat_notes", "sharp_notes"),
    ("breathy_tone", "pressed_tone"),
    ("rushing", "dragging"),
)


def opposes(claim: ExpertClaim, issue: str | None) -> bool:
    """Opposite faults are close in meaning, so a search finds both."""
    opposite = {each for pair in _OPPOSED if issue in pair for each in pair} - {issue}
    return bool(opposite and opposite & set(issues_of(claim.text)))


def _stems(text: str) -> set[str]:
    return {word[:_STEM_CHARS] for word in re.findall(r"[^\W\d]{3,}", text.lower())}


class ClaimSearch:
    """By meaning once the sentence model and its index are here, and until then by words."""

    def __init__(self, library: Library, embedder: Embedder | None) -> None:
        self.library = library
        self.claims = [claim for each in library.recordings.values() for claim in each.claims]
        self._embed, self._vectors = embedder, np.zeros((0, WIDTH), np.float32)
        digest = hashlib.sha256("\n".join([REVISION, *(c.text for c in self.claims)]).encode())
        self._file = cache_folder() / "search" / f"{digest.hexdigest()[:24]}.npy"
        if embedder and len(self.claims) <= _EMBED_AT_ONCE:
            self._vectors = embedder([claim.text for claim in self.claims])
        elif embedder:
            try:
                self._vectors = np.load(self._file).astype(np.float32)
            except (OSError, ValueError, EOFError):
                return

    @property
    def by_meaning(self) -> bool:
        return self._embed is not None and self._vectors.shape == (len(self.claims), WIDTH)

    def build(self, progress: Progress = quiet) -> None:
        if self.by_meaning or self._embed is None:
            return
        parts = []
        for first in range(0, len(self.claims), _CHUNK):
            progress("the search index", first / len(self.claims))
            parts.append(self._embed([claim.text for claim in self.claims[first : first + _CHUNK]]))
        self._vectors, file = np.concatenate(parts), io.BytesIO()
        np.save(file, self._vectors.astype(np.float16))
        write_whole(self._file, file.getvalue())

    @cached_property
    def _rows_with(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, claim in enumerate(self.claims):
            for stem in _stems(claim.text):
                rows[stem].append(row)
        return rows

    def _closeness(self, text: str) -> tuple[Vectors, float]:
        if self._embed and self.by_meaning:
            return np.einsum("cw,w->c", self._vectors, self._embed([text])[0]), _MIN_COSINE
        shared, total = np.zeros(len(self.claims), np.float32), 0.0
        for rows in filter(None, map(self._rows_with.get, _stems(text))):
            rarity = math.log((len(self.claims) + 1) / len(rows))
            shared[rows] += rarity
            total += rarity
        return shared / (total or 1.0), _MIN_WORD_SHARE

    def closest(
        self, text: str, count: int, wanted: Callable[[ExpertClaim], bool] = lambda _: True
    ) -> list[ExpertClaim]:
        """Fewer than `count` if the rest are not close."""
        closeness, floor = self._closeness(text)
        found: dict[str, ExpertClaim] = {}
        for row in np.argsort(-closeness, kind="stable"):
            if closeness[row] < floor or len(found) == count:
                break
            if wanted(claim := self.claims[row]):
                found.setdefault(claim.text, claim)
        return list(found.values())
