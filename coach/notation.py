"""Pitches, times and counts in a singer's words."""

import math
import re
from typing import TypeVar, cast

import numpy as np

from coach.arrays import Floats

_Pitch = TypeVar("_Pitch", float, Floats)

NOTE_NAMES = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_CLOCK = re.compile(r"[0-9]{1,9}(:[0-5]?[0-9]){0,2}([.,][0-9]*)?|\.[0-9]+")


def midi_to_hz(midi: _Pitch) -> _Pitch:
    return 440 * 2 ** ((midi - 69) / 12)


def hz_to_midi(hz: _Pitch) -> _Pitch:
    return cast(_Pitch, 69 + 12 * np.log2(hz / 440))


def note_name(midi: float) -> str:
    """The nearest note, with middle C as C4."""
    number = math.floor(midi + 0.5)
    return f"{NOTE_NAMES[number % 12]}{number // 12 - 1}"


def clock(time_s: float) -> str:
    """`m:ss`, rounded down as a media player shows it."""
    minutes, seconds = divmod(int(max(time_s, 0.0)), 60)
    return f"{minutes}:{seconds:02d}"


def span_label(start_s: float, end_s: float) -> str:
    return "-".join(f"{clock(at_s)}.{int(at_s * 10) % 10}" for at_s in (start_s, end_s))


def number(count: int) -> str:
    return _NUMBER_WORDS[count] if count < len(_NUMBER_WORDS) else str(count)


def counted(count: int, noun: str) -> str:
    """For example "one note" or "12 notes"."""
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def parse_clock(text: str) -> float:
    """Seconds from "75", "75.5", "75,5", "1:15.5" or "0:01:15"."""
    if not _CLOCK.fullmatch(text.strip()):
        raise ValueError(
            f"{text!r} is not a time. Write seconds, such as 75.5, or m:ss, such as 1:15."
        )
    parts = text.strip().replace(",", ".").split(":")
    return sum(float(part) * math.pow(60, place) for place, part in enumerate(reversed(parts)))
