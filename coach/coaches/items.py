"""Finds the items of a list in a reply in prose, however they are spread over its lines."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["problems", "strengths", "exercises"]

_NUMBERED = re.compile(
    r"[\s#>]{0,8}(?:(?:problem|issue) #?(\d{1,2})[.):]|\(?(\d{1,2})[.):])(?:\s+|$|(?=[a-z]))", re.I
)
_BULLET = re.compile(r"[*•-]\s+")
_CLOSING = r"(?:(?:main|key|overall|final) )?(?:strengths?|score|rating)\s?:"
_CLOSING_LABEL = re.compile(_CLOSING, re.I)
_SUMMARY = re.compile(r"overall\b|in (?:summary|conclusion)", re.I)
# Small models write a whole list on one line.
_RUN_ON = re.compile(rf"(?<=[.!?]) +(?=\d{{1,2}}[.)] +[A-Z]|(?i:{_CLOSING}))")
_ITS_PARTS = re.compile(
    r"(?:try|exercises?|correction|fix|tip|what|when|time\w*|severity|problem)\b", re.I
)
_HEADINGS: dict[Kind, re.Pattern[str]] = {
    "problems": re.compile(r"problem|issue|weakness", re.I),
    "strengths": re.compile(r"strength|positive|\bwell\b", re.I),
    "exercises": re.compile(r"exercise|suggestion|recommendation|correction|\btips", re.I),
}


@dataclass
class Block:
    """An item with its further lines, or else one line of running prose."""

    lines: list[str]
    number: int | None = None  # 0 for a bullet
    kind: Kind = "problems"  # of its list, by the heading


def blocks(text: str) -> list[Block]:
    lines = [
        each for each in _RUN_ON.sub("\n", text.replace("**", "")).splitlines() if each.strip()
    ]
    marks = [_NUMBERED.match(line) for line in lines]
    numbers = {n: int(mark[1] or mark[2]) for n, mark in enumerate(marks) if mark}
    numbers = numbers or {n: 0 for n, line in enumerate(lines) if _BULLET.match(line)}
    last = max(numbers, default=0)
    found: list[Block] = []
    item: Block | None = None
    kind: Kind = "problems"
    for n, (line, mark) in enumerate(zip(lines, marks, strict=True)):
        words = line[mark.end() if mark else 0 :].lstrip(" \t#>*•-").rstrip()
        below = line[0].isspace() or _BULLET.match(line)
        closes = _CLOSING_LABEL.match(words) or (n not in numbers and _SUMMARY.match(words))
        heads = n not in numbers and numbers.get(n + 1, 2) < 2 and not words.endswith(".")
        if heads and not (item and line[0].isspace()):
            item = None
            kind = next((k for k, named in _HEADINGS.items() if named.search(words)), "problems")
            found.append(Block([words]))
        elif n in numbers and not closes:
            found.append(item := Block([words], numbers[n], kind))
        elif item and not closes and (n < last or below or _belongs(words, item)):
            item.lines.append(words)
        else:
            item = None
            found.append(Block([words]))
    return found


def _belongs(words: str, item: Block) -> bool:
    """After the last item: it is labelled as a part of one, or the item is so far only a title."""
    is_title = len(item.lines) == 1 and not item.lines[0].endswith((".", "!", "?"))
    return is_title or bool(_ITS_PARTS.match(words))
