"""What the singer is aiming for: a style, a strictness, and whatever is on purpose."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from coach.errors import CoachError
from coach.issues import ISSUES, issue_named
from coach.issues.definition import Scale
from coach.schema import Review

STYLES = ("none", "pop", "classical", "musical-theatre")
STRICTNESS = {"gentle": 0.4, "normal": 0.0, "strict": -0.25}  # heuristic; as `Issue.styles`


@dataclass(frozen=True)
class Preferences:
    style: str = "none"
    strictness: str = "normal"
    on_purpose: frozenset[str] = frozenset()
    range_midi: tuple[int, int] | None = None  # what is comfortable; it moves only the drills

    def __post_init__(self) -> None:
        for name, given, known in (
            ("style", [self.style], STYLES),
            ("strictness", [self.strictness], STRICTNESS),
            ("issue", sorted(self.on_purpose), ISSUES),
        ):
            if unknown := [each for each in given if each not in known]:
                raise CoachError(
                    f"There is no {name} {unknown[0]!r}. Choose from {', '.join(known)}."
                )

    @classmethod
    def named(cls, style: str, strictness: str, on_purpose: Iterable[str]) -> "Preferences":
        """However the names are spaced, cased or spelt."""
        style = "-".join(style.lower().replace("_", " ").split()).replace("theater", "theatre")
        names = on_purpose.split(",") if isinstance(on_purpose, str) else on_purpose
        issues = frozenset(issue_named(name) or name for name in names)
        return cls(style, strictness.lower(), issues)

    @classmethod
    def of(cls, review: Review) -> "Preferences":
        return cls(review.style, review.strictness, frozenset(review.on_purpose))

    def excuses(self, issue: str) -> bool:
        return not self.on_purpose.isdisjoint({issue, ISSUES[issue].narrows})

    def moved(self, issue: str, scale: Scale) -> Scale:
        steps = ISSUES[issue].styles.get(self.style, 0.0) + STRICTNESS[self.strictness]
        step = scale.major - scale.minor
        if steps < 0:  # never so strict that the ideal itself is a fault
            step = min(step, scale.minor - scale.ideal, key=abs)
        shift = 0 if scale.fixed else steps * step
        minor, major = (round(limit + shift, 2) for limit in (scale.minor, scale.major))
        return replace(scale, minor=minor, major=major)


DEFAULTS = Preferences()
