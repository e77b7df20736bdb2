"""Fits the offline judge's two numbers, and measures it leaving one recording out at a time.

python -m fitting.judge     rewrites benchmark_bridge/judges/offline.json
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmark_bridge.claimset import normalise
from benchmark_bridge.embedding import Embedder, get_embedder
from benchmark_bridge.judges.offline import FIT_FILE, Rule, cosines, verdict
from benchmark_bridge.labels import HITS
from benchmark_bridge.records import ExpertClaim
from benchmarks.clips import data_folder

Flags = NDArray[np.bool_]

_RULES = [
    Rule(round(cosine, 2), round(bonus, 2))
    for cosine in np.arange(0.4, 1.0, 0.02).tolist()
    for bonus in np.arange(0, 0.91, 0.05).tolist()
]
_VOCABULARY_RULE = Rule(0.6, 1.0)  # a shared topic is a hit; there is nothing to fit
_NEAR_BEST = 0.03  # heuristic: a plateau's middle carries over better than its peak


def kappa(official: Flags, ours: Flags) -> float:
    chance = official.mean() * ours.mean() + (1 - official.mean()) * (1 - ours.mean())
    return float(((official == ours).mean() - chance) / (1 - chance))


def _best(rules: list[Rule], official: Flags, hits: Flags) -> int:
    scores = np.array([kappa(official, each) for each in hits])
    near = np.flatnonzero(scores >= scores.max() - _NEAR_BEST)
    points = np.array([[rules[n].cosine, rules[n].topic_bonus] for n in near])
    return int(near[np.abs(points - points.mean(axis=0)).sum(axis=1).argmin()])


def fit(embed: Embedder | None) -> dict[str, Any]:
    path = data_folder() / "vocalcoachbench" / "judged_examples.json"
    rules, cases = _RULES if embed else [_VOCABULARY_RULE], []
    for example in json.loads(path.read_text(encoding="utf-8"))["examples"]:
        # With no claims every verdict is a miss by rule, which would flatter any judge.
        if said := normalise(example["parsed"]).diagnoses:
            rows = example["diag_judge"]
            likeness = cosines(embed, [row["gt_text"] for row in rows], [c.text for c in said])
            for row, each in zip(rows, likeness.tolist(), strict=True):
                issue = ExpertClaim(row["gt_uid"], "", "", "", "issue", row["gt_text"], ())
                ours = [verdict(issue, said, each, rule).label in HITS for rule in rules]
                cases.append((example["recording_id"], row["label"] in HITS, ours))
    recordings, official, hits = (np.array(column) for column in zip(*cases, strict=True))
    held_out = np.zeros(len(cases), bool)
    for recording in set(recordings):
        out = recordings == recording
        held_out[out] = hits[out, _best(rules, official[~out], hits[~out].T)]
    return {
        "rule": asdict(rules[_best(rules, official, hits.T)]),
        "kappa": round(kappa(official, held_out), 3),
        "agreed": int((official == held_out).sum()),
        "verdicts": len(cases),
        "recordings": len(set(recordings)),
    }


if __name__ == "__main__":
    fits = {"with_embeddings": fit(get_embedder()), "vocabulary_only": fit(None)}
    Path(str(FIT_FILE)).write_text(json.dumps(fits, indent=1) + "\n", encoding="utf-8")
    print(fits)
