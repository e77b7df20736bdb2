"""The line of her own on which an exercise ends, and the lines after it."""

from collections.abc import Sequence

from coach.audio.decoding import decode_backing, decode_take
from coach.errors import CoachError
from coach.practice.journal.setup import SungTo
from coach.practice.lessons.lines import Notes, SongLine, moved, song_lines
from coach.reference.performance import Performance, line_of, listen
from coach.reference.reading import from_line

_BEFORE_S, _AFTER_S = 6.0, 20.0  # heuristic: round a fault


def lines_from(lines: Sequence[SongLine], at_s: float, semitones: int = 0) -> list[Notes]:
    later = (line for line in lines if line.can_be_judged and line.notes[-1].end_s > at_s)
    return [moved(line.notes, semitones) for line in later]


def lines_heard(heard: Performance, at_s: float) -> list[Notes]:
    """From that time of a take: the melody's in her key, or else the notes that she aimed at."""
    if heard.match:
        nearest = min(heard.targets, key=lambda each: abs(each.start_s - at_s))
        melody, key = heard.match.melody, round(heard.match.key_semitones)
        return lines_from(song_lines(melody), melody.notes[nearest.index or 0].start_s, key)
    try:
        return lines_from(song_lines(from_line("take", line_of(heard))), at_s)
    except CoachError:  # one note is no line, and the easy levels need none
        return []


def lines_kept(flac: bytes, sung_to: SungTo | None, at_s: float) -> list[Notes]:
    """The same for a kept take that has no melody."""
    try:
        take = decode_take(flac, "take")
        if sung_to:
            take = take.sung_to(decode_backing(sung_to.flac), in_step=sung_to.in_step)
        return lines_heard(listen(take.span(max(at_s - _BEFORE_S, 0), at_s + _AFTER_S)), at_s)
    except CoachError:
        return []
