"""Reads the annotation tables of a release, in either of its layouts."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmark_bridge.labels import categories, clean_labels
from benchmark_bridge.records import ExpertClaim, Recording, Segment, Triplet, audio_id_of
from benchmark_bridge.tables import Row, read_rows
from coach.coaches.draft import encodable
from coach.errors import CoachError

DATASET_VERSION = "canonical515_physical_audio_1064refs"
# As pinned by the official toolkit 0.2.0.
TABLE_SHA256 = {
    "recordings": "3f0dffa6ca5b71d7fa3ed54dabb279507b0e5e0d92cb7c6b23c4a924347b89b5",
    "top3_issue_annotations": "72cf6dde146a7d8db11209ac164e3ab40f08afe91649768f849e2713cf87ffd5",
    "feedback_blocks": "e2253bb98bd6d291412f39be3f533bf58e083643d514a54d848ef97b737f5c89",
    "atomic_claims": "7b8d25acedd837e4e4a49f88a01825ea0984e7898edcdd80b96e4c53c88f93da",
    "segment_consensus_events": "30bf9cc13478d49f2de26af77ec94141071e5426c6d07ae47d27a863f08c0c1b",
    "triplet_ranking_eval_units": (
        "343cb74b2bac7f2c7accc022a7c5729cf195c6a4fdc3c246dacf93b6e83a6d8e"
    ),
}
# Only the toolkit reads these. It pins no hash for them, and looks for these words in each.
METADATA = {
    "metadata/top3_join_policy.json": "physical audio SHA-256",
    "metadata/CANONICAL_EVALUATION.md": "strict_all_attempts",
}


@dataclass
class Release:
    root: Path
    recordings: dict[str, Recording]
    segments: dict[str, Segment]
    triplets: dict[str, Triplet]
    sha256: dict[str, str]

    @property
    def canonical(self) -> bool:
        return self.sha256 == TABLE_SHA256


def table_path(root: Path, name: str) -> Path:
    return root / "annotations" / f"{name}.jsonl"


def find_root(folder: Path) -> Path | None:
    layouts = (folder, folder / "VocalCoachBench_annotations")
    return next((root for root in layouts if (root / "annotations").is_dir()), None)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Fields:
    """One row, which names its place when a required field is missing."""

    def __init__(self, row: object, place: str) -> None:
        self.place = place
        if not isinstance(row, dict):
            raise self.fault("is not a JSON object")
        self.row: Row = row

    def fault(self, what: str) -> CoachError:
        return CoachError(f"{self.place} {what}.")

    def text(self, name: str) -> str:
        if not isinstance(value := self.row.get(name), str) or not value:
            raise self.fault(f"lacks the text field {name!r}")
        return encodable(value)

    def items(self, name: str) -> list[Any]:
        if not isinstance(value := self.row.get(name), list):
            raise self.fault(f"lacks the list field {name!r}")
        return value

    def maybe(self, name: str) -> str | None:
        value = self.row.get(name)
        return encodable(value) if isinstance(value, str) and value else None

    def maybe_items(self, name: str) -> list[Any]:
        return value if isinstance(value := self.row.get(name), list) else []


def _table(root: Path, name: str, key: str | None = None) -> list[Fields]:
    path, seen = table_path(root, name), set()
    rows = [Fields(row, f"{path}, row {n},") for n, row in enumerate(read_rows(path), 1)]
    for row in rows if key else []:
        if row.text(key or "") in seen:
            raise row.fault(f"repeats an earlier {key}")
        seen.add(row.text(key or ""))
    return rows


def read_release(root: Path) -> Release:
    recordings = {
        row.text("recording_id"): Recording(
            id=row.text("recording_id"),
            audio_id=row.maybe("audio_id") or audio_id_of(row.text("recording_id")),
            title=row.maybe("song_title") or "",
            source=row.maybe("source_dataset") or "",
            audio_path=row.maybe("audio_path"),
            audio_filename=row.maybe("audio_filename"),
        )
        for row in _table(root, "recordings", "recording_id")
    }

    def owner(row: Fields) -> Recording:
        if row.text("recording_id") not in recordings:
            raise row.fault("names a recording that recordings.jsonl lacks")
        return recordings[row.text("recording_id")]

    for row in _table(root, "top3_issue_annotations"):
        lists = owner(row).top3
        annotator = row.maybe("annotator_id") or f"list {len(lists) + 1}"
        lists.append((annotator, clean_labels(row.items("top3_issues"))[:3]))

    blocks = {row.text("block_uid"): row for row in _table(root, "feedback_blocks", "block_uid")}
    order = {uid: place for place, uid in enumerate(blocks)}
    for row in _table(root, "atomic_claims", "claim_uid"):
        block = blocks.get(row.text("block_uid"))
        if not block or any(row.text(f) != block.text(f) for f in ("recording_id", "annotator_id")):
            raise row.fault("has no block with the same recording and annotator")
        owner(row).claims.append(read_claim(row, block, row.text("recording_id")))
    for recording in recordings.values():
        recording.claims.sort(key=lambda claim: order[claim.block_uid])

    segments = [
        _segment(row, recordings) for row in _table(root, "segment_consensus_events", "event_uid")
    ]
    units = _table(root, "triplet_ranking_eval_units", "triplet_id")
    triplets = [_triplet(row) for row in units if row.row.get("benchmark_included") is True]
    return Release(
        root,
        recordings,
        {segment.id: segment for segment in segments},
        {triplet.id: triplet for triplet in triplets},
        {name: sha256_of(table_path(root, name)) for name in TABLE_SHA256},
    )


def read_claim(row: Fields, block: Fields, recording_id: str) -> ExpertClaim:
    kind: Any = row.text("claim_type")
    if kind not in ("issue", "correction", "strength"):
        raise row.fault(f"has the unknown claim_type {kind!r}")
    local = [
        f"{row.text('block_uid')}_{each}" for each in row.maybe_items("target_local_claim_ids")
    ]
    return ExpertClaim(
        row.text("claim_uid"),
        recording_id,
        row.text("annotator_id"),
        row.text("block_uid"),
        kind,
        row.text("text"),
        tuple(categories(block.items("categories"))),
        tuple(map(str, row.maybe_items("target_claim_uids") or local)),
    )


def _segment(row: Fields, recordings: dict[str, Recording]) -> Segment:
    if not (labels := clean_labels(row.items("consensus_issues"))):
        raise row.fault("has no known class in 'consensus_issues'")
    recording = recordings.get(row.maybe("recording_id") or f"B_{row.maybe('audio_id')}")
    start_s, end_s = row.row.get("overlap_start"), row.row.get("overlap_end")
    span_s = None
    if (
        isinstance(start_s, int | float)
        and isinstance(end_s, int | float)
        and 0 <= start_s < end_s < 1e6
    ):
        span_s = (float(start_s), float(end_s))
    return Segment(
        row.text("event_uid"),
        tuple(labels),
        recording.id if recording else None,
        span_s,
        row.maybe("clip_path"),
        row.maybe("clip_filename"),
        row.maybe("source_dataset") or (recording.source if recording else ""),
    )


def _triplet(row: Fields) -> Triplet:
    ids = dict(
        zip(map(str, row.items("recording_ids")), map(str, row.items("audio_ids")), strict=False)
    )
    orders = row.items("reference_ranked_recording_ids_best_to_worst")
    whole = all(isinstance(o, list) and sorted(map(str, o)) == sorted(ids) for o in orders)
    if len(set(ids.values())) != 3 or not orders or not whole:
        raise row.fault("must hold three takes, and orders of exactly those three")
    return Triplet(row.text("triplet_id"), tuple(tuple(ids[str(r)] for r in o) for o in orders))
