"""A singer's corrections to a released song's chart. Each gives a new chart, so Undo is a list."""

from bisect import bisect_right
from typing import Literal

from coach.errors import CoachError
from coach.reference.melody import MIN_NOTES
from coach.reference.song_chart import ChartLine, ChartNote, Skipped, SongChart

Why = Literal["rap", "not_mine"]
_LOWEST_MIDI, _HIGHEST_MIDI = 24, 96  # C1 to C7, wider than any voice


def notes_of(chart: SongChart, line: int) -> list[int]:
    """Those that the melody gives to this line, and any of its own that are skipped."""
    starts_s = [each.start_s for each in chart.lines[1:]]
    return [
        n for n, note in enumerate(chart.notes) if bisect_right(starts_s, note.middle_s) == line
    ]


def span_of(chart: SongChart, line: int) -> ChartLine:
    """The line, widened to hold all of its notes."""
    own = [chart.lines[line], *(chart.notes[n] for n in notes_of(chart, line))]
    start_s, end_s = min(each.start_s for each in own), max(each.end_s for each in own)
    return ChartLine.between(start_s, end_s, chart.lines[line].words)


def why_skipped(chart: SongChart, what: ChartNote | ChartLine) -> Why | None:
    return next((each.why for each in chart.skipped if each.holds(what)), None)


def delete_note(chart: SongChart, note: int) -> SongChart:
    return _changed(chart, notes=(*chart.notes[:note], *chart.notes[note + 1 :]))


def move_note(chart: SongChart, note: int, semitones: int) -> SongChart:
    """She has heard it, so it is sure. By no semitones, this only confirms it."""
    was = chart.notes[note]
    if not _LOWEST_MIDI <= (midi := round(was.midi + semitones, 2)) <= _HIGHEST_MIDI:
        raise CoachError("No voice goes further than that.")
    moved = was.model_copy(update={"midi": midi, "bent": was.bent * (not semitones), "sure": True})
    return _changed(chart, notes=(*chart.notes[:note], moved, *chart.notes[note + 1 :]))


def join_lines(chart: SongChart, line: int) -> SongChart:
    """With the next."""
    if line + 1 >= len(chart.lines):
        raise CoachError("This is the last line.")
    first, second = chart.lines[line : line + 2]
    both = ChartLine.between(first.start_s, second.end_s, f"{first.words} {second.words}".strip())
    return _changed(chart, lines=(*chart.lines[:line], both, *chart.lines[line + 2 :]))


def split_line(chart: SongChart, line: int, note: int) -> SongChart:
    """The new line begins with that note. The words are parted in proportion to the notes."""
    own, whole = notes_of(chart, line), span_of(chart, line)
    if note not in own[1:]:
        raise CoachError("Choose the note that the new line begins with.")
    words = whole.words.split()
    cut = round(len(words) * own.index(note) / len(own))
    start_s = chart.lines[line].start_s if line else whole.start_s
    next_s = chart.lines[line + 1].start_s if line + 1 < len(chart.lines) else whole.end_s
    halves = (
        ChartLine.between(start_s, chart.notes[note - 1].end_s, " ".join(words[:cut])),
        ChartLine.between(
            chart.notes[note].start_s, min(whole.end_s, next_s), " ".join(words[cut:])
        ),
    )
    return _changed(chart, lines=(*chart.lines[:line], *halves, *chart.lines[line + 1 :]))


def reword_line(chart: SongChart, line: int, words: str) -> SongChart:
    was = chart.lines[line]
    worded = ChartLine.between(was.start_s, was.end_s, " ".join(words.split()))
    return _changed(chart, lines=(*chart.lines[:line], worded, *chart.lines[line + 1 :]))


def mark_line(chart: SongChart, line: int, why: Why | None) -> SongChart:
    """As a stretch that she does not sing, or with None as hers again."""
    own = span_of(chart, line)
    skipped = [Skipped(start_s=own.start_s, end_s=own.end_s, why=why)] if why else []
    for each in chart.skipped:
        for start_s, end_s in (
            (each.start_s, min(each.end_s, own.start_s)),
            (max(each.start_s, own.end_s), each.end_s),
        ):
            if start_s < end_s:
                skipped.append(Skipped(start_s=start_s, end_s=end_s, why=each.why))
    return _changed(chart, skipped=tuple(sorted(skipped, key=lambda each: each.start_s)))


def _changed(chart: SongChart, **fields: object) -> SongChart:
    changed = SongChart.model_validate(dict(chart) | fields)
    if sum(note.sure and not why_skipped(changed, note) for note in changed.notes) < MIN_NOTES:
        raise CoachError("That would leave no tune to sing.")
    return changed
