"""What the singer is aiming for: a style, a strictness, and whatever is on purpose."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from coach.coaches.claims import issue_named
from coach.errors import CoachError
from coach.issues.scales import SCALES, Scale
from coach.taxonomy import CATEGORY_OF

# All heuristic. How far each limit moves, in steps from minor to major; positive allows more.
STYLES: dict[str, dict[str, float]] = {
    "none": {},
    "pop": {
        "scooping": 1.0,
        "breathy_tone": 0.7,
        "fading_phrase_ends": 0.5,
        "hard_onsets": 0.5,
        "noisy_breaths": 0.5,
        "register_break": 0.7,
        "dull_tone": 0.3,
    },
    "classical": {
        "scooping": -0.25,
        "breathy_tone": -0.3,
        "choppy_line": -0.3,
        "dull_tone": -0.3,
        "uneven_vibrato": -0.2,
        "weak_consonants": 0.3,
    },
    "musical-theatre": {
        "weak_consonants": -0.4,
        "flat_dynamics": -0.3,
        "scooping": 0.4,
        "hard_onsets": 0.5,
        "uneven_vibrato": 0.5,
        "rushing": 0.5,
        "dragging": 0.5,
    },
}
STRICTNESS = {"gentle": 0.4, "normal": 0.0, "strict": -0.25}


@dataclass(frozen=True)
class Preferences:
    style: str = "none"
    strictness: str = "normal"
    on_purpose: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for name, given, known in (
            ("style", [self.style], STYLES),
            ("strictness", [self.strictness], STRICTNESS),
            ("issue", sorted(self.on_purpose), CATEGORY_OF),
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

    def scale(self, issue: str, name: str = "") -> Scale:
        scale = SCALES[name or issue]
        if issue == "wrong_notes":  # no preferences makes a wrong note right
            return scale
        steps = STYLES[self.style].get(issue, 0.0) + STRICTNESS[self.strictness]
        shift = steps * (scale.major - scale.minor)
        return replace(
            scale, minor=round(scale.minor + shift, 2), major=round(scale.major + shift, 2)
        )


DEFAULTS = Preferences()
