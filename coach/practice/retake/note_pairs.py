"""Finds each note of a take again in a retake, which may be of one phrase, in any key and tempo."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coach.arrays import Floats, weighted_median
from coach.listening.notes import Note
from coach.reference.matching import Match, Outcome, chance_misfit, match
from coach.reference.melody import MAX_NOTES, MIN_NOTES, Line, Melody, Target, fold
from coach.reference.performance import Performance, line_of

_WHOLE_SHARE = 0.75  # heuristic: a retake that covers less is of a part
_SLACK_S = 1.0  # heuristic: before a part and after it, for its breath and its release
_ALIKE_MISFIT = 0.45  # heuristic: a place that fits this much worse may be the same phrase
_OTHER_KEY_MISFIT = 0.5  # heuristic: a phrase is seldom sung again in another key
_SAME_KEY_SEMITONES = 0.8  # heuristic
_MAX_SEARCHES = 24  # bounds the time, in a song of one phrase
_LIKE_LENGTH = 1.6  # heuristic: a note this much longer has swallowed its neighbour
_KEY_REACH = 10  # heuristic: notes to each side that show the retake's key
_ANCHOR_CENTS = 20.0  # heuristic: a note that was this far off has a third of a say in that key
_LEAST_SAY = 0.05  # heuristic


@dataclass(frozen=True, eq=False)
class Pairing:
    first: Performance
    second: Performance
    notes: dict[Note, Outcome]  # the first take's, in order, and where each is sung again

    @property
    def span_s(self) -> tuple[float, float]:
        """Of the first take."""
        notes, frames = list(self.notes), self.first.frames
        return frames.time_s(notes[0].first), frames.time_s(notes[-1].stop)

    @property
    def whole(self) -> bool:
        return len(self.notes) >= _WHOLE_SHARE * len(self.first.notes)

    @cached_property
    def _clocks_s(self) -> Floats:
        time_s = self.first.frames.time_s
        knots = sorted(
            knot
            for note, again in self.notes.items()
            for knot in ((again.start_s, time_s(note.first)), (again.end_s, time_s(note.stop)))
        )
        return np.array([np.subtract(knots[0], _SLACK_S), *knots, np.add(knots[-1], _SLACK_S)]).T

    def earlier_s(self, at_s: float) -> float:
        """A moment of the retake on the first take's clock; NaN outside what is paired."""
        later_s, first_s = self._clocks_s
        return float(np.interp(at_s, later_s, first_s, left=np.nan, right=np.nan))

    def later_s(self, at_s: float) -> float:
        """A moment of the first take on the retake's clock."""
        later_s, first_s = self._clocks_s[:, np.argsort(self._clocks_s[1], kind="stable")]
        return float(np.interp(at_s, first_s, later_s))

    def moves_cents(self, errors_cents: dict[Note, float]) -> dict[Note, float]:
        """How far each note has moved, apart from the key, which those that were in tune show."""
        line = line_of(self.second)
        heard = {note: _pitch(line, note, again) for note, again in self.notes.items()}
        if not (notes := [note for note, midi in heard.items() if not np.isnan(midi)]):
            return {}
        moves = np.array([heard[note] - note.midi for note in notes])
        off = np.array([errors_cents.get(note, _ANCHOR_CENTS) for note in notes]) / _ANCHOR_CENTS
        # Most notes of a whole take stay put; in one phrase, most may be what was wrong.
        says = np.exp(-np.square(off)) + (1 if self.whole else _LEAST_SAY)
        usual = weighted_median(moves, says)
        moves, found = fold(moves - usual), {}
        for at, note in enumerate(notes):
            near = slice(max(at - _KEY_REACH, 0), at + _KEY_REACH + 1)
            found[note] = 100 * float(moves[at] - weighted_median(moves[near], says[near]))
        return found


def _pitch(line: Line, note: Note, again: Outcome) -> float:
    length_s = again.end_s - again.start_s
    if (
        again.note
        and again.note.held
        and 1 / _LIKE_LENGTH < again.note.duration_s / length_s < _LIKE_LENGTH
    ):
        return again.note.midi
    # It has no edges of its own in the retake, so its core is looked for in proportion.
    shares = (np.array([note.core.start, note.core.stop]) - note.first) / (note.stop - note.first)
    there = line.between(*(again.start_s + shares * length_s))
    return float(np.median(there)) if len(there) else np.nan


def _occurrences(line: Line, targets: Sequence[Target]) -> Iterator[tuple[int, Match]]:
    """The best fit first, then those in what is left; each with the index that it counts from."""
    left, best = [(0, len(targets))], np.inf
    for _ in range(_MAX_SEARCHES):
        if not left:
            return
        first, stop = left.pop(0)
        found = match(line, Melody("", tuple(targets[first:stop]), performed=True))
        fits = found.by_outline or found.misfit < chance_misfit(line)
        if not fits or found.misfit > best + _ALIKE_MISFIT + _OTHER_KEY_MISFIT:
            continue
        yield first, found
        best, sung = (
            min(best, found.misfit),
            [first + (o.index or 0) for o in found.targets if o.note],
        )
        least = max(_WHOLE_SHARE * len(set(sung)), MIN_NOTES)
        left += [(a, b) for a, b in ((first, min(sung)), (max(sung) + 1, stop)) if b - a >= least]


def pair(
    first: Performance, second: Performance, interest: Callable[[Pairing], float]
) -> Pairing | None:
    """None for another song. A repeated phrase is paired where `interest` is greatest."""
    # Halfway to a melody's note, so that a wrong one is found whether it is mended or repeated.
    errors = {each.note: (each.error_cents or 0) / 100 for each in first.targets}
    notes = first.notes[:MAX_NOTES]
    targets = [
        Target(each.start_s, each.end_s, each.midi - float(np.clip(errors.get(note, 0), -1, 1)) / 2)
        for note, each in zip(notes, line_of(first).targets(), strict=False)
    ]
    if len(targets) < MIN_NOTES:
        return None
    options = []
    for offset, found in _occurrences(line_of(second), targets):
        # Of a note that is sung several times, the last try counts.
        again = {offset + (o.index or 0): o for o in found.targets if o.error_cents is not None}
        pairing = Pairing(first, second, {notes[index]: again[index] for index in sorted(again)})
        other_key = abs(fold(found.key_semitones)) > _SAME_KEY_SEMITONES
        options.append((found.misfit + _OTHER_KEY_MISFIT * other_key, pairing))
    options.sort(key=lambda each: each[0])
    alike = (pairing for misfit, pairing in options if misfit <= options[0][0] + _ALIKE_MISFIT)
    return max(alike, key=interest, default=None)
