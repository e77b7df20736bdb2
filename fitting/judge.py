"""Measures the offline judge against the official verdicts in the demo. Nothing is fitted.

python -m fitting.judge [data.js]     rewrites benchmark_bridge/judges/offline.json

With no argument it reads the demo that `vocal-coach bench fetch` downloads.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmark_bridge.claimset import Claim
from benchmark_bridge.demo import read_demo
from benchmark_bridge.judges.control import over_all, published_claims
from benchmark_bridge.judges.offline import FIGURES_FILE, OfflineJudge
from benchmark_bridge.library import downloaded_demo
from benchmark_bridge.records import ExpertClaim, Recording
from benchmark_bridge.tables import Row

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Case:
    """One trainer's claim against one reply."""

    issue: ExpertClaim
    said: tuple[Claim, ...]
    official: bool  # a hit
    ours: bool


def named_demo() -> list[Recording]:
    return read_demo(Path(sys.argv[1]) if sys.argv[1:] else downloaded_demo())


def cases(demo: Sequence[Recording]) -> list[Case]:
    found = []
    for recording in demo:
        # With no claims every verdict is a miss by rule, which would flatter any judge.
        for reply in (each for each in recording.published if each.claims.diagnoses):
            judgements = (reply.judgement, OfflineJudge().judge(recording.issues, reply.claims))
            official, ours = ({hit.claim_uid for hit in each.hits} for each in judgements)
            found += [
                Case(issue, reply.claims.diagnoses, issue.uid in official, issue.uid in ours)
                for issue in recording.issues
            ]
    return found


def kappa(official: Flags, ours: Flags) -> float:
    chance = official.mean() * ours.mean() + (1 - official.mean()) * (1 - ours.mean())
    return float(((official == ours).mean() - chance) / (1 - chance))


def agreement(demo: Sequence[Recording]) -> Row:
    official, ours = np.array([(case.official, case.ours) for case in cases(demo)]).T
    return {
        "verdicts": len(ours),
        "official_hits": int(official.sum()),
        "our_hits": int(ours.sum()),
        "kappa": round(kappa(official, ours), 3),
    }


def measure(demo: Sequence[Recording]) -> Row:
    names = dict.fromkeys(reply.model for each in demo for reply in each.published)
    results = {name: over_all(demo, published_claims(name, demo)) for name in names}
    return agreement(demo) | {
        "recordings": {each.id: agreement([each]) for each in demo if each.published},
        "models": {name: each.model_dump() for name, each in results.items() if each},
    }


if __name__ == "__main__":
    text = json.dumps(measure(named_demo()), indent=1)
    Path(str(FIGURES_FILE)).write_text(text + "\n", encoding="utf-8")
    print(text)
