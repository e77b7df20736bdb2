"""Reads a pitch track: rows of a time and a frequency, as Tony and Sonic Visualiser export them."""

import csv
import re
from dataclasses import replace

import numpy as np

from coach.arrays import HOP_S, Floats
from coach.audio.decoding import MAX_DURATION_S
from coach.errors import CoachError
from coach.reference.melody import Line
from coach.textfiles import decode_text

MAX_TRACK_MB = 30  # heuristic: half an hour in fine steps
_AUDIBLE_HZ = (25.0, 4500.0)  # a little past a piano's range
_UNVOICED = {"", "nan", "na", "n/a", "null", "none", "-", "--undefined--", "#n/a"}
_MAX_HEAD_ROWS = 20  # heuristic: titles and notes above the numbers
_SAMPLE_ROWS = 200  # heuristic: enough to tell the delimiter
_LONGEST_STEP_S = 0.1  # heuristic: coarser rows cannot show notes
_OVERTONE_SEMITONES = 14  # heuristic: no tune leaps so far and straight back
_MILLISECONDS = re.compile(r"(?<![a-z])(?:ms|millisec\w*)\b", re.I)


def _number(cell: str) -> float | None:
    text = cell.strip().strip("\"'").replace("\u2212", "-").replace("\u00a0", "")
    if text.endswith(","):  # a separator, with a space after it
        return None
    if "," in text and "." in text:  # the earlier of the two groups thousands
        text = text.replace(min(",", ".", key=text.index), "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    try:
        cells = (
            next(csv.reader([line], delimiter=delimiter)) if '"' in line else line.split(delimiter)
        )
    except csv.Error:
        return [line]
    return cells[next((n for n, cell in enumerate(cells) if cell.strip()), 0) :]


def _point(cells: list[str]) -> tuple[float, float] | None:
    if not cells or (time := _number(cells[0])) is None or not np.isfinite(time):
        return None
    if len(cells) > 1 and cells[1].strip().lower() in _UNVOICED:
        return time, 0.0
    return None if len(cells) < 2 or (hz := _number(cells[1])) is None else (time, hz)


def read_track(data: bytes, name: str) -> Line:
    if len(data) > MAX_TRACK_MB * 2**20:
        raise CoachError(f"{name} is larger than the limit of {MAX_TRACK_MB} MB for a pitch track.")
    numbered = enumerate(decode_text(data).split("\n"), 1)
    lines = [
        (n, line)
        for n, line in numbered
        if line.strip(' \t,;"\x1a') and line.lstrip()[0] not in "#%"
    ]

    def fits(delimiter: str) -> int:
        return sum(_point(_cells(line, delimiter)) is not None for _, line in lines[:_SAMPLE_ROWS])

    # The comma comes last: it may be the decimal mark.
    delimiter, head = max(";\t| ,", key=fits), []
    points: list[tuple[float, float]] = []
    for number, line in lines:
        if point := _point(_cells(line, delimiter)):
            points.append(point)
        elif (
            points
            and _number(next(iter(_cells(line, delimiter)), "")) is not None
            and number != lines[-1][0]
        ):
            raise CoachError(
                f"{name}, line {number}, is not a time and a frequency: {line[:40]!r}."
            )
        elif not points:
            head.append(line)
            if len(head) > _MAX_HEAD_ROWS:
                break
    if len(points) < 2:
        raise CoachError(f"{name} is not a pitch track: it has no rows of time,frequency.")
    columns = np.nan_to_num(np.array(points), posinf=0, neginf=0).T
    titles = _cells(head[-1].lower(), delimiter) if head else []
    if len(titles) > 1 and "time" in titles[1] and "time" not in titles[0]:
        columns, titles = columns[::-1], titles[1::-1]
    in_ms = bool(titles and _MILLISECONDS.search(titles[0]))
    return _line(columns[0] / (1000 if in_ms else 1), columns[1], name)


def _line(times_s: Floats, f0_hz: Floats, name: str) -> Line:
    times_s, order = np.unique(times_s, return_index=True)
    f0_hz = f0_hz[order]
    step_s = float(np.median(np.diff(times_s))) if len(times_s) > 1 else np.inf
    if step_s > _LONGEST_STEP_S or times_s[0] < -1 or times_s[-1] > MAX_DURATION_S:
        raise CoachError(
            f"{name} does not look like a pitch track, whose first column is seconds, up to "
            f"{MAX_DURATION_S // 60} minutes, in steps of at most {_LONGEST_STEP_S} s."
        )
    sounding = (f0_hz >= _AUDIBLE_HZ[0]) & (f0_hz <= _AUDIBLE_HZ[1])
    if not sounding.any():
        raise CoachError(f"{name} has no pitch in it. Its second column should be in Hz.")
    # Tony leaves unvoiced rows out, so the grid hangs on the first pitch, and a gap is silence.
    times_s, f0_hz = times_s[sounding], f0_hz[sounding]
    grid_s = times_s[0] + HOP_S * np.arange(-2, round((times_s[-1] - times_s[0]) / HOP_S) + 3)
    nearest = np.rint(np.interp(grid_s, times_s, np.arange(len(times_s)))).astype(int)
    voiced = np.abs(times_s[nearest] - grid_s) <= 0.75 * step_s
    return _without_overtones(
        Line.from_f0(float(grid_s[0]), f0_hz[nearest], voiced, np.zeros(len(grid_s)))
    )


def _without_overtones(line: Line) -> Line:
    """Other trackers can follow the third harmonic, which ignoring octaves would not forgive."""
    notes = list(line.notes)
    for index, note in enumerate(notes):
        beside = [each.midi for each in notes[max(index - 1, 0) : index + 2] if each is not note]
        if beside and note.midi - max(beside) > _OVERTONE_SEMITONES:
            drop = min((12, 19.02, 24), key=lambda each: abs(note.midi - each - np.mean(beside)))
            line.centre[note.first : note.stop] -= drop
            notes[index] = replace(note, midi=note.midi - drop)
    return replace(line, notes=notes)
