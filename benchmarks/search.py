"""Searching as many claims as the full release holds, against embedding the query alone.

The sample's claims are repeated, with numbers, to reach that count.
"""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle

from benchmark_bridge.embedding import get_embedder
from benchmark_bridge.library import open_library
from benchmark_bridge.search import ClaimSearch
from benchmarks.clips import data_folder
from coach.storage import HOME_VARIABLE

_N_CLAIMS = 12_216  # as many as the full benchmark has
_REPEATS = 20  # heuristic: enough for a steady timing
_QUERY = "The breath runs out before the end of long phrases."


def _ms(work: Callable[[], object], repeats: int = _REPEATS) -> float:
    began_s = time.perf_counter()
    for _ in range(repeats):
        work()
    return 1000 * (time.perf_counter() - began_s) / repeats


def main() -> None:
    embed, library = get_embedder(), open_library(data_folder() / "vocalcoachbench/release_sample")
    claims = [claim for each in library.recordings.values() for claim in each.claims]
    more = zip(range(_N_CLAIMS - len(claims)), cycle(claims))
    next(iter(library.recordings.values())).claims += [
        replace(c, text=f"{c.text} {n}") for n, c in more
    ]
    search = ClaimSearch(library, embed)
    print(f"By words, before the index exists: {_ms(lambda: search.closest(_QUERY, 3)):.1f} ms")
    print(f"Building the index, once: {_ms(search.build, 1) / 1000:.0f} s")
    whole_ms, query_ms = _ms(lambda: search.closest(_QUERY, 3)), _ms(lambda: embed([_QUERY]))
    print(f"By meaning: {whole_ms:.1f} ms, {whole_ms / query_ms:.1f} times embedding the query")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ[HOME_VARIABLE]:
        main()
