"""A reply in prose as sections of nested items, by its headings, bold text, lists and tables.

Models do not keep to Markdown's rules of nesting, so a line stands beside the last one that is
marked as it is, and otherwise under the line before.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from coach.coaches import claims

Kind = Literal["top3", "problems", "strengths", "exercises", "score", "summary"]

_MAX_TITLE_WORDS = 6  # heuristic
_MAX_DEPTH = 8  # heuristic: deeper than any review
_MARKS = re.compile(r"(?P<indent>\s*)[> ]*(?P<hashes>#*)\s*(?P<bullet>[*•+-]\s+)?")
_EMPHASIS = re.compile(r"[*`]|(?<!\w)_{1,3}|_{1,3}(?!\w)")
_ALL_BOLD = re.compile(r"(\*\*|__)[^*]+\1:?")
_NUMBERED = re.compile(
    r"(?:(problem|issue|diagnosis|point) #?|\(?d?)(\d{1,2})"
    r"(?(1)[.):]?|[.):])(?:\s+[-\u2013\u2014]?\s*|$|(?=[a-z]))",
    re.I,
)
_CLOSING = r"(?:(?:main|key|overall|final) )?(?:strengths?|score|rating)\s?:"
_CLOSES = re.compile(
    rf"{_CLOSING}|top[ _]?(?:3|three)[\w ]{{0,25}}:|overall\b|in (?:summary|conclusion)", re.I
)
# Small models write a whole list on one line.
_RUN_ON = re.compile(
    rf"(?<=[.!?])(?<![ *#]\d\.)(?<!^\d\.) +(?=\**(?:\d{{1,2}}[.)] +\**[A-Z]|(?i:{_CLOSING})))", re.M
)
_ITS_PARTS = re.compile(
    r"(?:try|exercises?|correction|fix|tip|what|when|time\w*|severity|problem|issue|category"
    r"|(?:how )?to (?:fix|improve))\b",
    re.I,
)
_HEADINGS: dict[Kind, re.Pattern[str]] = {
    "top3": re.compile(r"^top[ _]?(?:3|three)(?: categories| areas| priorities)?(?::|$)", re.I),
    "exercises": re.compile(
        r"exercise|suggestion|recommendation|correction|prescription|\btips|next steps"
        r"|practice plan|how to",
        re.I,
    ),
    "problems": re.compile(r"problem|issue|weakness|diagnos|improve|work on|needs? work", re.I),
    "strengths": re.compile(r"strength|positive|\bwell\b|what works|highlights", re.I),
    "score": re.compile(r"\b(?:score|rating)\b", re.I),
    "summary": re.compile(r"overall|summary|conclusion|final thoughts", re.I),
}


@dataclass
class Item:
    words: str
    style: str = ""  # how it is marked; running text has none
    number: int | None = None
    is_title: bool = False
    under: list["Item"] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [self.words, *(line for each in self.under for line in each.lines())]


@dataclass
class Section:
    kind: Kind | None = None  # None where no heading says
    style: str = ""  # of its heading
    heading: str = ""
    items: list[Item] = field(default_factory=list)


def sections(text: str) -> list[Section]:
    lines = list(_lines(text))
    kinds = [_kind(line) for line in lines]
    n_named, last = Counter(kinds), {line.style: n for n, line in enumerate(lines)}
    found, path = [Section()], list[Item]()
    for n, (line, kind) in enumerate(zip(lines, kinds, strict=True)):
        # What every item has, such as "Exercise:", is a part of the item and no section.
        beside = any(line.style == each.style for each in path[:1])
        beside |= line.style == found[-1].style and (kind == "problems" or "#" in line.style)
        if kind and path and not beside and n_named[kind] > 1 and kind != "summary":
            line.style = "part" if line.is_title else line.style
        elif kind:
            path = []
            if line.is_title:
                found.append(Section(kind, line.style, line.words))
            else:
                found += [Section(kind, items=[Item(line.words)]), Section()]
            continue
        elif line.is_title and line.style == found[-1].style:
            found.append(Section())
            path = []
        goes_on = any(last.get(each.style, 0) > n for each in path)
        path = path[: min(_depth(line, path, goes_on=goes_on), _MAX_DEPTH)]
        (path[-1].under if path else found[-1].items).append(line)
        path += [line] * bool(line.style)
    return found


def _depth(line: Item, path: list[Item], *, goes_on: bool) -> int:
    """How many of the open items it stands under."""
    opens = bool(path) and path[-1].is_title and not path[-1].under
    if not line.style:
        if opens or goes_on or _ITS_PARTS.match(line.words):
            return len(path)
        return max((n for n, each in enumerate(path, 1) if each.is_title), default=0)
    if line.style.startswith("#"):
        return sum(each.style.startswith("#") and each.style < line.style for each in path)
    if opens and not line.is_title and path[-1].style != line.style:
        return len(path)
    alike = [n for n, each in enumerate(path) if each.style == line.style]
    counted_on = [n for n in alike if (path[n].number or 0) < (line.number or 1)]
    return (counted_on or alike or [len(path)])[-1]


def _kind(line: Item) -> Kind | None:
    """Of the section that it opens, or that it is all of."""
    if line.is_title:
        is_lead_in = len(line.words.split()) > _MAX_TITLE_WORDS
        if line.style[:1] == " " or (claims.category_of(line.words) and not is_lead_in):
            return None
        label = line.words
    elif (closing := _CLOSES.match(line.words)) and line.style[:1] != " ":
        label = re.sub(r"^(top.?(?:3|three)).*", r"\1", closing[0], flags=re.I)
    else:
        return None
    kind = next((kind for kind, named in _HEADINGS.items() if named.search(label)), None)
    return None if kind == "summary" and line.number and not line.is_title else kind


def _lines(text: str) -> Iterator[Item]:
    heads: list[str] = []
    for line in _RUN_ON.sub("\n", text).splitlines():
        if not line.lstrip().startswith("|"):
            heads = []
            if re.search(r"[^\W_]", line):
                yield _line(line)
        elif re.search(r"\w", line):
            cells = [_EMPHASIS.sub("", cell).strip() for cell in line.strip(" |").split("|")]
            parts = [Item(f"{head}: {cell}") for head, cell in zip(heads, cells, strict=False)]
            if heads:
                yield Item("", "row", under=[each for each in parts if each.words[0].isalpha()])
            heads = heads or cells


def _line(line: str) -> Item:
    marks = _MARKS.match(line)
    assert marks  # every part of it may be empty
    marked = line[marks.end() :].strip()
    words, number = _EMPHASIS.sub("", marked).strip(), None
    style = "-" if marks["bullet"] else ""
    if counted := _NUMBERED.match(words):
        words, number = words[counted.end() :], int(counted[2])
        style = f"{counted[1] or ''}1{'*' * marked.startswith('*')}"
    is_short = len(words.split()) <= _MAX_TITLE_WORDS
    is_bare = is_short and not re.search(r"[.!?]$|: *\S", words)
    has_score = words[:1].isdigit() or (_CLOSES.match(words) and re.search(r": *\S", words))
    is_set_off = marks["hashes"] or _ALL_BOLD.fullmatch(marked) or words.endswith(":")
    is_title = bool((is_set_off or (is_bare and style != "-")) and not has_score)
    if marks["hashes"]:
        style = marks["hashes"]
    elif not style and is_title:
        style = "title"
    elif not style and claims.category_of(label_of(words)):
        style = "topic"
    if len(marks["indent"].expandtabs()) > 1:
        style = f" {len(marks['indent'])}{style}"
    return Item(words, style, number, is_title)


def label_of(words: str) -> str:
    """The few words before a colon, a bracket or a dash, as in "Major: Pitch - ..."."""
    label = re.match(
        r"(?:\W*(?:major|minor)\W+)?((?:[\w/&]+ ){0,2}[\w/]+)(?:\s?[:(\u2013\u2014]| -)",
        words,
        re.I,
    )
    return label[1] if label else ""
