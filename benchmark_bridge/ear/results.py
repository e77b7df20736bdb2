"""What a coach said of each version, against the truth."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from pydantic import BaseModel

from benchmark_bridge.ear.trials import Flip, Trials, Version
from coach.issues import CATEGORY_OF
from coach.schema import Diagnosis, Region, Review, TakeInfo
from coach.taxonomy import Category

MIN_IOU = 0.3  # as VocalCoachBench asks of two trainers' regions

# A review, or why the coach gave none. A version that is absent never reached the coach.
Heard = Mapping[Version, Review | str]


class FlipResult(BaseModel):
    issue: str
    category: Category
    strength: str
    change: str
    truth: Region
    hit: bool
    control_hit: bool
    iou: float | None  # None unless the fault was named with a region
    said: str | None
    error: str | None


class StayResult(BaseModel):
    condition: str
    change: str
    before: Category | None
    after: Category | None
    flipped: bool
    error: str | None


class Rates(BaseModel):
    """None where nothing could be counted."""

    trials: int
    hit_rate: float | None
    control_rate: float | None
    miss_rate: float | None
    headline: float | None  # the hit rate less the control rate
    mean_iou: float | None


class EarResult(Rates):
    take: TakeInfo
    model: str
    calls: int
    false_flip_rate: float | None
    by_category: dict[Category, Rates]
    by_strength: dict[str, Rates]
    flips: list[FlipResult]
    stays: list[StayResult]
    warnings: list[str]


def iou(one: Region, other: Region) -> float:
    shared_s = min(one.end_s, other.end_s) - max(one.start_s, other.start_s)
    return max(shared_s, 0) / (max(one.end_s, other.end_s) - min(one.start_s, other.start_s))


def _named(heard: Review | str, issue: str) -> list[Diagnosis]:
    """Polish is no claim of a fault. A claim outside the vocabulary is taken by its category."""
    return [
        each
        for each in (heard.diagnoses if isinstance(heard, Review) else [])
        if each.severity != "polish"
        and (each.issue == issue or (each.issue is None and each.category == CATEGORY_OF[issue]))
    ]


def find_claim(heard: Review | str, issue: str, truth: Region) -> tuple[bool, float | None]:
    """Whether the fault is named and not put elsewhere, and the best overlap of its regions."""
    named = _named(heard, issue)
    overlap = max((iou(region, truth) for each in named for region in each.regions), default=None)
    return bool(named) and (overlap is None or overlap >= MIN_IOU), overlap


def _flip(flip: Flip, heard: Heard) -> FlipResult:
    planted = heard[flip.planted]
    hit, overlap = find_claim(planted, flip.issue, flip.truth)
    return FlipResult(
        issue=flip.issue,
        category=CATEGORY_OF[flip.issue],
        strength=flip.strength,
        change=flip.planted.label,
        truth=flip.truth,
        hit=hit,
        control_hit=find_claim(heard[flip.control], flip.issue, flip.truth)[0],
        iou=overlap,
        said=next((each.text for each in _named(planted, flip.issue)), None),
        error=planted if isinstance(planted, str) else None,
    )


def _first(heard: Review | str) -> Category | None:
    return heard.diagnoses[0].category if isinstance(heard, Review) and heard.diagnoses else None


def rates(flips: Sequence[FlipResult]) -> Rates:
    if not flips:
        return Rates(
            trials=0, hit_rate=None, control_rate=None, miss_rate=None, headline=None, mean_iou=None
        )
    hits, controls = fmean(f.hit for f in flips), fmean(f.control_hit for f in flips)
    overlaps = [each.iou for each in flips if each.iou is not None]
    return Rates(
        trials=len(flips),
        hit_rate=hits,
        control_rate=controls,
        miss_rate=1 - hits,
        headline=hits - controls,
        mean_iou=fmean(overlaps) if overlaps else None,
    )


def answered(trials: Trials, heard: Heard) -> list[Flip]:
    """A pair counts only if its control got a review: a failed control would raise the score."""
    return [
        f for f in trials.flips if f.planted in heard and isinstance(heard.get(f.control), Review)
    ]


def score(trials: Trials, heard: Heard, model: str) -> EarResult:
    flips, original = (
        [_flip(flip, heard) for flip in answered(trials, heard)],
        heard.get(trials.original),
    )
    stays = [
        StayResult(
            condition=condition.name,
            change=version.label,
            before=_first(original),
            after=_first(result),
            flipped=isinstance(result, str) or _first(result) != _first(original),
            error=result if isinstance(result, str) else None,
        )
        for condition, version in trials.stays
        if isinstance(original, Review) and (result := heard.get(version)) is not None
    ]
    warnings = []
    if trials.no_place:
        names = ", ".join(issue.replace("_", " ") for issue in trials.no_place)
        warnings.append(
            f"This take has no place to plant: {names}. A longer verse with words has more."
        )
    if left_out := len(trials.flips) + len(trials.stays) - len(flips) - len(stays):
        warnings.append(
            f"{left_out} trials are left out, since they or their controls got no review."
        )
    if failures := [each for each in heard.values() if isinstance(each, str)]:
        warnings.append(f"{len(failures)} versions got no usable review. The first: {failures[0]}")
    return EarResult(
        **dict(rates(flips)),
        take=trials.take.info(),
        model=model,
        calls=len(heard),
        false_flip_rate=fmean(each.flipped for each in stays) if stays else None,
        by_category={
            c: rates(own) for c in Category if (own := [f for f in flips if f.category == c])
        },
        by_strength={
            s: rates([f for f in flips if f.strength == s])
            for s in dict.fromkeys(f.strength for f in flips)
        },
        flips=flips,
        stays=stays,
        warnings=warnings,
    )
