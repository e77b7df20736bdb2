"""The singers of an UltraStar chart: notes on a grid of beats, each with its syllable."""

import re
from collections import defaultdict
from dataclasses import replace
from statistics import median

from coach.errors import CoachError
from coach.reference.melody import Part, Target
from coach.reference.parts import Player, top_line
from coach.textfiles import decode_text

MAX_CHART_MB = 1  # heuristic: far more than a song needs
_MIDDLE_C = 60  # the format's pitch 0
_NEWEST_VERSION = 2
_OLD_TICKS = 4  # in each of the header's beats, before version 2
_SPACE = r"[^\S\n]"  # any of Unicode's
_HEADER = re.compile(rf"^{_SPACE}*#{_SPACE}*(\w{{1,30}}){_SPACE}*:(.*)$", re.M)
_NUMBER = r"\s+(-?\d{1,9})"
_NOTE = re.compile(rf"\s*([^\s#-]){_NUMBER * 3}(?:\s(.*))?")
_BREAK = re.compile(rf"-(?:\s*(-?\d{{1,9}})(?:{_NUMBER})?.*)?")
_SINGER = re.compile(r"P ?([1-9])")
_END = re.compile(rf"^{_SPACE}*E{_SPACE}*$", re.M)
_BOTH = "3"  # in old duets
_PITCHED = ":*"  # freestyle, rap and unknown notes have only words


def is_chart(text: str) -> bool:
    keys = {key.upper() for key, _ in _HEADER.findall(text)}
    notes = filter(None, map(_NOTE.fullmatch, text.split("\n")))
    return bool(keys) and ("BPM" in keys or any(note[1] in _PITCHED for note in notes))


def _value(headers: dict[str, str], key: str) -> float:
    found = re.match(r"-?\d{1,9}(?:[.,]\d+)?", headers.get(key, ""))
    return float(found[0].replace(",", ".")) if found else 0.0


def _version(headers: dict[str, str], name: str) -> int:
    """The major one, which alone may change a meaning. A chart without any reads as version 1."""
    stated = headers.get("VERSION") or "1"
    found = re.fullmatch(r"[vV]?(\d{1,9})(?:\.\d+)*", stated)
    if not found or int(found[1]) > _NEWEST_VERSION:
        raise CoachError(
            f"{name} is an UltraStar chart of version {stated[:20]!r}, which cannot be read. "
            f"Save it as version {_NEWEST_VERSION}.0.0 or older."
        )
    return int(found[1])


def read_chart(data: bytes, name: str) -> list[Player]:
    if len(data) > MAX_CHART_MB * 2**20:
        raise CoachError(f"{name} is larger than the limit of {MAX_CHART_MB} MB for a chart.")
    text, *past_the_end = _END.split(decode_text(data).replace("\x1a", ""), maxsplit=1)
    lines = text.rstrip().split("\n")
    headers = {key.upper(): value.strip() for key, value in _HEADER.findall(text)}
    is_old = _version(headers, name) < _NEWEST_VERSION
    if _value(headers, "BPM") < 1:
        raise CoachError(f"{name} is an UltraStar chart with no tempo. Add its #BPM line.")
    tick_s = 60 / _value(headers, "BPM") / (_OLD_TICKS if is_old else 1)
    gap_s = _value(headers, "GAP") / 1000
    relative = is_old and headers.get("RELATIVE", "").lower() == "yes"
    is_old_duet = is_old and "P3" not in headers
    sung: dict[str, list[tuple[bool, Target]]] = defaultdict(list)
    singers, origins = "1", defaultdict[str, int](int)

    def end_word(singer: str, gap: str) -> None:
        for pitched, last in sung[singer][-1:]:
            sung[singer][-1] = pitched, replace(last, syllable=last.syllable.rstrip(" ") + gap)

    for number, line in enumerate(lines, 1):
        bare = line.strip()
        if note := _NOTE.fullmatch(line):
            start, length, pitch = map(int, note.group(2, 3, 4))
            start_s = gap_s + (origins[singers] + start) * tick_s
            syllable = (note[5] or "").replace("~", "")  # the last one, held on another note
            target = Target(start_s, start_s + length * tick_s, pitch, syllable=syllable.lstrip())
            for singer in singers:
                if syllable[:1].isspace():
                    end_word(singer, " ")
                sung[singer].append((note[1] in _PITCHED, target))
        elif pause := _BREAK.fullmatch(bare):
            origins[singers] += relative * int(pause[2] or pause[1] or 0)
            for singer in singers:
                end_word(singer, "\n")
        elif turn := _SINGER.fullmatch(bare):
            singers = "12" if turn[1] == _BOTH and is_old_duet else turn[1]
        elif re.match(r"[:*]|[FRG] -?\d", bare) and (past_the_end or number < len(lines)):
            raise CoachError(f"{name}, line {number}, is not an UltraStar note: {bare[:40]!r}.")
    return [
        Player(headers.get(f"P{n}") or headers.get(f"DUETSINGERP{n}") or f"P{n}", [_part(sung[n])])
        for n in sorted(sung)
    ]


def _part(sung: list[tuple[bool, Target]]) -> Part:
    sung = sorted(sung, key=lambda each: each[1].start_s)
    notes = [note for pitched, note in sung if pitched]
    # Some editors write MIDI numbers. The game ignores octaves, so it plays them alike.
    shift = _MIDDLE_C * (median([note.midi for note in notes] or [0]) < _MIDDLE_C / 2)
    line = top_line(
        [replace(note, midi=note.midi + shift) for note in notes if 0 < note.midi + shift < 128]
    )
    words = "".join(note.syllable for _, note in sung)
    return Part("", line, re.sub(r" *\n\s*", "\n", words).strip(), worded=1.0)
