"""Timed lyrics that give each line in two or three languages, parted into one text for each."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import pairwise

Timed = list[tuple[float, str]]  # when each line starts, in seconds

ENGLISH = frozenset(re.findall(r"\w+", "the and you that how what with was my your it of are"))
MAX_VERSIONS = 3  # the words, how they are said, and what they mean
_SAME_TIME_S = 0.05  # heuristic: a translation may be stamped a hundredth apart
_MOST = 0.6  # heuristic: of the lines
_MIN_LINES = 2  # heuristic: in two scripts
_MIN_LINES_IN_ONE_SCRIPT = 3  # heuristic
_SHARED_WORDS = 0.25  # heuristic: two halves of one song share more, and two languages less
_LIKE_LENGTH = 0.35  # heuristic: a shorter part is a foreign word, not a translation
_KANA = re.compile("[\u3040-\u30ff]")  # Japanese has these, and Chinese none
_SEPARATOR = re.compile(
    r" [/|]{1,2} |\s*[|\uff5c\uff0f\u2009\t]\s*|\\[nN]| [(\uff08](?=.*[)\uff09]$)"
)
_BRACKETS = " /|-\u2013\u2014()\uff08\uff09【】「」『』〖〗\u3000"
_CREDIT = re.compile(r"[^:\uff1a]{1,16}[:\uff1a]")
_ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "IDEOGRAPHIC": "CJK", "FULLWIDTH": "LATIN"}


def versions(lines: Timed, *, by_script_only: bool = False) -> list[Timed]:
    """In the file's order, which does not say which is sung. Just `lines`, if in one language.

    The rows of a subtitle are seldom two languages, so there only another script counts.
    """
    groups = _groups([line for line in lines if line[1]])
    worded = [group for group in groups if not _CREDIT.match(group[0][1])]
    if halved := _halved(worded):
        groups = worded = halved
    doubled = [group for group in worded if 1 < len(group) <= MAX_VERSIONS]
    if len(doubled) < max(_MIN_LINES, (1 - _MOST) * len(worded)):
        return [lines]
    count = Counter(map(len, doubled)).most_common(1)[0][0]
    rows = [group for group in doubled if len(group) == count]
    if sum(len({_script(text) for _, text in row}) == count for row in rows) >= _MOST * len(rows):
        return _by_script(groups, worded, count)
    columns = [" ".join(text for _, text in column) for column in zip(*rows, strict=True)]
    if _script(columns[0]) == _script(columns[1]) != "CJK" and (
        by_script_only or len(rows) < _MIN_LINES_IN_ONE_SCRIPT
    ):
        return [lines]
    if not _differ(columns[0], columns[1]):
        return [lines]
    # A line that stands alone was not translated, and so may be sung with any of them.
    return [
        [line for group in groups for line in (group[at : at + 1] if len(group) > 1 else group)]
        for at in range(count)
    ]


def _groups(lines: Timed) -> list[Timed]:
    groups: list[Timed] = []
    for line in lines:
        if groups and line[0] - groups[-1][0][0] < _SAME_TIME_S:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _by_script(groups: list[Timed], worded: list[Timed], count: int) -> list[Timed]:
    scripts = Counter(_script(text) for group in worded for _, text in group)
    usual = dict(scripts.most_common(count))
    return [
        [line for group in groups for line in group if _script(line[1]) == script]
        for script in scripts
        if script in usual
    ]


def _halved(groups: list[Timed]) -> list[Timed] | None:
    """If most lines have their translation after them, on the same line."""
    for halves in (_at_a_separator, _at_another_script):
        cut = [halves(group[0][1]) if len(group) == 1 else [] for group in groups]
        pairs = [pair for pair in cut if len(pair) == 2 and all(pair)]
        # A song that mixes two languages has them in either order, and in some lines only.
        orders = Counter(tuple(map(_script, pair)) for pair in pairs)
        if max(orders.values(), default=0) < max(_MIN_LINES, _MOST * len(groups)):
            continue
        if _differ(*(" ".join(column) for column in zip(*pairs, strict=True))):
            return [
                [(group[0][0], text) for text in pair] if len(pair) == 2 and all(pair) else group
                for group, pair in zip(groups, cut, strict=True)
            ]
    return None


def _at_a_separator(text: str) -> list[str]:
    return [half.strip(_BRACKETS) for half in _SEPARATOR.split(text)]


def _at_another_script(text: str) -> list[str]:
    letters = [(at, _script(char)) for at, char in enumerate(text) if char.isalpha()]
    cuts = [at for (_, before), (at, own) in pairwise(letters) if own != before]
    if len(cuts) != 1:
        return []
    halves = [text[: cuts[0]].strip(_BRACKETS), text[cuts[0] :].strip(_BRACKETS)]
    sizes = [len(half.encode()) for half in halves]
    return halves if min(sizes) > _LIKE_LENGTH * max(sizes) else []


@lru_cache(maxsize=4096)
def _script_of(letter: str) -> str:
    name = re.split("[ -]", unicodedata.name(letter, ""))[0]
    return _ONE_SCRIPT.get(name, name)


def _script(text: str) -> str:
    """Of most of it. One sign of Chinese or Korean says as much as several letters."""
    sizes: Counter[str] = Counter()
    for letter in filter(str.isalpha, text):
        sizes[_script_of(letter)] += len(letter.encode())
    return max(sizes, key=sizes.__getitem__, default="")


def _differ(one: str, other: str) -> bool:
    """Whether two texts are in different languages."""
    if _script(one) != _script(other):
        return True
    if _script(one) == "CJK":
        return bool(_KANA.search(one)) != bool(_KANA.search(other))
    first, second = (re.findall(r"\w+", text.casefold()) for text in (one, other))
    if not ENGLISH.isdisjoint(first) and not ENGLISH.isdisjoint(second):
        share = [sum(word in ENGLISH for word in words) / len(words) for words in (first, second)]
        if min(share) > _SHARED_WORDS * max(share):
            return False
    known = set(first)
    return sum(word in known for word in second) < _SHARED_WORDS * len(second)
