"""Which of the seven categories a claim is about."""

from functools import lru_cache

from benchmark_bridge.claimset import Claim
from benchmark_bridge.records import ExpertClaim
from coach.coaches import claims
from coach.issues import CATEGORY_OF
from coach.taxonomy import Category

_MAX_CHARS = 1000  # heuristic: a claim is a sentence or two


@lru_cache(maxsize=20_000)
def _named(text: str) -> tuple[Category, ...]:
    """By the vocabulary that reads any model's review."""
    said = text[:_MAX_CHARS]
    faulted = [CATEGORY_OF[issue] for issue in claims.issues_of(said)]
    return tuple(dict.fromkeys([*claims.categories_of(said), *faulted]))


def of_trainer(claim: ExpertClaim) -> tuple[Category, ...]:
    """Its paragraph's labels serve only if there is one: most paragraphs have several."""
    return _named(claim.text) or (claim.categories if len(claim.categories) == 1 else ())


def of_diagnosis(claim: Claim) -> Category | None:
    """Only one, so that listing every category earns nothing."""
    if claim.issue:
        return CATEGORY_OF[claim.issue]
    return next(iter(claim.categories or _named(claim.text)), None)
