"""Reads and writes JSON Lines."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from coach.errors import CoachError
from coach.textfiles import decode_text

Row = dict[str, Any]

MAX_TABLE_MB = 200  # heuristic: a table is read into memory whole


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TABLE_MB * 2**20:
            raise CoachError(f"{path} is larger than the limit of {MAX_TABLE_MB} MB.")
        return decode_text(path.read_bytes())
    except OSError as error:
        raise CoachError(f"{path} could not be read: {error.strerror}.") from None


def parse_object(text: str) -> Row | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def numbered_rows(path: Path) -> list[tuple[int, Row | None]]:
    """Each line that is not blank, with its number. None where it holds no JSON object."""
    # Not `splitlines`: that also splits at characters that JSON allows inside a string.
    lines = enumerate(read_text(path).split("\n"), 1)
    return [(number, parse_object(line)) for number, line in lines if line.strip()]


def read_rows(path: Path) -> list[Row]:
    rows = []
    for number, row in numbered_rows(path):
        if row is None:
            raise CoachError(f"{path}, line {number}, is not a JSON object.")
        rows.append(row)
    return rows


def to_lines(rows: Iterable[Row]) -> bytes:
    return "".join(json.dumps(row, allow_nan=False) + "\n" for row in rows).encode()
