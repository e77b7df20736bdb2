"""What one claim asserts, read from its words alone, so that no system's labels help it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from coach.coaches import claims
from coach.issues import CATEGORY_OF
from coach.taxonomy import Category

MAX_CHARS = 1000  # heuristic: a claim is a sentence or two
_OPPOSED = (
    ("flat_notes", "sharp_notes"),
    ("breathy_tone", "pressed_tone"),
    ("rushing", "dragging"),
)
OPPOSITE = {one: other for pair in _OPPOSED for one, other in (pair, pair[::-1])}
# A tense body is no pressed tone, and a flat delivery is not under pitch.
_NEEDS = {
    "pressed_tone": r"press|squeez|constrict|forced|tone|voice|vocal|throat|sound|phonation",
    "flat_notes": r"pitch|note|tun|key|inton|cents|sing|sang|sung|goes|going|^\W*flat",
}
_PRAISE = re.compile(
    r"\b(?:good|great|excellent|accurate|precise|consistent|steady|stable|secure|solid|clear|crisp|"
    r"smooth|well|in tune|on pitch|spot on|relaxed|expressive|fine|strong|perfect)(?:ly)?\b"
)
_FAULT = re.compile(
    r"n't|\b(?:not|no|but|too|lack\w*|poor\w*|weak\w*|off|out of|needs?|could|should|more|less|"
    r"issues?|problems?|los[eist]+\w*|hardly|rarely|unable|fails?|difficult\w*|limited|shallow|"
    r"thin|"
    r"un(?:clear|even|st\w+|natural)|in(?:consistent|accura\w+|sufficient|stab\w+))\b"
)
_BODY = re.compile(r"\b(?:body|shoulders?|neck|jaw|tongue|larynx|posture)\b")
_NORMAL = re.compile(r"within (?:the )?normal|normal range")
_CLAUSE = re.compile(r"[.;,]| but | with | while | though ")


@dataclass(frozen=True)
class Reading:
    issues: frozenset[str]
    topics: tuple[Category, ...]  # that it finds fault with, first named first
    praised: frozenset[Category]
    denied: frozenset[str]
    body: frozenset[str] = frozenset()  # the parts that it names

    @property
    def finds_fault(self) -> bool:
        return bool(self.topics or not (self.praised or self.denied))


def _praises(clause: str) -> bool:
    return (
        bool(_PRAISE.search(clause)) and not _FAULT.search(clause) and not claims.issues_of(clause)
    )


@lru_cache(maxsize=20_000)
def read(text: str) -> Reading:
    said = text[:MAX_CHARS].lower()
    if _NORMAL.search(said):
        return Reading(
            frozenset(), (), frozenset(claims.categories_of(said) or Category), frozenset()
        )
    issues = [each for each in claims.issues_of(said) if re.search(_NEEDS.get(each, ""), said)]
    denied = frozenset(claims.denied_issues(said)) - set(issues)
    clauses = [clause for clause in _CLAUSE.split(said) if _praises(clause)]
    praised = {topic for clause in clauses for topic in claims.categories_of(clause)}
    faulted = [CATEGORY_OF[issue] for issue in issues]
    only_kind = not issues and (denied or (clauses and not _FAULT.search(said)))
    named = [] if only_kind else [t for t in claims.categories_of(said) if t not in praised]
    return Reading(
        frozenset(issues),
        tuple(dict.fromkeys(named + faulted)),
        frozenset(praised) - set(faulted),
        denied,
        frozenset(_BODY.findall(said)),
    )
