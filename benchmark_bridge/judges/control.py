"""What not listening earns: the hits of a model's reviews on recordings that they are not about."""

import random
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from benchmark_bridge.claimset import ClaimSet
from benchmark_bridge.judges.offline import OfflineJudge
from benchmark_bridge.own_results import ClaimsResult
from benchmark_bridge.records import Recording

_MOST_OTHERS = 20  # heuristic: enough for a steady mean, and bounds the work on a whole release


@dataclass(frozen=True)
class Control:
    """Both counts are the offline judge's, out of `of`, so they compare only with each other."""

    own_hits: int
    other_hits: float  # a mean, over `others` recordings
    of: int
    others: int
    # The model reviewed nothing else, so this review was set against other recordings' trainers.
    swapped: bool

    @property
    def sentence(self) -> str:
        how = (
            "Handed in for other singers, this same review would match"
            if self.swapped
            else "Its reviews of other singers, handed in for this one, would match"
        )
        return f"{how} about {self.other_hits:.0f} in {self.of}: so many come without listening."


def not_listening(
    recording: Recording, said: Mapping[str, ClaimSet], recordings: Iterable[Recording]
) -> Control | None:
    """`said` holds one model's claims by recording id. None if there is nothing to swap in."""
    judge, issues = OfflineJudge(), recording.issues
    own = said.get(recording.id, ClaimSet())
    reviews = [said[name] for name in _some(said.keys() - {recording.id}, recording)]
    pairs = [(issues, each) for each in reviews]
    if not pairs:
        trainers = {r.id: r.issues for r in recordings if r.issues and r.id != recording.id}
        pairs = [(trainers[name], own) for name in _some(trainers, recording)]
    if not pairs or not issues:
        return None
    shares = [len(judge.judge(theirs, ours).hits) / len(theirs) for theirs, ours in pairs]
    return Control(
        own_hits=len(judge.judge(issues, own).hits),
        other_hits=len(issues) * sum(shares) / len(shares),
        of=len(issues),
        others=len(pairs),
        swapped=not reviews,
    )


def over_all(
    recordings: Collection[Recording], said: Mapping[str, ClaimSet]
) -> ClaimsResult | None:
    """Claims are pooled, as the benchmark pools them. A recording with no reply has no claims."""
    every = {each.id: said.get(each.id, ClaimSet()) for each in recordings}
    controls = [found for each in recordings if (found := not_listening(each, every, ()))]
    if not (total := sum(each.of for each in controls)):
        return None
    return ClaimsResult(
        own=sum(each.own_hits for each in controls) / total,
        other_reviews=sum(each.other_hits for each in controls) / total,
        recordings=len(controls),
    )


def published_claims(model: str, recordings: Iterable[Recording]) -> dict[str, ClaimSet]:
    """A published model's `said`, by its name in the demo."""
    return {r.id: reply.claims for r in recordings for reply in r.published if reply.model == model}


def _some(names: Collection[str], recording: Recording) -> list[str]:
    return random.Random(recording.id).sample(sorted(names), min(len(names), _MOST_OTHERS))
