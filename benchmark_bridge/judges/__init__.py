"""Judges set a system's claims against the trainers'. Ours give estimates, not official scores."""

from collections.abc import Sequence
from typing import Protocol

from benchmark_bridge.claimset import ClaimSet
from benchmark_bridge.records import ExpertClaim, Judgement

OFFLINE = "offline"
OFFICIAL_MODEL = "openai/gpt-oss-120b"


class Judge(Protocol):
    id: str  # changes whenever its verdicts could
    caveat: str  # shown wherever its verdicts are
    unvalidated: tuple[str, ...]  # metrics that may not stand beside published ones
    unjudged: tuple[str, ...]  # metrics that it cannot give

    def judge(self, issues: Sequence[ExpertClaim], said: ClaimSet) -> Judgement: ...
