"""What the benchmark knows about its recordings, whichever file it came from."""

from dataclasses import dataclass, field
from typing import Literal

from benchmark_bridge.claimset import ClaimSet
from benchmark_bridge.labels import HITS, Grade, Match
from coach.taxonomy import Category


@dataclass(frozen=True)
class ExpertClaim:
    uid: str
    recording_id: str
    annotator: str
    block_uid: str
    kind: Literal["issue", "correction", "strength"]
    text: str
    categories: tuple[Category, ...]  # its paragraph's: a claim has none of its own
    targets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """On one trainer's issue. `matched` holds ids of the system's diagnoses."""

    claim_uid: str
    label: Match
    matched: tuple[str, ...] = ()
    reason: str = ""


@dataclass(frozen=True)
class Mark:
    """On one of the system's corrections."""

    id: str
    label: Grade
    reason: str = ""


@dataclass(frozen=True)
class Judgement:
    diagnoses: tuple[Verdict, ...]
    corrections: tuple[Mark, ...]

    @property
    def hits(self) -> list[Verdict]:
        return [verdict for verdict in self.diagnoses if verdict.label in HITS]


@dataclass(frozen=True)
class PublishedReply:
    model: str
    raw: str
    claims: ClaimSet
    judgement: Judgement


@dataclass(frozen=True)
class Segment:
    """A stretch that two trainers both marked."""

    id: str
    labels: tuple[str, ...]
    recording_id: str | None = None
    span_s: tuple[float, float] | None = None
    clip_path: str | None = None
    clip_filename: str | None = None
    source: str = ""


@dataclass(frozen=True)
class Triplet:
    """Three takes of one song, by audio id, and each trainer's order of them, best first."""

    id: str
    orders: tuple[tuple[str, ...], ...]

    @property
    def pairs(self) -> dict[str, tuple[str, str]]:
        x, y, z = sorted(self.orders[0])
        return {f"{self.id}_pair_{n}": ab for n, ab in enumerate([(x, y), (x, z), (y, z)], 1)}


@dataclass
class Recording:
    id: str
    audio_id: str
    title: str = ""
    source: str = ""
    audio_path: str | None = None
    audio_filename: str | None = None
    demo_audio: str | None = None
    top3: list[tuple[str, list[str]]] = field(default_factory=list)  # annotator, worst first
    claims: list[ExpertClaim] = field(default_factory=list)
    published: list[PublishedReply] = field(default_factory=list)

    @property
    def issues(self) -> list[ExpertClaim]:
        return [claim for claim in self.claims if claim.kind == "issue"]

    def prescribed_for(self, issue: ExpertClaim) -> list[ExpertClaim]:
        return [c for c in self.claims if c.kind == "correction" and issue.uid in c.targets]


def audio_id_of(recording_id: str) -> str:
    return recording_id.partition("_")[2] or recording_id
