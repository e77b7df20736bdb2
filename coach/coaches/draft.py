"""A model's reply as claims, before they are placed on the take's clock."""

import math
import re
from dataclasses import dataclass, field

from coach.coaches import claims
from coach.issues import CATEGORY_OF, issue_named
from coach.notation import parse_clock
from coach.schema import Severity
from coach.taxonomy import Category

UNMATCHED = "A correction that matched no free diagnosis was left out."

_TIME = r"\d{1,2}:\d\d(?:\.\d+)?"
_SECONDS = r"\d{1,4}(?:\.\d+)?"
_TO = r"\s*(?:-|\u2013|\u2014|to|and)\s*"
_UNIT = r"\s?(?:s|secs?|seconds?)\b"
_RANGES = re.compile(rf"({_TIME}){_TO}({_TIME})|\b({_SECONDS})(?:{_UNIT})?{_TO}({_SECONDS}){_UNIT}")
_SEVERITIES: dict[Severity, str] = {
    "major": "major|severe|high|critical|serious",
    "minor": "minor|moderate|medium|mild|low",
    "polish": "polish",
}


@dataclass
class Claim:
    text: str
    category: Category | None
    issue: str | None
    severity: Severity | None = None
    spans_s: list[tuple[float, float]] = field(default_factory=list)  # NaN where unreadable
    correction: str | None = None

    @classmethod
    def read(cls, text: str, label: str = "", issue_label: str = "") -> "Claim":
        """The model's own labels come first; its words fill only what it left out."""
        category = claims.category_of(label)
        issue = (
            issue_named(issue_label)
            or claims.issue_of(issue_label)
            or claims.issue_of(text, category)
        )
        return cls(
            text, category or (CATEGORY_OF[issue] if issue else claims.category_of(text)), issue
        )


@dataclass
class Draft:
    claims: list[Claim] = field(default_factory=list)
    strengths: list[tuple[Category | None, str]] = field(default_factory=list)
    top3: list[Category] = field(default_factory=list)
    score: float | None = None
    warnings: list[str] = field(default_factory=list)
    is_doubtful: bool = False  # prose in which problems could not be told from praise


def read_severity(label: str) -> Severity | None:
    word = label.strip().lower()
    return next((kind for kind, words in _SEVERITIES.items() if re.fullmatch(words, word)), None)


def read_time(value: object) -> float:
    try:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return float(value)
        return parse_clock(re.sub(rf"{_UNIT}$", "", str(value).strip()))
    except (ValueError, OverflowError):
        return math.nan


def read_spans(text: str) -> list[tuple[float, float]]:
    """Ranges only: a single moment is not stretched into a region."""
    return [(read_time(a or c), read_time(b or d)) for a, b, c, d in _RANGES.findall(text)]


def read_score(value: object) -> float | None:
    """Out of 5. A score on another scale is left out, not rescaled."""
    match = re.fullmatch(r"\s*(\d(?:\.\d+)?)\s*(?:(?:/|out of)\s*5(?:\.0)?)?\s*", str(value))
    return float(match[1]) if match and float(match[1]) <= 5 else None


def encodable(text: str) -> str:
    """JSON escapes can spell half of a surrogate pair, which no file can hold."""
    return text.encode("utf-8", "replace").decode()
