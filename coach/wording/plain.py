"""A finding for a beginner: what, how much and where, with no measurement in it."""

import re
from collections.abc import Sequence

from coach.issues.finding import Finding
from coach.notation import number
from coach.reference.performance import Performance
from coach.schema import Phrase
from coach.wording.cards import SLIGHT, fields_of, fill, framed, said_of
from coach.wording.lines import places
from coach.wording.patterns import gathering

# Heuristic: under each size (see `Scale`), the words before "too low", and those after "sinks".
_DEGREES = (
    (1.0, "slightly", "slightly"),
    (SLIGHT, "a little", "a little"),
    (2.5, "clearly", "noticeably"),
    (float("inf"), "far", "a lot"),
)
# The sizes that a card may speak of: one that is marked small never says "far".
_SIZES = {"major": (SLIGHT, float("inf")), "minor": (1.0, 2.0), "polish": (0.0, 1.0)}
_MOST, _MANY = 0.6, 0.3  # heuristic: of the places measured
FEW = 4  # heuristic
_OPENING = re.compile(r"^\{(On|In|Around)\}")


def how_many(count: int, total: int, *, in_part: bool = False) -> str:
    """Of two or more. A card and the verdict use the same word."""
    if count == total:
        return ("Both" if count == 2 else "All") + (
            " checked" if in_part else " your" * (count > 2)
        )
    if count <= FEW:
        return number(count).capitalize()
    if count >= (1 - _MOST) * total:
        return "Most" if count >= _MOST * total else "About half the"
    return "Many" if count > _MANY * total else "Some"


def plain_sentence(finding: Finding, heard: Performance, lines: Sequence[Phrase]) -> str:
    count, (least, most) = finding.share[0], _SIZES[finding.severity]
    size = min(max(finding.scale.size(finding.events[0].value), least), most)
    much, by = next(pair for limit, *pair in _DEGREES if size < limit)
    fields = fields_of(finding, heard) | places(heard, lines, finding.regions[0])
    fields |= {"some": how_many(*finding.share, in_part=finding.in_part), "much": much, "by": by}
    fields["is_much"] = "may be" if finding.events[0].doubtful else f"is {much}"
    several = finding.detector.several * (count > 1 and finding.is_fault)
    said = said_of(finding).plain
    if several:
        said = _OPENING.sub(lambda place: f"For example, {place[0].lower()}", said)
    gathers = f"{gathering(finding.pattern)}." if finding.pattern else ""
    return framed(finding, fill(f"{several} {gathers} {said}", fields))
