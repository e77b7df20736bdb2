"""The benchmark's classes and verdicts."""

import re
from enum import StrEnum

from coach.taxonomy import Category

CLASSES = ("PITCH", "RHYTHM", "DICTION", "BREATH", "VOCALIZATION", "TECHNIQUE", "EXPRESSION")
PARENT_OF = {
    **dict.fromkeys(("PITCH", "RHYTHM"), "MUSICAL_ACCURACY"),
    **dict.fromkeys(("BREATH", "VOCALIZATION", "TECHNIQUE"), "TECHNICAL_PRODUCTION"),
    **dict.fromkeys(("DICTION", "EXPRESSION"), "DELIVERY"),
}
# The scorer's own table. The reply parsers have a different one.
_ALIASES = {
    "PITCH_ACCURACY": "PITCH",
    "INTONATION": "PITCH",
    "TIMING": "RHYTHM",
    "ARTICULATION": "DICTION",
    "PRONUNCIATION": "DICTION",
    "RESPIRATION": "BREATH",
    "PHONATION": "VOCALIZATION",
    "TONE": "VOCALIZATION",
    "VOCAL_TECHNIQUE": "TECHNIQUE",
    "MUSICAL_EXPRESSION": "EXPRESSION",
}


class Match(StrEnum):
    STRICT_HIT = "STRICT_HIT"
    COARSE_HIT = "COARSE_HIT"
    MISS = "MISS"
    CONTRADICT = "CONTRADICT"


class Grade(StrEnum):
    VALID = "VALID"
    WEAK = "WEAK"
    INVALID = "INVALID"
    VOCALLY_INAPPROPRIATE = "VOCALLY_INAPPROPRIATE"


HITS = (Match.STRICT_HIT, Match.COARSE_HIT)


def clean_labels(value: object) -> list[str]:
    """Known classes, once each and in order, from one label or a list of them."""
    names = [
        re.sub(r"[ -]", "_", each.strip().upper())
        for each in (value if isinstance(value, list | tuple) else [value])
        if isinstance(each, str)
    ]
    return [name for name in dict.fromkeys(_ALIASES.get(n, n) for n in names) if name in CLASSES]


def unknown_labels(value: object) -> list[str]:
    """What `clean_labels` drops for not being a class, as it was written."""
    given = value if isinstance(value, list | tuple) else [value]
    return [str(each) for each in given if each not in (None, "") and not clean_labels([each])]


def categories(value: object) -> list[Category]:
    """The same, under the names that the app shows."""
    return [Category(name.replace("VOCALIZATION", "PHONATION")) for name in clean_labels(value)]
