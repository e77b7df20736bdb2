"""Notes and phrases, cut from the centre line of the pitch."""

from dataclasses import dataclass, field
from statistics import median  # on a few values, far quicker than NumPy's

import numpy as np
from swift_f0 import PitchResult, segment_notes

from coach.arrays import HOP_S, Floats, Mask, bridge, n_frames, runs, smooth
from coach.notation import midi_to_hz

# Pitch moves fast for about 120 ms at each end of a note (Dai and Dixon).
EDGE = n_frames(0.12)
_SAME_NOTE_SEMITONES = 0.65  # heuristic: a smaller step is one note that moved
_DRIFT_SEMITONES = 1.1  # heuristic: so is this much, if the pitch never moves quickly
_NEW_SYLLABLE_DIP_DB = 3.0  # heuristic
_SETTLED_SEMITONES_PER_S = 3.5  # heuristic: faster than this the pitch is travelling
_MIN_SETTLED = 3  # frames; heuristic
_SLIDE_SEMITONES = 0.6  # heuristic: the least that a slide covers
_ON_NOTE_SEMITONES = 0.5  # further off, another note is nearer
_MIN_NOTE = n_frames(0.06)  # heuristic
_HELD_S = 0.2  # heuristic: shorter notes pass too quickly to have a pitch worth judging
SECTION_GAP_S = 3.0  # heuristic
_PHRASE_GAP_S = 0.28  # heuristic: a consonant cluster is shorter, a breath longer


@dataclass(frozen=True)
class Note:
    """Frames `first` to `stop`. The core leaves out the way in and the way out."""

    first: int
    stop: int
    core: slice = field(hash=False)  # a slice has no hash before Python 3.12
    midi: float
    settled: bool  # False for a slide that never arrives

    @property
    def duration_s(self) -> float:
        return (self.stop - self.first) * HOP_S

    @property
    def core_s(self) -> float:
        return float((self.core.stop - self.core.start) * HOP_S)

    @property
    def held(self) -> bool:
        return self.settled and self.duration_s >= _HELD_S and self.core_s >= _HELD_S / 2


@dataclass(frozen=True)
class Phrase:
    """Notes sung without a pause."""

    notes: tuple[Note, ...]

    @property
    def first(self) -> int:
        return self.notes[0].first

    @property
    def stop(self) -> int:
        return self.notes[-1].stop

    @property
    def duration_s(self) -> float:
        return (self.stop - self.first) * HOP_S


def find_notes(centre: Floats, level_db: Floats) -> list[Note]:
    voiced = ~np.isnan(centre)
    if voiced.sum() < _MIN_NOTE:
        return []
    line = bridge(centre)
    settled = voiced & (np.abs(np.gradient(smooth(line, 3))) / HOP_S < _SETTLED_SEMITONES_PER_S)
    # The library's search grows with the number of distinct pitches, so it gets 10-cent steps.
    f0_hz = midi_to_hz(np.round(line, 1))
    track = PitchResult(np.arange(len(line)) * HOP_S, f0_hz, 0.9 * voiced, level_db)
    pieces = [(n_frames(note.start), n_frames(note.end)) for note in segment_notes(track)]
    spans = _join_gestures(pieces, line, settled, level_db)
    return [_note(first, stop, line, settled) for first, stop in spans if stop - first >= _MIN_NOTE]


def _pitch(line: Floats, settled: Mask) -> float:
    return float(median((line[settled] if settled.sum() >= _MIN_SETTLED else line).tolist()))


def _is_slide(line: Floats, settled: Mask) -> bool:
    longest = max((stop - first for first, stop in runs(settled)), default=0)
    travelled = float(np.abs(np.diff(line)).sum())
    one_way = abs(line[-1] - line[0]) > max(_SLIDE_SEMITONES, 0.85 * travelled)
    # A slow slide looks settled frame by frame, but its middle never levels off.
    quarter = len(line) // 4
    tilted = one_way and abs(line[-1 - quarter] - line[quarter]) > 0.42 * abs(line[-1] - line[0])
    return bool(tilted or (longest < _MIN_SETTLED and (one_way or len(line) <= EDGE // 2 + 1)))


def _join_gestures(
    pieces: list[tuple[int, int]], line: Floats, settled: Mask, level_db: Floats
) -> list[tuple[int, int]]:
    """A slide joins the note it leads to, or failing that the note it leaves."""
    slides = [_is_slide(line[first:stop], settled[first:stop]) for first, stop in pieces]
    pitches = [_pitch(line[first:stop], settled[first:stop]) for first, stop in pieces]
    touches = [False] * (len(pieces) + 1)
    for index in range(1, len(pieces)):
        (before, left), (right, after) = pieces[index - 1], pieces[index]
        sides_db = min(level_db[before:left][-EDGE:].max(), level_db[right:after][:EDGE].max())
        dip_db = sides_db - level_db[left - 1 : right + 1].min()
        touches[index] = right - left <= 1 and dip_db < _NEW_SYLLABLE_DIP_DB
    leads_on = [False] * (len(pieces) + 1)
    for index in reversed(range(len(pieces) - 1)):
        leads_on[index] = touches[index + 1] and (not slides[index + 1] or leads_on[index + 1])

    spans: list[tuple[int, int]] = []
    for index, (first, stop) in enumerate(pieces):
        step = abs(pitches[index] - pitches[index - 1])
        if touches[index] and (
            slides[index - 1]
            or (slides[index] and not leads_on[index])
            or step < _SAME_NOTE_SEMITONES
            or (step < _DRIFT_SEMITONES and settled[max(first - EDGE, 0) : first + EDGE].all())
        ):
            spans[-1] = (spans[-1][0], stop)
        else:
            spans.append((first, stop))
    return spans


def _note(first: int, stop: int, line: Floats, settled: Mask) -> Note:
    piece, calm = line[first:stop], settled[first:stop]
    rough = _pitch(piece, calm)
    near = np.flatnonzero(np.abs(piece - rough) < _ON_NOTE_SEMITONES)
    begin, end = (int(near[0]), int(near[-1]) + 1) if len(near) else (0, len(piece))
    trim = min(EDGE // 2, (end - begin) // 5)
    core = slice(begin + trim, end - trim)
    arrives = calm[core].mean() >= 0.5 and len(near) >= 0.6 * (end - begin)
    return Note(
        first,
        stop,
        slice(first + core.start, first + core.stop),
        median(piece[core].tolist()),
        bool(arrives) and not _is_slide(piece[begin:end], calm[begin:end]),
    )


def find_phrases(notes: list[Note]) -> list[Phrase]:
    groups: list[list[Note]] = []
    for note in notes:
        if groups and (note.first - groups[-1][-1].stop) * HOP_S < _PHRASE_GAP_S:
            groups[-1].append(note)
        else:
            groups.append([note])
    return [Phrase(tuple(group)) for group in groups]


def find_sections(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Phrases with no long pause between them, in which there may be talk or another song."""
    sections: list[list[Phrase]] = []
    for phrase in phrases:
        if not sections or (phrase.first - sections[-1][-1].stop) * HOP_S > SECTION_GAP_S:
            sections.append([])
        sections[-1].append(phrase)
    return sections
