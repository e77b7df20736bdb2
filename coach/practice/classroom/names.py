"""Students' names from the names of their files, and files' names from students'."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

MAX_NAME_CHARS = 60
_MAX_STEM_BYTES = 120  # under every file system's limit, with room for a number and an ending
_FEWEST_SHARING = 3  # heuristic: a word in so many files, and in all of them, is no one's name
# What phones, chat apps and course sites put in a file's name: dates, times, counters and ids.
_NOISE = re.compile(
    r"(?<!\d)\d{1,4}([-._])\d{1,2}\1\d{2,4}(?!\d)|(?:\bWA)?\d{4,}|\(\d+\)"
    r"|(?<![^\W_])(?:take|version|v|week|(?:new[ _])?recording|voice[ _]?memo)[ _-]?\d*(?![^\W_])",
    re.IGNORECASE,
)
_FILLER = frozenset(
    {"assignsubmission", "at", "aud", "audio", "copy", "file", "final", "homework", "img", "ptt"}
    | {"rec", "vid", "video", "voice", "whatsapp"}
)
# What people call a recording, or a folder that is nobody's own. Heuristic.
_NO_NAMES = re.compile(
    r"my|new|song|solo|memo|aufnahme|takes|submissions?|late|class|group|choir|(?:soprano|alto|tenor"
    r"|baritone)s?|basses|boys|girls|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
)
_ACCENTS = re.compile("[\u0300-\u036f'\u2019\u02bc]")  # and apostrophes
_SEPARATORS = re.compile(r"[\s_.,]+|(?<!\w)-|-(?!\w)")
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # Windows opens no such file


def guessed_names(paths: Sequence[str], title: str = "", known: Iterable[str] = ()) -> list[str]:
    """`paths` may hold folders, parted by "/". A name among the `known` is spelt as it is there."""
    own = [_own_words(PurePosixPath(path), title) for path in paths]
    shared = set.intersection(*map(_keys, own)) if len(own) >= _FEWEST_SHARING else set[str]()
    trimmed = [[word for word in words if word.casefold() not in shared] for words in own]
    longest_first, names = sorted(known, key=len, reverse=True), []
    left = trimmed if all(map(_has_letters, trimmed)) else own
    for path, whole, words in zip(paths, own, left, strict=True):
        # Only a full name may stand among other words: "Anna Lee" is not last week's "Anna".
        fits = (
            name
            for name in longest_first
            for keys in [_keys(_words(name))]
            if keys and (keys == _keys(words) or (len(keys) > 1 and keys <= _keys(whole)))
        )
        shown = " ".join(word.capitalize() if word.islower() else word for word in words)
        names.append(next(fits, shown or PurePosixPath(path).stem.strip() or "Student"))
    return [name[:MAX_NAME_CHARS].strip() for name in names]


@lru_cache(4096)  # each take is compared with each student
def name_keys(name: str) -> tuple[str, ...]:
    """Its words, without the capitals, accents and marks that a platform or a student drops."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    return tuple("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split())


def same_name(one: str, other: str) -> bool:
    """In any order, or run together as Canvas has them."""
    own, theirs = name_keys(one), name_keys(other)
    turned = (
        "".join(keys[at:] + keys[:at]) == "".join(rest)
        for keys, rest in ((own, theirs), (theirs, own))
        for at in range(len(keys))
    )
    return bool(own) and (sorted(own) == sorted(theirs) or any(turned))


def is_part_of_another(name: str, names: Iterable[str]) -> bool:
    """One word that a longer name has too: Lina may be Lina Park, and need not be Li Na."""
    own = name_keys(name)
    return len(own) == 1 and any(own[0] in keys and keys != own for keys in map(name_keys, names))


def may_be_a_name(text: str, title: str = "") -> bool:
    words = _own_words(PurePosixPath(f"{text}.x"), title)
    return _has_letters(word for word in words if not _NO_NAMES.fullmatch(word.casefold()))


def is_full_name(text: str) -> bool:
    """Two words or more, with nothing that a name would not have."""
    words = text.replace(",", " ").split()
    is_clean = not (_NOISE.search(text) or any(map(str.isdigit, text)))
    # Song is a surname too, but nobody's whole name is "My Song".
    n_names = sum(map(may_be_a_name, words))
    is_group = any(word.casefold() in ("class", "group", "choir") for word in words)
    is_capitalised = not any(each[0].islower() for each in (*words[:1], *words[-1:]))
    return len(words) > 1 and n_names > 0 and is_clean and is_capitalised and not is_group


def unnumbered(name: str) -> str:
    return re.sub(r" \(\d+\)$", "", name)


def namesakes(names: Sequence[str]) -> list[str]:
    """Those that have a number only because another has their name."""
    keys, bare = _keys(names), {name: unnumbered(name) for name in names}
    return sorted(name for name, own in bare.items() if own != name and own.casefold() in keys)


def file_stems(names: Sequence[str]) -> list[str]:
    """Safe on every file system, and distinct even on one that ignores capitals."""

    def safe(name: str) -> str:
        kept = (c if unicodedata.category(c)[0] in "LMN" or c == "_" else " " for c in name)
        stem = "-".join(unicodedata.normalize("NFC", "".join(kept)).split())
        stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore") or "student"
        return f"{stem}-take" if _DEVICES.fullmatch(stem) else stem

    return told_apart([safe(name) for name in names], numbered="{}-{}")


def _own_words(path: PurePosixPath, title: str) -> list[str]:
    """The file's, or its folder's if the file's say nothing."""
    for text in (path.stem, *reversed(path.parts[:-1])):
        words = _without(_words(_NOISE.sub(" ", text)), _words(_NOISE.sub(" ", title)))
        words = [word for word in words if word.casefold() not in _FILLER]
        if _has_letters(words):
            return words
    return []


def _without(words: list[str], title: list[str]) -> list[str]:
    """Only the whole title goes, and once: a Grace may sing Amazing Grace."""
    own, unwanted = ([word.casefold() for word in each] for each in (words, title))
    for at in range(len(words)):
        if own[at : at + len(title)] == unwanted:
            return words[:at] + words[at + len(title) :]
    return words


def _words(text: str) -> list[str]:
    """A hyphen parts words, except between capitalised names such as Anne-Marie."""
    pieces = filter(None, _SEPARATORS.split(unicodedata.normalize("NFC", text)))
    return [word for each in pieces for word in ([each] if each.istitle() else each.split("-"))]


def _keys(words: Iterable[str]) -> set[str]:
    return {word.casefold() for word in words}


def _has_letters(words: Iterable[str]) -> bool:
    return any(char.isalpha() for word in words for char in word)


def told_apart(
    names: Sequence[str], taken: Iterable[str] = (), numbered: str = "{} ({})"
) -> list[str]:
    """From each other and from those `taken`, whatever their capitals."""
    given, used, found = _keys(names), _keys(taken), []
    for name in names:
        own, count = name, 1
        while own.casefold() in used or (count > 1 and own.casefold() in given):
            own = numbered.format(name, count := count + 1)
        used.add(own.casefold())
        found.append(own)
    return found
