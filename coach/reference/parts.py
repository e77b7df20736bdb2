"""Names the lines of a score, and puts first the one most likely to be the tune."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from coach.errors import CoachError
from coach.reference.melody import MAX_NOTES, MIN_NOTES, Melody, Part, Target

TOGETHER_S = 0.04  # heuristic: notes that start this close are a chord
MAX_PARTS = 200  # heuristic: several times an orchestra
_MAX_LINES = 16  # heuristic: a take is set against no more of the likeliest lines
_LONGEST_S = 24 * 60 * 60.0  # heuristic: past this, times are damage
_MIN_NOTE_S = 0.03  # heuristic: less is what an overlap left of a note
_MAX_NAME_CHARS = 60  # heuristic: fits a menu
_VOICE_RANGE = (48, 81)  # heuristic: MIDI notes C3 to A5, where tunes lie
_TUNE_NAMES = re.compile(r"melod|lead(?! g)|vo[ic]|vox|sing|sopran|cant|tune|gesang|chant", re.I)
_BACKING_NAMES = re.compile(
    r"back|harmon|accomp|bass|piano|chord|guitar|drum|pad|string|organ", re.I
)
_CHOIR = {"S": "Soprano", "A": "Alto", "T": "Tenor", "B": "Bass"}
_CHOIR_NAMES = re.compile(r"cho[ie]|chor(?!d)|coro|vo[ic]|hymn|^part \d", re.I)
_SINGER = re.compile(r"\b(?:sopr|mezzo|contralt|alt|t[eé]nor|bar[iy]ton|bass|ba[ij]x?o)\w*", re.I)


@dataclass(frozen=True)
class Player:
    """A part or a track, as its file names it, with its lines from the highest down."""

    name: str
    lines: list[Part]


def top_line(notes: list[Target]) -> list[Target]:
    """The highest of notes that start together. A lower note under a held one is accompaniment."""
    line: list[Target] = []
    for note in sorted(notes, key=lambda each: (each.start_s, -each.midi)):
        if line and note.start_s - line[-1].start_s < TOGETHER_S:
            line[-1] = max(line[-1], note, key=lambda each: (each.midi, each.end_s))
        elif (
            not line
            or note.midi >= line[-1].midi
            or line[-1].end_s < (note.start_s + note.end_s) / 2
        ):
            line.append(note)
    return in_turn(line)


def in_turn(notes: list[Target]) -> list[Target]:
    """Each note ends when the next begins, if not before."""
    cut = [a if a.end_s <= b.start_s else replace(a, end_s=b.start_s) for a, b in pairwise(notes)]
    return [each for each in cut + notes[-1:] if each.end_s - each.start_s >= _MIN_NOTE_S]


def _singers(name: str, lines: list[Part]) -> list[str]:
    """The voices that share a part named "Soprano/Alto" or "TB". Four lines are a choir's."""
    letters = re.sub(r"[\W_]", "", name)
    if set(letters) <= _CHOIR.keys() and len(set(letters)) == len(letters) > 1:
        return [_CHOIR[letter] for letter in letters]
    named = _SINGER.findall(name)
    is_sung = _CHOIR_NAMES.search(name) or any(line.worded for line in lines)
    if not named and len(lines) == len(_CHOIR) and is_sung:
        return [f"{name} {voice.lower()}" for voice in _CHOIR.values()]
    return named


def _line_names(name: str, lines: list[Part]) -> list[str]:
    names = [f"{name} voice {number}" for number in range(1, len(lines) + 1)]
    for rows in ([n for n, line in enumerate(lines) if not line.rare], range(len(lines))):
        singers = _singers(name, [lines[n] for n in rows])
        if len(set(singers)) == len(singers) == len(rows) > 1:
            return [singers[rows.index(n)] if n in rows else own for n, own in enumerate(names)]
    if sum(not line.rare for line in lines) <= 1:
        names[next((n for n, line in enumerate(lines) if not line.rare), 0)] = name
    return names


def _distinct(names: list[str]) -> list[str]:
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name or 'Part'} {number}"
        for number, name in enumerate(names, 1)
    ]


def _likeness(player: str, line: Part, most_notes: int) -> float:
    """Words and a name say most; then one note at a time, high in a voice's range, and moving."""
    midi = np.array([note.midi for note in line.notes])
    return float(
        10 * line.worded**2
        + 3 * bool(_TUNE_NAMES.search(player))
        - 1.5 * bool(_BACKING_NAMES.search(player))
        + 2 / line.polyphony
        + 2 * ((midi >= _VOICE_RANGE[0]) & (midi <= _VOICE_RANGE[1])).mean()
        + min(np.median(midi), _VOICE_RANGE[1] - 7) / 12
        + (np.abs(np.diff(midi)) <= 4).mean()
        + min(len(set(midi)) / 5, 1)
        + min(3 * len(midi) / most_notes, 1)
    )


def _plain(name: str) -> str:
    """Without case or accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def _named(wanted: str, players: list[str], lines: list[tuple[int, Part]]) -> list[int]:
    """The lines of a player, by name or number; else a line by its name or some words of it."""
    key, rows = _plain(wanted), list(enumerate(lines))
    return (
        [n for n, (owner, _) in rows if key == _plain(players[owner])]
        or [n for n, (_, line) in rows if key == _plain(line.name)]
        or [n for n, (owner, _) in rows if key == str(owner + 1)]
        or [n for n, (_, line) in rows if key and f" {key} " in f" {_plain(line.name)} "]
    )


def choose(
    name: str, players: list[Player], warnings: tuple[str, ...], wanted: str | None
) -> Melody:
    """The likeliest line of those that `wanted` names, with the rest for a take to choose among."""
    kept = [
        Player(" ".join(player.name.split())[:_MAX_NAME_CHARS], sung)
        for player in players
        if (sung := [line for line in player.lines if len(line.notes) >= MIN_NOTES])
    ]
    if not kept:
        raise CoachError(f"The file {name} holds no melody: no part has pitched notes.")
    titles = _distinct([player.name for player in kept])
    owned = [(owner, line) for owner, player in enumerate(kept) for line in player.lines]
    names = _distinct(
        [each for t, p in zip(titles, kept, strict=True) for each in _line_names(t, p.lines)]
    )
    lines = [(n, replace(line, name=own)) for (n, line), own in zip(owned, names, strict=True)]
    rows = list(range(len(lines))) if wanted is None else _named(wanted, titles, lines)
    if not rows:
        raise CoachError(f"{name} has no part {wanted!r}. Its parts are: {', '.join(names)}.")
    most = max(len(line.notes) for _, line in lines)

    def likeness(row: int) -> float:
        owner, line = lines[row]
        is_inner = row > 0 and lines[row - 1][0] == owner
        return _likeness(kept[owner].name, line, most) - 2 * is_inner - 2 * line.rare

    first, *others = (lines[row][1] for row in sorted(rows, key=likeness, reverse=True))
    if not all(line.notes[-1].end_s < _LONGEST_S for line in (first, *others)):
        raise CoachError(f"{name} is damaged: its notes would last more than a day.")
    others = [line for line in others if len(line.notes) <= MAX_NOTES]
    several = len(lines) > 1
    return Melody(
        name,
        tuple(first.notes),
        tuple(names) * several,
        first.name if several else None,
        first.lyrics,
        warnings,
        lines=(first, *others)[:_MAX_LINES],
    )
