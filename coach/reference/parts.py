"""Picks the melody from a score's parts, and makes it one note at a time."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from coach.errors import CoachError
from coach.reference.melody import MIN_NOTES, Melody, Target

_TOGETHER_S = 0.04  # heuristic: notes that start this close are a chord
_MIN_NOTE_S = 0.03  # heuristic: less is what an overlap left of a note
_VOICE_RANGE = (48, 81)  # heuristic: MIDI notes C3 to A5, where tunes lie
_TUNE_NAMES = re.compile(r"melod|lead(?! g)|vo[ic]|vox|sing|sopran|cant|tune|gesang|chant", re.I)
_BACKING_NAMES = re.compile(
    r"back|harmon|accomp|bass|piano|chord|guitar|drum|pad|string|organ", re.I
)


@dataclass
class Part:
    name: str
    notes: list[Target] = field(default_factory=list)
    lyrics: str = ""


def top_line(notes: list[Target]) -> list[Target]:
    """The highest of notes that start together. A lower note under a held one is accompaniment."""
    line: list[Target] = []
    for note in sorted(notes, key=lambda each: (each.start_s, -each.midi)):
        if line and note.start_s - line[-1].start_s < _TOGETHER_S:
            line[-1] = max(line[-1], note, key=lambda each: each.midi)
        elif (
            not line
            or note.midi >= line[-1].midi
            or line[-1].end_s < (note.start_s + note.end_s) / 2
        ):
            line.append(note)
    ends_s = [min(a.end_s, b.start_s) for a, b in pairwise(line)] + [
        each.end_s for each in line[-1:]
    ]
    cut = [Target(each.start_s, end_s, each.midi) for each, end_s in zip(line, ends_s, strict=True)]
    return [each for each in cut if each.end_s - each.start_s >= _MIN_NOTE_S]


def _likeness(part: Part, most_notes: int) -> float:
    """Words and a name say most; then one note at a time, high in a voice's range, and moving."""
    line = top_line(part.notes)
    midi = np.array([note.midi for note in line])
    return float(
        4 * bool(part.lyrics)
        + 3 * bool(_TUNE_NAMES.search(part.name))
        - 1.5 * bool(_BACKING_NAMES.search(part.name))
        + 2 * len(line) / len(part.notes)
        + 2 * ((midi >= _VOICE_RANGE[0]) & (midi <= _VOICE_RANGE[1])).mean()
        + min(np.median(midi), _VOICE_RANGE[1] - 7) / 12
        + (np.abs(np.diff(midi)) <= 4).mean()
        + min(len(set(midi)) / 5, 1)
        + min(3 * len(line) / most_notes, 1)
    )


def choose(name: str, parts: list[Part], wanted: str | None) -> Melody:
    """`wanted` is a part's name, or its number from 1."""
    parts = [part for part in parts if len(top_line(part.notes)) >= MIN_NOTES]
    if not parts:
        raise CoachError(f"The reference {name} holds no melody: no part has pitched notes.")
    counts = Counter(part.name for part in parts)
    names = [
        p.name if p.name and counts[p.name] == 1 else f"{p.name or 'Part'} {n}"
        for n, p in enumerate(parts, 1)
    ]
    known = {str(n + 1): n for n in range(len(parts))} | {
        t.casefold(): n for n, t in enumerate(names)
    }
    if wanted is None:
        most = max(len(top_line(part.notes)) for part in parts)
        index = int(np.argmax([_likeness(part, most) for part in parts]))
    elif wanted.strip().casefold() in known:
        index = known[wanted.strip().casefold()]
    else:
        raise CoachError(f"{name} has no part {wanted!r}. Its parts are: {', '.join(names)}.")
    several = len(parts) > 1
    notes = tuple(top_line(parts[index].notes))
    return Melody(
        name, notes, tuple(names) * several, names[index] if several else None, parts[index].lyrics
    )
