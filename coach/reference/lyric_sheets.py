"""The words of a lyric sheet, without its times, chords, labels or hyphens between syllables."""

import html
import re
import unicodedata
from itertools import groupby

from coach.reference.translations import MAX_VERSIONS, Timed, versions

ANOTHER_LANGUAGE = "[In another language]"
_MAX_LINE_CHARS = 20_000  # heuristic: a whole song pasted as one line
_FLASH_MS = 100  # heuristic: a briefer cue only redraws the one before
_STAMP = r"(\d{1,3}):(\d\d)(?:[.:,](\d{1,3}))?"
_LINE_TIMES = re.compile(rf"\s*((?:\[{_STAMP}\] ?){{1,20}})(?:(?:[MFD]|v\d):)?(.*)")
_OFFSET = re.compile(r"\[offset: ?([+-]?\d{1,7}) ?\]", re.I)  # in ms; positive is sooner
_SUBTITLES = re.compile(r"\d ?--> ?\d|^Dialogue:|^\{\d+\}\{\d+\}|<(?:tt|sami)\b", re.I | re.M)
# Chords and word times may stand inside a word, and so leave no space.
_MARKUP = re.compile(
    r"\[[^\]\n]{0,200}\]|<[^>\n]{0,80}>|\{[^}\n]{0,200}\}|\([\d,]{3,20}\)|[\u00ad\u200b♪♫♬]"
)
_CHORD = (
    r"[A-H][#b♯♭]?(?:maj|min|dim|aug|sus|add|no|[mM°øΔ+\-#b♯♭()]|/?\d){0,12}(?:/[A-H][#b♯♭]?)?\*?"
)
_REPEAT = r"\(?(?:[x\u00d7] ?\d|\d ?[x\u00d7])\)?"
_CHORD_SHEET_SIGN = re.compile(rf"\(?{_CHORD}\)?|N\.?C\.?|{_REPEAT}|[^\w]+")
_INLINE = re.compile(
    rf"\({_CHORD}\)|(?<!\S){_REPEAT}$|^\d\d?[.)](?!\d)|^(?:\(?\d+[:.]\d[\d:.,]*\)? ?){{1,2}}"
)
_EXTENDER = re.compile(r"[_\u203f\u035c]")  # a held syllable, or two words on one note
_SECTION = (
    r"(?:repeat )?(?:verse|(?:pre|post)?[- ]?chorus|bridge|refrain|intro|outro|interlude|solo|hook"
    r"|instrumental|coda|tag|ending|strophe|couplet|estribillo|coro)"
)
_LABEL = re.compile(
    rf"[(*_ ]{{0,4}}{_SECTION}\b ?\d{{0,2}} ?(?:{_REPEAT})?[)*_ ]{{0,4}}(?::[)*_]{{0,4}}|\.?$)",
    re.I,
)
_NOT_SUNG = re.compile(
    r"#|©|(?:title|artist|author|album|key|tuning|tempo|capo|words|music|lyrics|ccli)\b ?(?:by)?:"
    r"|capo \d|(?:words|music|lyrics|words and music) by |copyright\b|https?://|[a-g][#b]? ?\|[-\d]"
    r"|\((?:music|applause|laughter|instrumental)[^)]{0,30}\)$",
    re.I,
)
_HYPHENATED = re.compile(r"[\w'\u2019]+(?:(?: ?(?:--?|[\u2010\u2011\u2013·]) ?){1,4}[\w'\u2019]+)*")
_PIECE = re.compile(r"[\w'\u2019]+")
_VOWELS = re.compile(r"[aeiouyæøœаеиоуыэюяіαεηιουω]+")  # noqa: RUF001
_SILENT_E = re.compile(r"(?<=[^aeiouy])(?<![^aeiouy]l)e(?:[sd]|'s)?$")


def only_words(text: str) -> str:
    """With `ANOTHER_LANGUAGE` before each translation."""
    return f"\n\n{ANOTHER_LANGUAGE}\n".join(languages(text))


def languages(text: str) -> list[str]:
    """The words in each language that the sheet gives them in."""
    sheets = []
    for part in _plain(text).split(ANOTHER_LANGUAGE, MAX_VERSIONS - 1):
        timed = [[line for _, line in version] for version in _timed(part)]
        for lines in timed or [_untimed(part)]:
            sung = [line for each in lines if (line := _sung(each)) is not None]
            stanzas = ("\n".join(own) for filled, own in groupby(sung, bool) if filled)
            sheets.append("\n\n".join(map(_unhyphenated, stanzas)))
    return list(filter(None, sheets)) or [""]


