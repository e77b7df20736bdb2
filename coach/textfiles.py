"""Text files as people really save them, and cells that a spreadsheet will not run."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def decode_text(data: bytes) -> str:
    """In the encoding that chardet finds, with no mark, and every line ending a newline."""
    import chardet  # slow to load, and a plain review reads no text

    # DOS, Mac and mainframe code pages would win on short texts that were never in them.
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1
    )
    text = data.decode(found["encoding"] or "utf-8", "replace")  # None: it is not text
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def to_csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8", "replace")


def _cell(value: object) -> object:
    risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value
