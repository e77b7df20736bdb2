"""Columns of numbers and their titles, from text as programs and spreadsheets save it."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from coach.arrays import Floats
from coach.errors import CoachError
from coach.notation import parse_clock

MAX_ROWS = 750_000  # an hour in steps of 5 ms
_MAX_COLUMNS = 12  # heuristic: any more are not looked at
_MAX_LINE_CHARS = 1000  # heuristic: holds that many
_MAX_HEAD_ROWS = 20  # heuristic: titles and notes above the numbers
_SAMPLE_ROWS = 200  # heuristic: enough to tell the delimiter
_BLANKS = ("", "na", "n/a", "null", "none", "-", "--", "--undefined--", "#n/a", "rest", "r")
_WORDS = dict.fromkeys(_BLANKS, math.nan) | {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_STEPS = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True))
_NOTE = re.compile(r"([a-g])([#♯]?)([b♭]?)(\d)")


@dataclass(frozen=True)
class Table:
    titles: list[str]  # in lower case; empty where there is none
    columns: Floats  # NaN for a blank. The name of a note becomes its MIDI number
    lines: list[int]  # of each row in the file
    unread: dict[int, tuple[int, str]]  # for a column: the first line with other text in it


def midi_of(name: str) -> int | None:
    """From "C4", "F#3" or "Bb2"."""
    if not (note := _NOTE.fullmatch(name.lower())):
        return None
    return 12 * (int(note[4]) + 1) + _STEPS[note[1]] + len(note[2]) - len(note[3])


@lru_cache(maxsize=1000)  # blanks and labels recur
def _number(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        text = cell.strip().strip("\"'").replace("\u2212", "-").replace("\u00a0", "").lower()
    if text in _WORDS:
        return _WORDS[text]
    if text.endswith(","):  # a separator, with a space after it
        return None
    if "," in text and "." in text:  # the earlier of the two groups thousands
        text = text.replace(min(",", ".", key=text.index), "")
    try:
        text = text.removesuffix("hz").removesuffix("%").removesuffix("s")
        return parse_clock(text) if ":" in text else float(text.replace(",", "."))
    except ValueError:
        return midi_of(text)


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()[:_MAX_COLUMNS]
    try:
        cells = (
            next(csv.reader([line], delimiter=delimiter)) if '"' in line else line.split(delimiter)
        )
    except csv.Error:
        return [line]
    return cells[:_MAX_COLUMNS]


def _numbers(cells: list[str]) -> list[float | None]:
    """Of the cells that are filled. "F0" is a title before it is a note."""
    return [_number(cell) for cell in cells if cell.strip() and midi_of(cell.strip()) is None]


def _is_bare(cells: list[str]) -> bool:
    """Data with no label beside it."""
    numbers = _numbers(cells)
    return len(cells) > 1 and None not in numbers and any(each == each for each in numbers)


def _is_data(cells: list[str]) -> bool:
    return _is_bare(cells) or sum(n is not None and n == n for n in _numbers(cells)) >= 2


def read_table(text: str, name: str) -> Table | None:
    """None if it has no rows of numbers."""
    if text.count("\n") > 2 * MAX_ROWS:
        raise _too_long(name)
    numbered = enumerate(text.split("\n"), 1)
    lines = [(n, line[:_MAX_LINE_CHARS]) for n, line in numbered if line.strip(' \t,;|"\x1a')]
    if len(lines) > MAX_ROWS:
        raise _too_long(name)

    def fits(delimiter: str) -> int:
        return sum(_is_data(_cells(line, delimiter)) for _, line in lines[:_SAMPLE_ROWS])

    delimiter = max(";\t| ,", key=fits)  # the comma comes last: it may be the decimal mark
    sample = [_cells(line, delimiter) for _, line in lines[:_SAMPLE_ROWS]]
    data = [
        line[0] not in "#%" and _is_data(c) for (_, line), c in zip(lines, sample, strict=False)
    ]
    # A title may hold numbers too, but the next row is then not data.
    starts = (n for n, own in enumerate(data[:-1]) if own and (data[n + 1] or _is_bare(sample[n])))
    first = next(starts, None)
    if first is None or first > _MAX_HEAD_ROWS:
        return None
    rows = [cells for cells, is_data in zip(sample, data, strict=True) if is_data]
    widths = Counter(map(len, rows))
    width = max(size for size, count in widths.items() if 10 * count >= widths.total())
    labels = [
        all(_number(each) is None for row in rows for each in row[n : n + 1]) for n in range(width)
    ]
    columns, kept = np.full((len(lines), width), np.nan), list[int]()
    unread: dict[int, tuple[int, str]] = {}
    for number, line in lines[first:]:
        cells = _cells(line, delimiter)
        values = [math.nan if skip else _number(c) for c, skip in zip(cells, labels, strict=False)]
        if None in values:
            lead = next(each for each in values if each == each)
            if lead is None and (line[0] in "#%" or not _is_data(cells)):
                continue  # a comment, a total or the titles again
            for column in (n for n, each in enumerate(values) if each is None):
                unread.setdefault(column, (number, line[:40]))
        columns[len(kept), : len(values)] = values
        kept.append(number)
    titles = _titles([line for _, line in lines[:first]], delimiter, width)
    return Table(titles, columns[: len(kept)].T, kept, unread)


def _too_long(name: str) -> CoachError:
    return CoachError(f"{name} has more than the limit of {MAX_ROWS:,} rows.")


def _titles(head: list[str], delimiter: str, width: int) -> list[str]:
    """The last row with a title for each column, and any row of units under it."""
    rows = [
        _cells(re.sub(r" +(?=[(\[])", "", line.lstrip("#%").lower()), delimiter) for line in head
    ]
    full = [row for row in rows if sum(any(map(str.isalpha, cell)) for cell in row) >= 2]
    named = [n for n, row in enumerate(full) if max(len(cell.strip("()[] ")) for cell in row) > 3]
    full = full[(named or [len(full) - 1])[-1] :]
    return [" ".join(row[n].strip(" \"'") for row in full if n < len(row)) for n in range(width)]
