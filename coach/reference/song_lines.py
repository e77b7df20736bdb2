"""A released song's lines: by its lyrics' times, by where Whisper hears them, or by its rests."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from coach.audio.take import Take
from coach.errors import CoachError
from coach.reference.lifting import REST_S
from coach.reference.lines_by_ear import place_lines
from coach.reference.lyric_sheets import timed_lines
from coach.reference.melody import Melody, Target
from coach.reference.phrasing import phrases
from coach.reference.song_chart import ChartLine

_LONGEST_S = 12.0  # heuristic: of a line whose end nothing shows
_MIN_S = 0.1  # heuristic: lines that start closer together are one
_MIN_SUNG_SHARE = 0.5  # heuristic: of the timed lines, with fewer the times are another version's


def find_lines(
    melody: Melody, voice: Take, text: str, progress: Callable[[float], None]
) -> tuple[list[ChartLine], list[str]]:
    """With any warning. `text` is the lyrics as they were saved, or empty."""
    rests = _by_rests(melody)
    if not text.strip():
        return rests, []
    try:
        starts = timed_lines(text) or place_lines(melody, voice, rests, text, progress)
        return _from_starts(starts, melody.notes, voice.end_s), []
    except CoachError as error:
        return rests, [str(error)]


def _by_rests(melody: Melody) -> list[ChartLine]:
    lines = []
    for phrase in phrases(melody):
        rests_s = melody.starts_s[phrase[1:]] - melody.ends_s[phrase[:-1]]
        cuts = phrase.start + 1 + np.flatnonzero(rests_s > REST_S)
        for first, stop in pairwise([phrase.start, *cuts, phrase.stop]):
            lines.append(ChartLine.between(melody.starts_s[first], melody.ends_s[stop - 1]))
    return lines


def _from_starts(
    starts: Sequence[tuple[float, str]], notes: Sequence[Target], duration_s: float
) -> list[ChartLine]:
    """A line ends with its last note. One with no notes, such as a rapped one, runs to the next."""
    joined: list[tuple[float, str]] = []
    for at_s, text in starts:
        if joined and at_s - joined[-1][0] < _MIN_S:
            joined[-1] = joined[-1][0], f"{joined[-1][1]} {text}"
        elif at_s < duration_s - _MIN_S:
            joined.append((at_s, text))
    lines, n_sung = [], 0
    for (start_s, text), (next_s, _) in pairwise([*joined, (duration_s, "")]):
        own = [note for note in notes if start_s <= (note.start_s + note.end_s) / 2 < next_s]
        # What follows a long rest is an ad lib, or a line that the lyrics leave out.
        ends_s = [a.end_s for a, b in pairwise(own) if b.start_s - a.end_s > 2 * REST_S]
        end_s = min([*ends_s, own[-1].end_s if own else start_s + _LONGEST_S, next_s])
        lines.append(ChartLine.between(start_s, max(end_s, start_s + _MIN_S), text))
        n_sung += bool(own)
    if n_sung < _MIN_SUNG_SHARE * len(starts):
        raise CoachError(
            "The lyrics' times do not fall on the singing, so the lines have no words. They may "
            "be for another version of the song."
        )
    return lines
