"""Text files as people really save them, and cells that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NO_IDEA = 0.01  # heuristic: chardet's confidence in a guess that is only the least bad
_KANA = re.compile(rb"(?:\x82[\x9f-\xf1]|\x83[\x40-\x96]){2}")  # in Shift JIS


def encoding_of(data: bytes) -> str:
    import chardet  # slow to load, and a plain review reads no text

    # DOS, Mac and mainframe code pages would win on short texts that were never in them.
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1
    )
    if found["confidence"] < _NO_IDEA and _KANA.search(data) and found["encoding"]:
        return "cp932"  # chardet rules out Japanese that has few kanji, as children's songs have
    return found["encoding"] or "utf-8"  # None: it is not text


def decode_text(data: bytes) -> str:
    """In the encoding that chardet finds, with no mark, and every line ending a newline."""
    text = data.decode(encoding_of(data), "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8", "replace")


def _cell(value: object) -> object:
    risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value
