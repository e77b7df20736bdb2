"""Fits the score's weights to listeners' ratings, and each habit's limit to well-rated singers.

python -m fitting.ratings     rewrites coach/issues/weights/fitted.json
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args
from unittest import mock

import numpy as np
from scipy.optimize import nnls

from benchmarks.clips import Clip, excerpt, load_clips
from benchmarks.panels import (
    Heard,
    analysed,
    hear_panels,
    heard_of,
    hearings,
    in_parallel,
    load_panels,
    performed,
)
from benchmarks.songs import KaraokeSong, load_karaoke
from coach.audio.decoding import load_take
from coach.issues import cues, fitted
from coach.issues.finding import all_findings, run_detectors
from coach.issues.fitted import Fitted, Following, Norm, Spread, Weights, habit_of
from coach.issues.habits import measure_id
from coach.listening.analysis import Analysis

_MIN_TAKES = 12  # heuristic: of well-rated singers; fewer give no limit
_GOOD_SHARE = 0.93  # heuristic: of their takes stay under a habit's limit
_LEAST_LIMIT = 0.3  # heuristic: a smaller habit is not heard
_CHANCES = (1.0, 12.0)  # heuristic: bounds an estimate that few singers leave noisy
_OWN = (0.3, 0.9)  # likewise
_LEAST_NOISE = 0.05  # likewise
_RIDGE = 40.0  # heuristic: as many takes' worth of belief that all weights are alike,
_ALIKE = 1.2  # heuristic: and add up to this
_OWN_CUES = ("own_key", "agreement", "steadiness", "last_notes", "ring", "vibrato")
_CUES: dict[Following, tuple[str, ...]] = {
    "nothing": _OWN_CUES,
    "music": (*_OWN_CUES, "music_key", "chords"),
    "melody": (*_OWN_CUES, "melody_pitch", "melody_rhythm"),
}
_PROBES = ("first14.voice.opus", "second20.voice.opus", "b04.opus")

Row = tuple[Heard, float, list[float]]  # a take, its seconds of singing, and its sizes


@contextmanager
def using(known: Fitted) -> Iterator[None]:
    with mock.patch.object(fitted, "fitted", lambda: known):
        yield


def _weights(takes: Sequence[Heard], follows: Following, usual: dict[str, Spread]) -> Weights:
    """Each panel's own mean is taken out, so that only the order within it counts."""
    names, panels = _CUES[follows], defaultdict(list)
    for take in takes:
        heard = take.alone if follows == "nothing" else take.following
        if take.rated and heard and cues.following(heard) == follows:
            own = cues.cues_of(heard)
            row = [cues.in_spreads(own[n], usual[n]) if n in own else 0 for n in names]
            panels[take.rated.panel].append([*row, take.rated.rating])
    rows = np.concatenate([each - np.mean(each, axis=0) for each in panels.values()])
    doubt = np.sqrt(_RIDGE) * np.c_[np.eye(len(names)), np.full(len(names), _ALIKE / len(names))]
    weights = nnls(np.r_[rows, doubt][:, :-1], np.r_[rows, doubt][:, -1])[0].round(3)
    areas = np.array([cues.AREA_OF[name] for name in names])
    sums = {str(area): rows[:, :-1] @ (weights * (areas == area)) for area in dict.fromkeys(areas)}
    return Weights(
        cues={name: weight for name, weight in zip(names, weights, strict=True) if weight},
        areas={area: round(each.std(), 4) for area, each in sums.items() if each.any()},
    )


def _norm(rows: list[Row], *, whole_take: bool) -> Norm:
    # By the root of its length, so that the trained singers' short clips still count.
    weights = np.sqrt([sung_s for _, sung_s, _ in rows])
    values = np.array([habit_of(sizes) for *_, sizes in rows])
    mean = np.average(values, weights=weights)
    variance = np.average((values - mean) ** 2, weights=weights) + 1e-4
    within = np.average([np.var(np.clip(s, 0, None)) for *_, s in rows], weights=weights)
    singers = np.array([take.singer for take, *_ in rows])
    same = (
        np.outer(weights, weights) * (singers[:, None] == singers) * ~np.eye(len(rows), dtype=bool)
    )
    own = (np.outer(values - mean, values - mean) * same).sum() / (same.sum() + 1e-9) / variance
    norm = Norm(
        mean=round(mean, 3),
        spread=round(variance**0.5, 3),
        chances=0 if whole_take else round(np.clip(within / variance, *_CHANCES), 1),
        own=round(np.clip(own, *_OWN), 2),
        limit=1,
        noise=1,
    )
    good = [norm.likely_habit(sizes) for take, _, sizes in rows if take.is_good]
    limit = 1 if whole_take else max(np.quantile(good, _GOOD_SHARE), _LEAST_LIMIT)
    return norm.model_copy(update={"limit": round(float(limit), 3)})


