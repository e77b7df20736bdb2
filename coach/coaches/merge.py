"""A model's claims, from one window or several, as the fields of one review."""

from collections import Counter
from typing import Any

from coach.coaches.draft import Claim, Draft, encodable
from coach.notation import counted
from coach.schema import N_SLOTS, Correction, Diagnosis, Region, Strength

_END_SLACK_S = 0.5  # models round times, so an end this far past the clip means its end
_SEVERITY_ORDER = {"major": 0, "minor": 1, None: 1, "polish": 2}


def _regions(claim: Claim, window: Region, warnings: list[str]) -> list[Region]:
    length_s, kept = window.end_s - window.start_s, []
    for start_s, end_s in claim.spans_s:
        if 0 <= start_s < min(end_s, length_s) - 0.01 and end_s <= length_s + _END_SLACK_S:
            to_s = min(round(window.start_s + end_s, 3), window.end_s)
            kept.append(Region(start_s=round(window.start_s + start_s, 3), end_s=to_s))
        else:
            warnings.append(
                "The model gave a time that is unreadable or outside what it heard; that region "
                "was dropped."
            )
    return kept


def merge(drafts: list[tuple[Region, Draft]], warnings: list[str]) -> dict[str, Any]:
    """One window keeps the model's order. Several are ranked by severity, each issue once."""
    placed = [
        (place, claim, _regions(claim, window, warnings))
        for window, draft in drafts
        for place, claim in enumerate(draft.claims)
    ]
    if len(drafts) > 1:
        placed.sort(key=lambda each: (_SEVERITY_ORDER[each[1].severity], each[0]))
        merged: dict[str, tuple[int, Claim, list[Region]]] = {}
        for place, claim, regions in placed:
            merged.setdefault(claim.issue or claim.text, (place, claim, []))[2].extend(regions)
        placed = list(merged.values())
    if drafts[0][0].start_s >= 1 or len(drafts) > 1:
        warnings.append(
            "Times inside the model's own sentences count from the start of the window it heard."
        )
    warnings += [warning for _, draft in drafts for warning in draft.warnings]
    if len(placed) != N_SLOTS:
        rest = (
            "the other slots are empty"
            if len(placed) < N_SLOTS
            else "the rest are in its raw reply"
        )
        warnings.append(f"The model made {counted(len(placed), 'claim')}; {rest}.")

    chosen = list(enumerate(placed[:N_SLOTS], 1))
    scores = [draft.score for _, draft in drafts if draft.score is not None]
    votes = [category for _, draft in drafts for category in draft.top3[:3]]
    return {
        "heard": [window for window, _ in drafts],
        "diagnoses": [
            Diagnosis(
                id=f"d{n}",
                category=claim.category,
                issue=claim.issue,
                severity=claim.severity,
                text=encodable(claim.text),
                regions=regions,
            )
            for n, (_, claim, regions) in chosen
        ],
        "corrections": [
            Correction(id=f"p{n}", diagnosis_id=f"d{n}", text=encodable(claim.correction))
            for n, (_, claim, _) in chosen
            if claim.correction
        ],
        "strengths": [
            Strength(category=category, text=encodable(text))
            for _, draft in drafts
            for category, text in draft.strengths
        ][:1],
        "top3": [category for category, _ in Counter(votes).most_common(3)],
        "score": sum(scores) / len(scores) if scores else None,
    }
