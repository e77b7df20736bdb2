"""What a melody adds to a review's time, and how its memory grows with the song's length.

The song is real clips joined together, and the melody is its own notes, a tone higher and faster.
"""

import time
import tracemalloc
from collections.abc import Callable
from itertools import cycle

import numpy as np

from benchmarks.clips import excerpt, load_clips
from coach.audio.take import RATE_HZ, Samples, Take
from coach.pipeline import Request, run
from coach.reference.melody import Melody, Target
from coach.reference.performance import Performance, line_of, listen, with_melody

_SONG_S = 180  # the length that the speed target names
_TIMES_LONGER = 4  # enough to tell linear memory from quadratic


def _song(length_s: int) -> Take:
    pieces, clips = list[Samples](), cycle(clip for clip in load_clips() if clip.is_plain)
    while sum(map(len, pieces)) < length_s * RATE_HZ:
        samples = excerpt(next(clips)).samples
        pieces.append(0.05 * samples / samples.std())
    return Take("song", np.concatenate(pieces)[: length_s * RATE_HZ], length_s)


def _melody(analysis: Performance) -> Melody:
    sung = line_of(analysis).targets()
    return Melody("", tuple(Target(0.9 * t.start_s, 0.9 * t.end_s, t.midi + 2) for t in sung))


def _best_s(work: Callable[[], object]) -> float:
    times_s = []
    for _ in range(3):
        began_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - began_s)
    return min(times_s)


def _peak_mb(analysis: Performance) -> float:
    melody = _melody(analysis)
    tracemalloc.start()
    with_melody(analysis, melody)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main() -> None:
    take = _song(_SONG_S)
    melody = _melody(analysis := listen(take))
    review_s = _best_s(lambda: run(Request(take)).review)
    align_s = _best_s(lambda: with_melody(analysis, melody))
    print(
        f"{len(melody.notes)} notes: {align_s:.2f} s, {align_s / review_s:.2f} of a review's "
        f"{review_s:.2f} s"
    )
    short_mb, long_mb = _peak_mb(analysis), _peak_mb(listen(_song(_TIMES_LONGER * _SONG_S)))
    print(
        f"{_TIMES_LONGER} times the song: {long_mb / short_mb:.1f} times the memory "
        f"({short_mb:.1f} MB, {long_mb:.1f} MB)"
    )


if __name__ == "__main__":
    main()
