"""Measures how each habit is spread among the tuning singers, amateur and trained.

python -m fitting.norms     rewrites coach/issues/weights/norms.json
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.clips import Clip, load_clips
from benchmarks.songs import KaraokeSong, load_karaoke
from coach.audio.decoding import load_take
from coach.errors import NoSingingError
from coach.issues import habits
from coach.issues.finding import run_detectors
from coach.reference.performance import Performance, listen

_MIN_TAKES = 20  # heuristic: fewer give no deciles
_MIN_PLACES = 3  # heuristic: fewer show no habit
_CHANCES = (1.0, 12.0)  # heuristic: bounds an estimate that few singers leave noisy
_OWN = (0.3, 0.9)  # likewise

Row = tuple[str, float, list[float]]  # a take's singer, its seconds of singing, and its sizes


def _norm(rows: list[Row], whole_take: bool) -> habits.Norm:
    # By the root of its length, so that the trained singers' short clips still count.
    weights = np.sqrt([sung_s for _, sung_s, _ in rows])
    values = np.array([habits.habit_of(sizes) for *_, sizes in rows])
    mean = np.average(values, weights=weights)
    variance = np.average((values - mean) ** 2, weights=weights)
    within = np.average([np.var(np.clip(s, 0, None)) for *_, s in rows], weights=weights)
    singers = np.array([singer for singer, *_ in rows])
    same = (
        np.outer(weights, weights) * (singers[:, None] == singers) * ~np.eye(len(rows), dtype=bool)
    )
    own = np.average(np.outer(values - mean, values - mean), weights=same) / variance
    deciles = np.quantile(values, np.arange(1, 10) / 10, weights=weights, method="inverted_cdf")
    return habits.Norm(
        mean=round(mean, 3),
        spread=round(variance**0.5, 3),
        deciles=deciles.round(3).tolist(),
        chances=0 if whole_take else round(np.clip(within / variance, *_CHANCES), 1),
        own=round(np.clip(own, *_OWN), 2),
    )


def write_norms(takes: Iterable[tuple[str, Performance]]) -> None:
    found: dict[tuple[str, bool], list[Row]] = defaultdict(list)
    for singer, heard in takes:
        for issue, detector, measure in run_detectors(heard):
            scale = detector.scale
            if scale.whole_take or len(measure.events) >= _MIN_PLACES:
                sizes = [scale.size(event.value) for event in measure.events]
                key = habits.measure_id(issue, detector), scale.whole_take
                found[key].append((singer, heard.sung_s, sizes))
    lines = [
        f" {json.dumps(name)}: {_norm(rows, whole_take).model_dump_json()}"
        for (name, whole_take), rows in sorted(found.items())
        if len(rows) >= _MIN_TAKES
    ]
    path = Path(habits.__file__).with_name("weights") / habits.NORMS_FILE
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _heard(takes: Iterable[KaraokeSong | Clip]) -> Iterator[tuple[str, Performance]]:
    for each in takes:
        with suppress(NoSingingError):
            yield each.singer, listen(load_take(each.path))


def main() -> None:
    takes: list[KaraokeSong | Clip] = [*load_karaoke(), *(c for c in load_clips() if c.is_plain)]
    write_norms(_heard(each for each in takes if not each.held_out))


if __name__ == "__main__":
    main()
