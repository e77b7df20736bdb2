"""The benchmark's metrics. Each is a function of sums over units, so it can be resampled."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmark_bridge.claimset import ClaimSet
from benchmark_bridge.labels import CLASSES, PARENT_OF, Grade, Match
from benchmark_bridge.records import Judgement, Triplet
from coach.schema import N_SLOTS

Floats = NDArray[np.float64]

N_RESAMPLES = 2000  # heuristic: enough for steady interval ends


@dataclass(frozen=True)
class Tally:
    """A row of counts for each unit, and the metric as a function of their sum."""

    rows: dict[str, Sequence[float]]
    of_sums: Callable[[Floats], Floats]

    def _matrix(self, units: Sequence[str]) -> Floats:
        return np.array([self.rows[unit] for unit in units], float)

    @property
    def value(self) -> float | None:
        return float(self.of_sums(self._matrix(list(self.rows)).sum(0))) if self.rows else None

    def resampled(self, units: Sequence[str]) -> Floats:
        """The same units get the same draws, which is what pairs two systems."""
        chances = np.full(len(units), 1 / len(units))
        weights = np.random.default_rng(0).multinomial(len(units), chances, N_RESAMPLES)
        return self.of_sums(weights @ self._matrix(units))

    def only(self, units: Sequence[str]) -> "Tally":
        return Tally({unit: self.rows[unit] for unit in units}, self.of_sums)


def interval(draws: Floats) -> tuple[float, float]:
    """The middle 95%."""
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)


def _ratio(sums: Floats) -> Floats:
    return sums[..., 0] / np.maximum(sums[..., 1], 1e-12)


def _mean(values: Mapping[str, float]) -> Tally:
    return Tally({unit: (value, 1.0) for unit, value in values.items()}, _ratio)


def _macro_f1(sums: Floats) -> Floats:
    tp, fp, fn = np.split(sums, 3, axis=-1)
    return np.asarray((2 * tp / np.maximum(2 * tp + fp + fn, 1e-12)).mean(axis=-1))


def _confusion(said: Sequence[str], lists: Sequence[Sequence[str]]) -> list[float]:
    """True positives, false positives and false negatives of each class, in that order."""
    return [
        sum((name in said, name in truth) == case for truth in lists) / len(lists)
        for case in ((True, True), (True, False), (False, True))
        for name in CLASSES
    ]


def _ndcg(said: Sequence[str], truth: Sequence[str]) -> float:
    def gain(order: Sequence[str]) -> float:
        ranked = ((place, truth.index(name)) for place, name in enumerate(order) if name in truth)
        return sum((3 - rank) / math.log2(place + 2) for place, rank in ranked)

    return gain(said) / (gain(truth) or 1.0)


def _parent_f1(said: Sequence[str], truth: Sequence[str]) -> float:
    ours, theirs = ({PARENT_OF[name] for name in each} for each in (said, truth))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def top3(
    references: Mapping[str, Sequence[Sequence[str]]], answers: Mapping[str, Sequence[str]]
) -> dict[str, Tally]:
    def averaged(score: Callable[[Sequence[str], Sequence[str]], float]) -> Tally:
        return _mean(
            {
                unit: sum(score(answers.get(unit, []), truth) for truth in lists) / len(lists)
                for unit, lists in references.items()
            }
        )

    counts = {u: _confusion(answers.get(u, []), lists) for u, lists in references.items()}
    return {
        "top3_macro_f1": Tally(dict(counts), _macro_f1),
        "f1_at_3": averaged(lambda said, truth: len(set(said) & set(truth)) / 3),
        "top1": averaged(lambda said, truth: bool(said) and list(said[:1]) == list(truth[:1])),
        "ndcg_at_3": averaged(_ndcg),
        "parent_f1": averaged(_parent_f1),
        "valid_top3_rate": averaged(lambda said, _: len(said) == 3),
    }


def segment(
    references: Mapping[str, Sequence[str]], answers: Mapping[str, str]
) -> dict[str, Tally]:
    counts = {u: _confusion([answers.get(u, "")], [truth]) for u, truth in references.items()}
    return {
        "segment_macro_f1": Tally(dict(counts), _macro_f1),
        "segment_match": _mean({u: answers.get(u) in truth for u, truth in references.items()}),
    }


def winners_by_score(triplets: Sequence[Triplet], scores: Mapping[str, float]) -> dict[str, str]:
    """A tie, or a missing score, has no winner."""
    return {
        name: a if scores[a] > scores[b] else b
        for triplet in triplets
        for name, (a, b) in triplet.pairs.items()
        if a in scores and b in scores and scores[a] != scores[b]
    }


def ranking(name: str, triplets: Sequence[Triplet], winners: Mapping[str, str]) -> dict[str, Tally]:
    def agreement(triplet: Triplet) -> Floats:
        """For each trainer and pair: 1, -1, or 0 with no answer."""
        return np.array(
            [
                [
                    0.0
                    if pair not in winners
                    else 2.0 * (winners[pair] == min(ab, key=order.index)) - 1
                    for pair, ab in triplet.pairs.items()
                ]
                for order in triplet.orders
            ]
        )

    signs = {triplet.id: agreement(triplet) for triplet in triplets}
    return {
        name: _mean({unit: float((each > 0).mean()) for unit, each in signs.items()}),
        f"{name}_kendall_tau": _mean({unit: float(each.mean()) for unit, each in signs.items()}),
        f"{name}_exact": _mean({u: float((each > 0).all(1).mean()) for u, each in signs.items()}),
    }


def claims(judged: Mapping[str, tuple[ClaimSet, Judgement]]) -> dict[str, Tally]:
    """Over every recording given, with five correction slots each, filled or not."""
    rows: dict[str, dict[str, Sequence[float]]] = {
        name: {} for name in ("dx_strict", "dx_hit", "rx_valid", "e2e")
    }
    for unit, (said, judgement) in judged.items():
        supported = {claim_id for verdict in judgement.hits for claim_id in verdict.matched}
        valid = {mark.id for mark in judgement.corrections if mark.label == Grade.VALID}
        linked = [
            each for each in said.corrections if each.id in valid and each.target in supported
        ]
        strict = sum(verdict.label == Match.STRICT_HIT for verdict in judgement.diagnoses)
        rows["dx_strict"][unit] = (strict, len(judgement.diagnoses))
        rows["dx_hit"][unit] = (len(judgement.hits), len(judgement.diagnoses))
        rows["rx_valid"][unit] = (len(valid), N_SLOTS)
        rows["e2e"][unit] = (len(linked), N_SLOTS)
    return {name: Tally(each, _ratio) for name, each in rows.items()}
