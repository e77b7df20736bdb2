"""The offline judge: shared topics from the vocabulary, and likeness from sentence embeddings."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from benchmark_bridge.claimset import Claim, ClaimSet
from benchmark_bridge.embedding import Embedder
from benchmark_bridge.judges.advice import grade
from benchmark_bridge.judges.reading import MAX_CHARS, OPPOSITE, Reading, read
from benchmark_bridge.labels import Match
from benchmark_bridge.records import ExpertClaim, Judgement, Verdict
from coach.issues import CATEGORY_OF
from coach.taxonomy import Category

FIT_FILE = files(__package__) / "offline.json"
_MAX_TOPICS = 2  # heuristic: a claim that lists every area has diagnosed none of them
_STRICT_COSINE = 0.68  # heuristic


@dataclass(frozen=True)
class Rule:
    """A hit needs `cosine`, less `topic_bonus` where both claims fault the same area."""

    cosine: float
    topic_bonus: float


def cosines(
    embed: Embedder | None, issues: Sequence[str], said: Sequence[str]
) -> NDArray[np.float32]:
    if embed is None or not issues or not said:
        return np.zeros((len(issues), len(said)), np.float32)
    vectors = embed([text[:MAX_CHARS] for text in (*issues, *said)])
    return np.asarray(np.einsum("iw,sw->is", vectors[: len(issues)], vectors[len(issues) :]))


def _reverses(theirs: Reading, ours: Reading) -> bool:
    opposed = {OPPOSITE.get(issue) for issue in theirs.issues} - theirs.issues
    if ours.issues & theirs.issues:
        return False
    # Praise must meet a plain complaint about that one area.
    praised = len(theirs.topics) == 1 and theirs.topics[0] in ours.praised
    return bool(ours.issues & opposed or ours.denied & theirs.issues or praised)


def _overlap(theirs: Reading, ours: Reading, shared: Sequence[Category]) -> float:
    """How much of the trainer's point lies in the areas that the claim faults."""
    if not shared or (theirs.body and not ours.body):
        return 0.0
    # Rushing and a choppy line are both rhythm, and still two different faults.
    own, other = ({i for i in each.issues if CATEGORY_OF[i] in shared} for each in (theirs, ours))
    return (0.5 if own and other else 1.0) * math.sqrt(len(shared) / len(theirs.topics))


def _asserted(claim: Claim) -> Reading:
    """An issue id says all: "vibrato" in the coach's sentence about pitch is no second claim."""
    if claim.issue:
        topics = (CATEGORY_OF[claim.issue],)
        return Reading(frozenset([claim.issue]), topics, frozenset(), frozenset())
    return read(claim.text)


def verdict(
    issue: ExpertClaim, said: Sequence[Claim], likeness: Sequence[float], rule: Rule
) -> Verdict:
    theirs = read(issue.text)
    reversing = [claim.id for claim in said if _reverses(theirs, _asserted(claim))]
    hits = []
    for claim, cosine in zip(said, likeness, strict=True):
        ours = _asserted(claim)
        shared = [topic for topic in ours.topics[:_MAX_TOPICS] if topic in theirs.topics]
        same = sorted(ours.issues & theirs.issues) if len(ours.issues) <= _MAX_TOPICS + 1 else []
        close = (
            ours.topics
            and cosine + rule.topic_bonus * _overlap(theirs, ours, shared) >= rule.cosine
        )
        if claim.id not in reversing and (same or close):
            hits.append((bool(same), cosine, claim.id, same, shared))
    hits.sort(key=lambda hit: hit[:2], reverse=True)
    if reversing and not (hits and hits[0][0]):
        return Verdict(issue.uid, Match.CONTRADICT, tuple(reversing), "It asserts the reverse.")
    if not hits:
        return Verdict(issue.uid, Match.MISS, (), "No diagnosis is close to this.")
    _, cosine, _, same, shared = hits[0]
    matched = tuple(hit[2] for hit in hits)
    if same:
        return Verdict(
            issue.uid, Match.STRICT_HIT, matched, f"Both name {same[0].replace('_', ' ')}."
        )
    if shared and cosine >= _STRICT_COSINE:
        return Verdict(issue.uid, Match.STRICT_HIT, matched, "Both say nearly the same thing.")
    reason = (
        f"Both find fault with {shared[0].lower()}." if shared else "The two are close in meaning."
    )
    return Verdict(issue.uid, Match.COARSE_HIT, matched, reason)


class OfflineJudge:
    """Without the sentence model it goes by the vocabulary alone, and says so."""

    unvalidated: tuple[str, ...] = ("dx_strict", "rx_valid", "e2e")

    def __init__(self, embed: Embedder | None) -> None:
        mode = "with_embeddings" if embed else "vocabulary_only"
        fit = json.loads(FIT_FILE.read_text(encoding="utf-8"))[mode]
        self._embed, self._rule = embed, Rule(**fit["rule"])
        self.id = f"offline ({mode.replace('_', ' ')})"
        self.caveat = (
            "Estimates by our offline "
            f"judge{'' if embed else ', here without its sentence model'}. On hit against not hit "
            f"it agrees with the official judge at Cohen's kappa {fit['kappa']:.2f}, over "
            f"{fit['verdicts']} verdicts on {fit['recordings']} recordings, each left out of "
            "fitting in turn; its word rules were written with all of them in view, so expect "
            "less. Its strict hits and correction grades are unvalidated."
        )

    def judge(self, issues: Sequence[ExpertClaim], said: ClaimSet) -> Judgement:
        likeness = cosines(self._embed, [c.text for c in issues], [c.text for c in said.diagnoses])
        return Judgement(
            tuple(
                verdict(issue, said.diagnoses, row.tolist(), self._rule)
                for issue, row in zip(issues, likeness, strict=True)
            ),
            tuple(grade(each, said.target_of(each), self._likeness) for each in said.corrections),
        )

    def _likeness(self, one: str, other: str) -> float:
        return float(cosines(self._embed, [one], [other])[0, 0])
