"""A system's claims about one recording, in the form that is judged."""

import json
import re
from dataclasses import dataclass, replace

from benchmark_bridge.labels import categories
from benchmark_bridge.parsers import the_json
from benchmark_bridge.tables import Row
from coach.coaches.draft import encodable
from coach.coaches.prose import read_prose
from coach.coaches.refusals import is_refusal
from coach.issues import issue_named
from coach.schema import N_SLOTS, Review
from coach.taxonomy import Category
from coach.wording.cards import heading

_MAX_PROSE_CHARS = 100_000  # heuristic: bounds the work on a model that loops


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    categories: tuple[Category, ...] = ()
    target: str | None = None  # of a correction: the id of its diagnosis
    issue: str | None = None  # the built-in coach's id, which the offline judge goes by


@dataclass(frozen=True)
class ClaimSet:
    diagnoses: tuple[Claim, ...] = ()
    corrections: tuple[Claim, ...] = ()

    def target_of(self, correction: Claim) -> Claim | None:
        return next((claim for claim in self.diagnoses if claim.id == correction.target), None)

    def to_reply(self) -> str:
        """The JSON that the official prompt asks for."""

        def row(claim: Claim) -> Row:
            link = {"target_diagnosis_id": claim.target} if claim.target else {}
            category = next(iter(claim.categories), None)
            issue = {"issue": claim.issue} if claim.issue else {}
            return {"id": claim.id, **link, "category": category, **issue, "text": claim.text}

        return json.dumps(
            {
                "diagnosis_claims": [row(claim) for claim in self.diagnoses],
                "prescription_claims": [row(claim) for claim in self.corrections],
            }
        )


def _text(value: object) -> str:
    return "" if value is None else encodable(str(value)).strip()


def _kept(items: object, kind: str) -> list[Claim]:
    rows = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    texts = [(row, _text(row.get("text")) or _text(row.get("claim"))) for row in rows]
    kept = [(row, text) for row, text in texts if text][:N_SLOTS]
    given = {_text(row.get("id")) for row, _ in kept}
    claims: list[Claim] = []
    for position, (row, text) in enumerate(kept, 1):
        claim_id, used = _text(row.get("id")), {claim.id for claim in claims}
        if not claim_id or claim_id in used:
            stem = f"__eval_{kind}_{position}"
            names = [stem, *(f"{stem}_{n}" for n in range(2, 2 * N_SLOTS + 2))]
            claim_id = next(name for name in names if name not in given | used)
        target = _text(row.get("target_diagnosis_id")) if kind == "prescription" else ""
        topics, issue = tuple(categories(row.get("category"))), issue_named(_text(row.get("issue")))
        claims.append(Claim(claim_id, text, topics, target or None, issue))
    return claims


def normalise(body: Row) -> ClaimSet:
    diagnoses = _kept(body.get("diagnosis_claims"), "diagnosis")
    ids = {claim.id for claim in diagnoses}

    def linked(claim: Claim) -> Claim:
        numbered = f"d{claim.id[1:]}" if re.fullmatch(r"[pP]\d+", claim.id) else None
        return replace(claim, target=next((t for t in (claim.target, numbered) if t in ids), None))

    corrections = _kept(body.get("prescription_claims"), "prescription")
    return ClaimSet(tuple(diagnoses), tuple(map(linked, corrections)))


def from_reply(text: str) -> ClaimSet:
    """A reply that is not JSON has no claims."""
    return normalise(the_json(text) or {})


def from_prose(text: str) -> ClaimSet:
    """Our own splitter stands in for the authors' model, whose prompt is not published."""
    diagnoses, corrections = [], []
    said = [each for each in read_prose(text[:_MAX_PROSE_CHARS]).claims if not is_refusal(each)]
    for number, claim in enumerate(said[:N_SLOTS], 1):
        topics = (claim.category,) if claim.category else ()
        diagnoses.append(Claim(f"d{number}", claim.text, topics))
        if claim.correction:
            corrections.append(Claim(f"p{number}", claim.correction, topics, f"d{number}"))
    return ClaimSet(tuple(diagnoses), tuple(corrections))


def from_review(review: Review) -> ClaimSet:
    """Faults only. A polish item says that nothing is wrong, so it may not earn a hit."""
    faults = {
        each.id: Claim(
            each.id,
            f"{heading(each)}. {each.text}" if each.evidence else each.text,
            (each.category,) if each.category else (),
            issue=each.issue if each.evidence else None,
        )
        for each in review.diagnoses
        if each.severity != "polish"
    }
    corrections = [
        Claim(each.id, each.text, faults[each.diagnosis_id].categories, each.diagnosis_id)
        for each in review.corrections
        if each.diagnosis_id in faults
    ]
    return ClaimSet(tuple(faults.values()), tuple(corrections))
