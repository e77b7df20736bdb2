"""A benchmark recording as a view: its trainers' claims, and each system's against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from benchmark_bridge.claimset import ClaimSet
from benchmark_bridge.judges.reading import OPPOSITE, read
from benchmark_bridge.labels import categories
from benchmark_bridge.library import Library
from benchmark_bridge.records import ExpertClaim, Judgement, Recording
from benchmark_bridge.search import ClaimSearch
from benchmark_bridge.sources import CREDIT, audio_credit
from coach.schema import Review
from visualizers.view import Tracks, View, describe

_N_SIMILAR = 3  # heuristic: few enough to read
_PUBLISHED_NOTE = (
    "Published: the authors' own replies and official verdicts, from an earlier run than the "
    "leaderboard's."
)


@dataclass(frozen=True)
class Judged:
    name: str
    said: ClaimSet
    judgement: Judgement
    review: Review | None = None
    raw: str = ""


def trainer_name(annotator: str) -> str:
    return annotator.replace("annotator_", "Trainer ")


def quoted(claim: ExpertClaim, recording: Recording) -> View:
    return {
        "text": claim.text,
        "kind": claim.kind,
        "categories": claim.categories,
        "by": trainer_name(claim.annotator),
        "about": recording.title or recording.audio_id,
        "prescribed": [each.text for each in recording.prescribed_for(claim)],
    }


def with_similar(view: View, search: ClaimSearch, own_id: str | None) -> View:
    """Adds to each card what trainers said of the same fault in other singers."""

    def similar(card: View) -> list[View]:
        # A polish item's words say that all is well, so it is searched for by its subject.
        fault = (card["issue"] or "").replace("_", " ")
        query = (
            f"{fault}. {card['text']}"
            if not card["evidence"]
            else f"{fault}: {card['category']}".lower()
        )
        opposite = OPPOSITE.get(card["issue"])

        def wanted(claim: ExpertClaim) -> bool:
            elsewhere = claim.kind == "issue" and claim.recording_id != own_id
            return elsewhere and opposite not in read(claim.text).issues

        found = search.closest(query, _N_SIMILAR, wanted)
        return [quoted(claim, search.library.recordings[claim.recording_id]) for claim in found]

    cards = [card | {"similar": similar(card)} for card in view["cards"]]
    return view | {"cards": cards, "similar_credit": CREDIT}


def _shared(recording: Recording) -> float | None:
    pairs = list(combinations((set(labels) for _, labels in recording.top3), 2))
    return fmean(len(one & other) for one, other in pairs) if pairs else None


def agreement(recording: Recording, library: Library) -> str:
    if (own := _shared(recording)) is None:
        return "Only one trainer ranked this recording's problems."
    first = (
        "the same"
        if len({tuple(labels[:1]) for _, labels in recording.top3}) == 1
        else "a different"
    )
    shares = [s for each in library.recordings.values() if (s := _shared(each)) is not None]
    return (
        f"These trainers share {own:.2g} of their top three, and put {first} problem first. Over "
        f"{len(shares)} recordings, two trainers share {fmean(shares):.1f} on average; two random "
        f"lists would share {9 / 7:.1f}."
    )


def _trainers(recording: Recording) -> list[View]:
    top3 = dict(recording.top3)
    issue_uids = {claim.uid for claim in recording.issues}
    return [
        {
            "name": trainer_name(annotator),
            "top3": categories(top3.get(annotator, [])),
            "claims": [
                quoted(claim, recording)
                for claim in recording.claims
                if claim.annotator == annotator
                and not (claim.kind == "correction" and issue_uids & set(claim.targets))
            ],
        }
        for annotator in dict.fromkeys([*top3, *(claim.annotator for claim in recording.claims)])
    ]


def _column(entry: Judged, recording: Recording) -> View:
    verdicts = {verdict.claim_uid: verdict for verdict in entry.judgement.diagnoses}
    marks = {mark.id: mark for mark in entry.judgement.corrections}
    texts = {claim.id: claim.text for claim in entry.said.diagnoses}
    return {
        "name": entry.name,
        "raw_replies": [entry.raw]
        if entry.raw
        else entry.review.raw_replies
        if entry.review
        else [],
        "hits": len(entry.judgement.hits),
        "diagnoses": list(texts.values()),
        "cells": [
            {
                "label": v.label,
                "reason": v.reason,
                "matched": [texts[i] for i in v.matched if i in texts],
            }
            if (v := verdicts.get(issue.uid))
            else None
            for issue in recording.issues
        ],
        "corrections": [
            {"text": each.text, "target": texts.get(each.target or "")}
            | ({"label": mark.label, "reason": mark.reason} if (mark := marks.get(each.id)) else {})
            for each in entry.said.corrections
        ],
    }


def _consensus(recording: Recording, library: Library) -> list[View]:
    segments = library.release.segments.values() if library.release else ()
    return [
        {
            "category": categories(each.labels)[0],
            "severity": "major",
            "heading": ", ".join(label.title() for label in categories(each.labels)),
            "regions": [{"start_s": each.span_s[0], "end_s": each.span_s[1]}],
        }
        for each in segments
        if each.recording_id == recording.id and each.span_s
    ]


def build_experts_view(
    recording: Recording,
    library: Library,
    tracks: Tracks | None,
    live: Sequence[Judged] = (),
    caveat: str = "",
    unvalidated: bool = False,
) -> View:
    """Published verdicts and our estimates stand in separate tables."""
    official = [Judged(p.model, p.claims, p.judgement, raw=p.raw) for p in recording.published]
    groups = [
        ("Your models, with estimated verdicts", caveat, unvalidated, live),
        ("Published replies, with official verdicts", _PUBLISHED_NOTE, False, official),
    ]
    consensus = _consensus(recording, library)
    lanes = [{"label": "Both trainers", "cards": consensus}] if consensus else []
    lanes += [
        {"label": each.name, "cards": shown["cards"], "heard": shown["heard"]}
        for each in live
        if each.review and (shown := describe(each.review))
    ]
    return {
        "kind": "experts",
        "title": recording.title or recording.audio_id,
        "credit": f"{audio_credit(recording.source)} {CREDIT}",
        "tracks": tracks and tracks.model_dump(mode="json"),
        "lanes": lanes,
        "has_regions": bool(consensus),
        "agreement": agreement(recording, library),
        "trainers": _trainers(recording),
        "issues": [quoted(claim, recording) for claim in recording.issues],
        "groups": [
            {"title": title, "note": note, "unvalidated": flag}
            | {"columns": [_column(entry, recording) for entry in entries]}
            for title, note, flag, entries in groups
            if entries
        ],
    }
