"""One recording on one screen: a row for its trainers, and one for each model against them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean

from benchmark_bridge.judges.control import not_listening
from benchmark_bridge.judges.offline import OfflineJudge
from benchmark_bridge.labels import Match, categories
from benchmark_bridge.leaderboard import TOP3, percent
from benchmark_bridge.lineup import Contender, is_planted
from benchmark_bridge.records import Judgement, Recording, Segment
from benchmark_bridge.sources import CREDIT, audio_credit
from coach.coaches.claims import categories_of, issue_of
from visualizers.experts import quoted, trainer_name
from visualizers.view import Tracks, View

_SYNTHETIC = "A computer-made voice. No trainer heard it: its one fault was put there on purpose."
_QUOTE_CHARS = 100  # heuristic: two lines, on a screen for a room


def shared_problems(recording: Recording) -> float | None:
    pairs = list(combinations((set(labels) for _, labels in recording.top3), 2))
    return fmean(len(one & other) for one, other in pairs) if pairs else None


def _agreement(recording: Recording, recordings: Collection[Recording]) -> str:
    if is_planted(recording):
        return _SYNTHETIC
    if (own := shared_problems(recording)) is None:
        return "Only one trainer ranked this recording's problems."
    shares = [s for each in recordings if (s := shared_problems(each)) is not None]
    return (
        f"These trainers share {own:.2g} of their top three. Over {len(shares)} "
        f"recordings, two trainers share {fmean(shares):.1f} on average; two random lists "
        f"would share {9 / 7:.1f}."
    )


def _quotes(recording: Recording, annotator: str, top3: list[str]) -> list[str]:
    """For each of their top three, a short point that is about it, in so many words if one is."""
    left = [claim for claim in recording.issues if claim.annotator == annotator]
    chosen = []
    for area in categories(top3):
        ranked = [
            (max(len(claim.text), _QUOTE_CHARS), area not in categories_of(claim.text), n)
            for n, claim in enumerate(left)
            if area in claim.categories
        ]
        chosen += [left.pop(min(ranked)[-1]).text] if ranked else []
    return chosen or [claim.text for claim in left[:3]]


def _trainers(recording: Recording) -> list[View]:
    top3 = dict(recording.top3)
    issue_uids = {claim.uid for claim in recording.issues}
    return [
        {
            "name": trainer_name(annotator),
            "top3": categories(top3.get(annotator, [])),
            "quotes": _quotes(recording, annotator, top3.get(annotator, [])),
            "claims": [
                quoted(claim, recording)
                for claim in recording.claims
                if claim.annotator == annotator
                and not (claim.kind == "correction" and issue_uids & set(claim.targets))
            ],
        }
        for annotator in dict.fromkeys([*top3, *(claim.annotator for claim in recording.claims)])
    ]


def _judged(by: str, judgement: Judgement, who: Contender, recording: Recording) -> View:
    verdicts = {verdict.claim_uid: verdict for verdict in judgement.diagnoses}
    texts = {claim.id: claim.text for claim in who.said.diagnoses}
    return {
        "by": by,
        "hits": len(judgement.hits),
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
    }


def _claims(who: Contender, graded: Judgement | None) -> list[View]:
    marks = {mark.id: mark for mark in graded.corrections} if graded else {}
    regions = {each.id: each.regions for each in who.review.diagnoses} if who.review else {}

    def advice(target: str | None) -> list[View]:
        return [
            {"text": each.text}
            | ({"label": mark.label, "reason": mark.reason} if (mark := marks.get(each.id)) else {})
            for each in who.said.corrections
            if each.target == target
        ]

    claims = [
        {
            "text": each.text,
            "category": next(iter(each.categories), None),
            "regions": [region.model_dump() for region in regions.get(each.id, [])],
            "advice": advice(each.id),
        }
        for each in who.said.diagnoses
    ]
    loose: View = {"text": "Advice for no diagnosis", "category": None, "regions": []}
    return claims + [loose | {"advice": advice(None)}] * bool(advice(None))


def _on_planted(judgement: Judgement, who: Contender, recording: Recording) -> Judgement:
    """The fault is known exactly, so naming it counts for more than naming its area."""
    labels = {each.id: each.issue for each in who.review.diagnoses} if who.review else {}
    exact = tuple(
        each.id
        for each in who.said.diagnoses
        if (labels.get(each.id) or issue_of(each.text)) == recording.id
    )
    if not exact:
        return judgement
    named = replace(judgement.diagnoses[0], label=Match.STRICT_HIT, matched=exact, reason="")
    return replace(judgement, diagnoses=(named,))


def _row(
    who: Contender, recording: Recording, recordings: Collection[Recording], judge: OfflineJudge
) -> View:
    judgement, control = judge.judge(recording.issues, who.said), None
    if is_planted(recording):
        judgement = _on_planted(judgement, who, recording)
    else:
        control = not_listening(recording, {**who.elsewhere, recording.id: who.said}, recordings)
    return {
        "name": who.name,
        "kind": who.kind,
        "about": who.about,
        "top3": who.top3,
        "ours": _judged("our", judgement, who, recording),
        "second": who.second and _judged(*who.second, who, recording),
        "control": control and {"hits": round(control.other_hits), "sentence": control.sentence},
        "leaderboard": who.row and percent(who.row.metrics[TOP3]),
        # Only a language model's grades of advice are shown: the offline judge's are unchecked.
        "claims": _claims(who, who.second[1] if who.second else None),
        "raw_replies": who.raw_replies,
    }


def _consensus(recording: Recording, segments: Collection[Segment]) -> list[View]:
    return [
        {
            "category": categories(each.labels)[0],
            "severity": "major",
            "heading": ", ".join(label.area for label in categories(each.labels)),
            "regions": [{"start_s": each.span_s[0], "end_s": each.span_s[1]}],
        }
        for each in segments
        if each.recording_id == recording.id and each.span_s
    ]


def build_board(
    recording: Recording,
    recordings: Collection[Recording],
    tracks: Tracks | None,
    lineup: Sequence[Contender],
    segments: Collection[Segment] = (),
) -> View:
    """One judge counts for every row, so that rows compare. Any other's count stands apart."""
    judge, consensus = OfflineJudge(), _consensus(recording, segments)
    credit = f"{audio_credit(recording.source)} {CREDIT}"
    return {
        "kind": "experts",
        "part": "models",
        "title": recording.title,
        "audio_id": recording.audio_id,
        "planted": is_planted(recording),
        "credit": "" if is_planted(recording) else credit,
        "tracks": tracks and tracks.model_dump(mode="json"),
        "lanes": [{"label": "Both trainers", "cards": consensus}] if consensus else [],
        "agreement": _agreement(recording, recordings),
        "trainers": _trainers(recording),
        "issues": [quoted(claim, recording) for claim in recording.issues],
        "rows": [_row(who, recording, recordings, judge) for who in lineup],
        "caveat": judge.caveat,
    }