def timed_lines(text: str, language: int = 0) -> Timed:
    """The sung lines of an LRC file or of subtitles, in the first language. Empty if untimed."""
    found = _timed(_plain(text))
    lines = found[min(language, len(found) - 1)] if found else []
    return [(at_s, _unhyphenated(sung)) for at_s, line in lines if (sung := _sung(line))]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def _untimed(text: str) -> list[str]:
    if _SUBTITLES.search(text):  # that could not be read as such
        return [line for line in text.split("\n") if "-->" not in line and not line.isdecimal()]
    return text.split("\n")


def _timed(text: str) -> list[Timed]:
    """For each language. Empty if the text has no times."""
    are_subtitles = bool(_SUBTITLES.search(text))
    lines = _subtitle_lines(text) if are_subtitles else _in_time(text)
    if not lines:
        return []
    worded = [
        (at_s, _MARKUP.sub("", line[:_MAX_LINE_CHARS]).strip())
        for at_s, line in lines
        if _sung(line)
    ]
    found = versions(worded, by_script_only=are_subtitles)
    return found if len(found) > 1 else [lines]


def _subtitle_lines(text: str) -> Timed:
    import pysubs2

    try:
        cues = sorted(pysubs2.SSAFile.from_string(text.strip()), key=lambda cue: cue.start)
    except Exception:  # pysubs2 has no one error for text that it cannot read
        return []
    lines: Timed = []
    before: list[str] = []
    for cue in (each for each in cues if not each.is_comment):
        # pysubs2 leaves WebVTT's notes, and the next cue's name, at the end of a cue.
        own = [line.strip() for line in cue.plaintext.split("\n\n")[0].split("\n") if line.strip()]
        # Rolling captions show the last line again above the next.
        rolls = len(own) > 1 or cue.duration < _FLASH_MS
        new = own[1:] if rolls and own[:1] == before[-1:] else own
        lines += [(cue.start / 1000, line) for line in new]
        before = own
    return lines or [(0.0, "")]


def _in_time(text: str) -> Timed:
    """An LRC file gives a line once, with each time that it is sung."""
    lines, offset = text.split("\n"), _OFFSET.search(text)
    sooner_s = int(offset[1]) / 1000 if offset else 0
    timed = [
        (60 * int(minutes) + float(f"{seconds}.{fraction or 0}"), found[5])
        for line in lines
        if (found := _LINE_TIMES.match(line))
        for minutes, seconds, fraction in re.findall(_STAMP, found[1])
    ]
    if 2 * len(timed) < sum(bool(_MARKUP.sub("", line).strip()) for line in lines):
        return []
    timed.sort(key=lambda each: each[0])
    return [(round(max(at_s - sooner_s, 0), 3), line) for at_s, line in timed]


def _sung(line: str) -> str | None:
    """None for a line that is not sung; empty for one that parts two stanzas."""
    line = line[:_MAX_LINE_CHARS]
    bare = " ".join(html.unescape(_MARKUP.sub("", line)).split())
    if label := _LABEL.match(bare):
        bare = bare[label.end() :].strip()
    if not line.strip():
        return ""
    if _NOT_SUNG.match(bare) or all(map(_CHORD_SHEET_SIGN.fullmatch, bare.split())):
        return None
    return " ".join(_EXTENDER.sub(" ", _INLINE.sub("", bare)).split())


def _syllables(piece: str) -> int:
    plain = "".join(c for c in unicodedata.normalize("NFD", piece.lower()) if c.isalpha())
    return len(_VOWELS.findall(_SILENT_E.sub("", plain)))


def _unhyphenated(stanza: str) -> str:
    """A hymn parts every long word: "Twin-kle". Prose leaves most of them whole: "dormez-vous"."""
    words = [_PIECE.findall(word) for word in _HYPHENATED.findall(stanza)]
    parted = sum(len(set(map(str.lower, w))) > 1 and max(map(_syllables, w)) <= 1 for w in words)
    whole = sum(_syllables(piece) > 1 for word in words for piece in word)
    if not parted or 2 * parted < whole:
        return stanza

    def joined(word: re.Match[str]) -> str:
        pieces = _PIECE.findall(word[0])
        is_la_la = len(pieces) > 2 and len(set(map(str.lower, pieces))) == 1
        is_dash = " " in word[0] and (parted + len(pieces) < 4 or pieces[-1].istitle())
        return word[0] if is_la_la or is_dash else "".join(pieces)

    return _HYPHENATED.sub(joined, stanza)
