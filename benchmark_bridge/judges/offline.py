"""The offline judge. It matches categories only: `fitting.judge_candidates` shows why."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from benchmark_bridge.claimset import Claim, ClaimSet
from benchmark_bridge.labels import Match
from benchmark_bridge.records import ExpertClaim, Judgement, Verdict
from benchmark_bridge.tables import Row
from coach.coaches.claims import category_of
from coach.issues import CATEGORY_OF
from coach.taxonomy import Category

FIGURES_FILE = files(__package__) / "offline.json"  # `fitting.judge` makes it
_MAX_CHARS = 1000  # heuristic: a claim is a sentence or two


@cache
def figures() -> Row:
    return dict(json.loads(FIGURES_FILE.read_text(encoding="utf-8")))


def category(claim: Claim) -> Category | None:
    """Only one, so that listing them all earns nothing. Words count only where no label stands."""
    if claim.issue:
        return CATEGORY_OF[claim.issue]
    return claim.categories[0] if claim.categories else category_of(claim.text[:_MAX_CHARS])


def _verdict(issue: ExpertClaim, said: dict[str, Category | None]) -> Verdict:
    shared = {name: each for name, each in said.items() if each and each in issue.categories}
    if not shared:
        return Verdict(issue.uid, Match.MISS, (), "No diagnosis is in this claim's categories.")
    names = ", ".join(dict.fromkeys(shared.values())).lower()
    return Verdict(issue.uid, Match.COARSE_HIT, tuple(shared), f"Same category: {names}.")


class OfflineJudge:
    """A coarse hit, for a diagnosis in a category of the trainer's paragraph; else a miss."""

    id = "offline (categories only)"
    unvalidated: tuple[str, ...] = ("dx_hit",)
    unjudged: tuple[str, ...] = ("dx_strict", "rx_valid", "e2e")

    def __init__(self) -> None:
        self.caveat = (
            "Our offline judge matches categories only: a trainer's claim counts if a diagnosis "
            "is in a category of the paragraph that it comes from, even one that says the "
            "opposite. That is generous: of {verdicts} claims it counted {our_hits}, where the "
            "official judge counted {official_hits}. It grades no advice."
        ).format_map(figures())

    def judge(self, issues: Sequence[ExpertClaim], said: ClaimSet) -> Judgement:
        named = {claim.id: category(claim) for claim in said.diagnoses}
        return Judgement(tuple(_verdict(issue, named) for issue in issues), ())