def _norms(takes: Sequence[Heard]) -> dict[str, Norm]:
    found: dict[tuple[str, bool], dict[Heard, Row]] = defaultdict(dict)
    for take in takes:
        for heard in filter(None, (take.following, take.alone)):
            for issue, detector, measure in run_detectors(heard):
                sizes = [detector.scale.size(event.value) for event in measure.events]
                if detector.habit:
                    sizes = [detector.habit(heard)]
                key = measure_id(issue, detector), detector.scale.whole_take or bool(detector.habit)
                found[key][take] = take, heard.sung_s, sizes
    return {
        name: _norm([*rows.values()], whole_take=whole_take)
        for (name, whole_take), rows in sorted(found.items())
        if sum(take.is_good for take in rows) >= _MIN_TAKES
    }


def _noises(takes: Sequence[Heard]) -> dict[str, float]:
    moves = defaultdict(list)
    for take in takes:
        sizes = (
            {each.measure_id: each.size for each in all_findings(take.alone)} if take.alone else {}
        )
        for again in (f for heard in take.changed if heard for f in all_findings(heard)):
            if again.measure_id in sizes:
                moves[again.measure_id].append(again.size - sizes[again.measure_id])
    return {name: max(float(np.std(each)), _LEAST_NOISE) for name, each in moves.items()}


def fit(takes: Sequence[Heard]) -> Fitted:
    values = defaultdict(list)
    for take in (each for each in takes if each.rated):
        measured = [cues.cues_of(heard) for heard in (take.following, take.alone) if heard]
        for name, value in {name: n for own in measured for name, n in own.items()}.items():
            values[name].append(value)
    usual = {
        name: Spread(mean=round(float(np.mean(own)), 4), spread=round(float(np.std(own)), 4))
        for name, own in sorted(values.items())
    }
    weights = {follows: _weights(takes, follows, usual) for follows in get_args(Following)}
    known = Fitted(norms={}, cues=usual, weights=weights)
    with using(known):
        known.norms = _norms(takes)
        noises = _noises(takes)
    for name, norm in known.norms.items():
        norm.noise = round(noises.get(name, float(np.median([*noises.values()]))), 2)
    return known


def _unrated(source: KaraokeSong | Clip) -> Analysis | None:
    return analysed(excerpt(source) if isinstance(source, Clip) else load_take(source.path))


def hear_tuning_singers() -> list[Heard]:
    """Amateurs' whole songs and trained singers' clips, which nobody has rated."""
    every: list[KaraokeSong | Clip] = [*load_karaoke(), *(c for c in load_clips() if c.is_plain)]
    sources = [each for each in every if not each.held_out]
    return [
        Heard(each.singer, performed(heard), trained=isinstance(each, Clip) and each.is_trained)
        for each, heard in zip(sources, in_parallel(_unrated, sources), strict=True)
    ]


def probe() -> dict[str, float]:
    """If a measure changes, so does this, and what was fitted to it is out of date."""
    values, takes = defaultdict(list), [each for each in load_panels() if each.path.name in _PROBES]
    heard = (heard_of(rated, hearings(rated, changes=False)) for rated in takes)
    for own in filter(None, (each for take in heard for each in (take.alone, take.following))):
        for issue, detector, measure in run_detectors(own):
            sizes = [detector.scale.size(event.value) for event in measure.events]
            values[measure_id(issue, detector)].append(habit_of(sizes))
        for name, value in cues.cues_of(own).items():
            values[name].append(value / fitted.fitted().cues[name].spread)
    return {name: round(float(np.mean(own)), 3) for name, own in sorted(values.items())}


def write(takes: Sequence[Heard]) -> None:
    with using(known := fit(takes)):
        known.probe = probe()
    path = Path(fitted.__file__).with_name("weights") / fitted.FILE
    path.write_text(known.model_dump_json(indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write([*hear_panels(load_panels()), *hear_tuning_singers()])
