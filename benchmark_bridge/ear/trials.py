"""The versions of one take: each planted fault with its control, and each harmless change."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from benchmark_bridge.ear.plants import PLANTS, STRENGTHS, Excerpt, Plant, Span
from coach.audio.conditions import CONDITIONS, Condition
from coach.audio.take import Take
from coach.listening.analysis import Analysis, analyse
from coach.schema import Region

MAX_S = 25.0  # with its added silence, this still fits a model that hears 30 seconds
QUICK = STRENGTHS[1:2]
_LEAD_S = 0.5


@dataclass(frozen=True, eq=False)
class Version:
    """Made when it is needed, so that dozens of them are never held at once."""

    label: str
    make: Callable[[], Take]


@dataclass(frozen=True)
class Flip:
    issue: str
    strength: str
    truth: Region
    planted: Version
    control: Version


@dataclass
class Trials:
    take: Take
    original: Version
    flips: list[Flip] = field(default_factory=list)
    stays: list[tuple[Condition, Version]] = field(default_factory=list)
    no_place: list[str] = field(default_factory=list)  # issues that this take has no room for

    @property
    def versions(self) -> list[Version]:
        """One call each."""
        paired = [version for flip in self.flips for version in (flip.planted, flip.control)]
        return list(
            dict.fromkeys([self.original, *paired, *(version for _, version in self.stays)])
        )


def cut_excerpt(take: Take, analysis: Analysis) -> Excerpt:
    """At most `MAX_S`, from the first sung phrase."""
    if take.end_s - take.start_s <= MAX_S:
        return Excerpt(take, analysis)
    start_s = max(analysis.frames.time_s(analysis.phrases[0].first) - _LEAD_S, take.start_s)
    part = take.span(start_s, start_s + MAX_S)
    return Excerpt(part, analyse(part))


def make_trials(excerpt: Excerpt, strengths: Collection[str] = STRENGTHS, seed: int = 0) -> Trials:
    take = excerpt.take
    trials = Trials(take, Version("the take as it was", lambda: take))
    for plant in PLANTS:
        if (span := plant.place(excerpt.analysis, seed)) is None:
            trials.no_place.append(plant.issue)
            continue
        # A change of level alone has no processing to control for.
        control = trials.original
        if plant.resynthesises:
            label = "the same processing, with no fault"
            control = Version(label, partial(plant.version, excerpt, span, plant.control))
        trials.flips += [
            _flip(plant, excerpt, span, strength, amount, control)
            for strength, amount in zip(STRENGTHS, plant.amounts, strict=True)
            if strength in strengths
        ]
    trials.stays = [(each, Version(each.words, partial(each.version, take))) for each in CONDITIONS]
    return trials


def _flip(
    plant: Plant, excerpt: Excerpt, span: Span, strength: str, amount: float, control: Version
) -> Flip:
    planted = Version(plant.words.format(amount), partial(plant.version, excerpt, span, amount))
    return Flip(plant.issue, strength, plant.truth(excerpt, span, amount), planted, control)
