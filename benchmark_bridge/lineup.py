"""Who can be compared on a recording: any review, the published replies, and no listening."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from benchmark_bridge.claimset import Claim, ClaimSet, from_review
from benchmark_bridge.judges.control import published_claims
from benchmark_bridge.leaderboard import TOP3, Row, percent, published
from benchmark_bridge.records import ExpertClaim, Judgement, Recording
from coach.issues import CATEGORY_OF, ISSUES
from coach.schema import Correction, Diagnosis, Review, TakeInfo
from coach.taxonomy import Category

PLANTED = "Planted fault"
USUAL = (Category.PHONATION, Category.BREATH, Category.PITCH)  # the authors' majority answer


@dataclass(frozen=True)
class Contender:
    name: str
    kind: str  # a few words, shown wherever the name is
    about: str
    said: ClaimSet
    top3: tuple[Category, ...]
    row: Row | None  # its own, on the leaderboard
    elsewhere: Mapping[str, ClaimSet] = field(default_factory=dict)  # by recording id
    second: tuple[str, Judgement] | None = None  # a language model's verdicts, and whose they are
    review: Review | None = None
    raw_replies: tuple[str, ...] = ()

    def as_review(self, take: TakeInfo) -> Review:
        """For a column of a comparison. It has no times, severities or score."""
        return Review(
            model=self.name,
            take=take,
            diagnoses=[
                Diagnosis(
                    id=each.id,
                    category=next(iter(each.categories), None),
                    issue=None,
                    severity=None,
                    text=each.text,
                )
                for each in self.said.diagnoses
            ],
            corrections=[
                Correction(id=each.id, diagnosis_id=each.target, text=each.text)
                for each in self.said.corrections
                if each.target
            ],
            strengths=[],
            top3=list(self.top3),
            score=None,
            warnings=[self.about],
            raw_replies=list(self.raw_replies),
        )


def from_model(name: str, review: Review, scored_as: str, *, measures: bool) -> Contender:
    return Contender(
        name,
        "measures the sound" if measures else "asked by you",
        "Only its clear faults are judged, and not its points of polish."
        if measures
        else "It got Vocal Coach's own prompt, and not the benchmark's.",
        from_review(review),
        tuple(review.top3),
        published().models.get(scored_as),
        review=review,
        raw_replies=tuple(review.raw_replies),
    )


def published_replies(recording: Recording, recordings: Collection[Recording]) -> list[Contender]:
    rows = {row.model: row for row in published().models.values()}
    return [
        Contender(
            reply.model,
            "published reply",
            "Published by VocalCoachBench's authors, from an earlier run than the leaderboard's. "
            "It was not asked now. Its top three are the first three areas that it named.",
            reply.claims,
            tuple(dict.fromkeys(c for each in reply.claims.diagnoses for c in each.categories))[:3],
            rows.get(reply.model),
            published_claims(reply.model, recordings),
            ("official", reply.judgement),
            raw_replies=(reply.raw,) if reply.raw else (),
        )
        for reply in recording.published
    ]


def no_audio(recordings: Collection[Recording] = ()) -> Contender:
    row = published().majority
    said = ClaimSet(
        tuple(
            Claim(f"d{number}", f"There is a problem with {each.lower()}.", (each,))
            for number, each in enumerate(USUAL, 1)
        )
    )
    about = (
        "It hears nothing. For every singer it names the three areas that trainers name most, "
        f"which scores {percent(row.metrics[TOP3])} on the leaderboard's top three problems."
    )
    everywhere = {each.id: said for each in recordings}
    return Contender(
        "No-audio baseline", "same answer for all", about, said, USUAL, row, everywhere
    )


def planted(title: str, issue: str) -> Recording:
    """A synthetic example, with its one known fault in the place of trainers' claims."""
    category, text = CATEGORY_OF[issue], f"{ISSUES[issue].heading}."
    claim = ExpertClaim(issue, issue, PLANTED, issue, "issue", text, (category,))
    title = f"Synthetic example: {title.lower()}"
    return Recording(issue, issue, title, top3=[(PLANTED, [category])], claims=[claim])


def is_planted(recording: Recording) -> bool:
    return PLANTED in dict(recording.top3)
