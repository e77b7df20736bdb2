"""A take against a melody, note by note."""

import math
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from coach.arrays import Floats, weighted_median
from coach.listening.keys import scale_fit
from coach.listening.notes import Note
from coach.reference import outline
from coach.reference.alignment import EXTRA, Alignment, align
from coach.reference.melody import Line, Melody, fold
from coach.schema import NoteStatus

EXERCISE_S = 10.0  # the exam melodies that the grade was fitted on are shorter than this
# Listeners accept about 25 cents (Vurma and Ross 2006); we add a little for our own error.
IN_TUNE_CENTS = 30.0
# Sung note starts are too uncertain to claim less than about 100 ms.
ON_TIME_MS = 130.0
SHORT_PERCENT = 45.0  # heuristic: about half of the note is missing
WRONG_CENTS = 80.0  # heuristic: this far off is another note
_QUICK_CENTS = 25.0  # heuristic: a quick note is allowed this much more
_QUICK_S = 0.25  # heuristic: a shorter note has no time to settle
_KEY_REACH = 12  # heuristic: notes to each side that set the local key
_TEMPO_REACH = 6  # heuristic: notes to each side that set the local tempo
_ANCHORS = 3  # heuristic: notes to each side that say when one is due
_ON_TIME_SHARE = 0.2  # of the shorter gap beside a note
_MIN_SHORTFALL_S = 0.3  # heuristic: less may be a breath or a consonant
_MIN_EXTRA_S = 0.15  # heuristic: a shorter extra note is an ornament
_SQUEEZED = 0.6  # of the time that skipped notes need: with less, they were left out
_EDGE_NOTES = 2  # no more than this left at an end are missed; more were not attempted
_CLOSE_MISFIT = 1.2  # heuristic: with more, aligning by pitch picks out chance hits
_SAME_SONG = 1.65  # nine in ten exercises misfit another melody by more
# A few notes fit somewhere in any song. Against another song, the tuning singers misfit by more
# than the first of these, less the second over the root of their number of notes.
_CHANCE_MISFIT = 2.2
_CHANCE_LUCK = 3.2
# Heuristic: whoever holds a scale, and still misses the notes, is more likely singing another tune
# of like shape. For a `scale_fit`, the spreads by which the outline must then beat chance besides.
_IN_TUNE_DOUBT = ((0.25, 0.7), (0.0, 3.0))
_VERSE_NOTES = 40  # heuristic: before the key can drift far
_MIN_SUNG = 3  # fewer notes fit any tune
_FEW_NOTES = 8  # heuristic: fewer are held to the same limit


@dataclass(frozen=True)
class Limits:
    """From which a note is listed."""

    flat_cents: float = IN_TUNE_CENTS
    sharp_cents: float = IN_TUNE_CENTS
    late_ms: float = ON_TIME_MS
    short_percent: float = SHORT_PERCENT


USUAL_LIMITS = Limits()


@dataclass(frozen=True)
class Outcome:
    """One target in the take's time and key; or, with no `index`, an extra note."""

    index: int | None
    start_s: float
    end_s: float
    midi: float
    note: Note | None = None  # its longest sung piece, if it has a start of its own
    error_cents: float | None = None  # None if nothing was sung
    late_ms: float | None = None
    short_percent: float | None = None
    unheard_ms: float = 0.0  # beside a long note, a smaller slip is not heard

    @property
    def quick(self) -> bool:
        """Too brief, or too much of a slide, for its pitch to be judged finely."""
        return self.end_s - self.start_s < _QUICK_S or bool(self.note and not self.note.held)

    @property
    def faults(self) -> list[NoteStatus]:
        return self.faults_past(USUAL_LIMITS)

    def faults_past(self, limits: Limits) -> list[NoteStatus]:
        """Worst first."""
        if self.index is None or self.error_cents is None:
            return ["extra" if self.index is None else "missed"]
        leeway = _QUICK_CENTS * self.quick
        off_cents, late_ms = abs(self.error_cents) - leeway, self.late_ms or 0.0
        wrong, sharp = abs(self.error_cents) >= WRONG_CENTS, self.error_cents > 0
        in_tune_cents = limits.sharp_cents if sharp else limits.flat_cents
        found: dict[NoteStatus, bool] = {
            "wrong": wrong,
            "late" if late_ms > 0 else "early": abs(late_ms)
            >= max(limits.late_ms, self.unheard_ms),
            "sharp" if sharp else "flat": not wrong and off_cents >= in_tune_cents,
            "cut_short": (self.short_percent or 0) >= limits.short_percent,
        }
        return [status for status, present in found.items() if present]

    @property
    def status(self) -> NoteStatus:
        return next(iter(self.faults), "in_tune")

    @property
    def hit(self) -> bool:
        """The right note, however exactly."""
        return not {"wrong", "missed", "extra"} & set(self.faults)


@dataclass(frozen=True, eq=False)
class Match:
    melody: Melody
    passes: list[list[Outcome]]  # each time through the melody, or through a part of it
    extras: list[Outcome]
    key_semitones: float  # the singer's key above the melody's, octaves included
    misfit: float
    same_song: bool  # however poorly sung
    by_outline: bool  # too few notes were right to align it by their pitch

    @property
    def targets(self) -> list[Outcome]:
        return [outcome for each in self.passes for outcome in each]

    def to_practise(self, target: Outcome) -> float:
        """Its pitch in the singer's key. One who has no steady key is given one for all notes."""
        if not self.by_outline:
            return target.midi
        midi = float(self.melody.midi[target.index or 0]) + self.key_semitones
        return midi + 12 * round((target.midi - midi) / 12)


def _keys(offsets: Floats, weights: Floats) -> Floats:
    """The key round each note, so that a slow drift is not counted against every note."""
    spread = np.minimum(np.abs(fold(offsets[:, None] - offsets[:: 1 + len(offsets) // 50])), 1)
    usual = offsets[:: 1 + len(offsets) // 50][(weights @ spread).argmin()]
    near = usual + fold(offsets - usual)
    spans = (slice(max(n - _KEY_REACH, 0), n + _KEY_REACH + 1) for n in range(len(offsets)))
    medians = [(weighted_median(near[span], weights[span]), span) for span in spans]
    # The mean of the notes near the median, which alone would always find one note perfect.
    return np.array(
        [np.average(near[s], weights=weights[s] * (np.abs(near[s] - m) < 0.3)) for m, s in medians]
    )


def _lateness_ms(heard_s: Floats, written_s: Floats, paces: Floats, at: int) -> float | None:
    """What the notes before and after agree on: a pause or a new tempo moves one side alone."""
    if not 0 < at < len(heard_s) - 1:
        return None
    sides = (slice(max(at - _ANCHORS, 0), at), slice(at + 1, at + 1 + _ANCHORS))
    guesses_s = [heard_s[side] + (written_s[at] - written_s[side]) * paces[at] for side in sides]
    slips_s = [float(heard_s[at] - np.median(each)) for each in guesses_s]
    # It should also fall in proportion between its neighbours, one of which may have slipped too.
    pairs = [[at - a, at + b] for a, b in ((1, 1), (1, 2), (2, 1)) if a <= at < len(heard_s) - b]
    between_s = [heard_s[at] - np.interp(written_s[at], written_s[p], heard_s[p]) for p in pairs]
    slips_s.append(float(max(between_s, key=lambda each: each * np.sign(slips_s[0]))))
    return 1000 * min(slips_s, key=abs) if min(slips_s) * max(slips_s) > 0 else 0.0


def _paces(heard_s: Floats, written_s: Floats) -> Floats:
    ratios = np.diff(heard_s) / np.diff(written_s) if len(heard_s) > 1 else np.ones(1)
    return np.array(
        [
            np.median(ratios[max(n - _TEMPO_REACH, 0) : n + _TEMPO_REACH])
            for n in range(len(heard_s))
        ]
    )


def _unheard(
    line: Line, melody: Melody, index: int, start_s: float, pace: float, key: float, squeezed: bool
) -> Outcome:
    """A target with no start of its own is judged by what was sounding in its place."""
    target = melody.notes[index]
    end_s = start_s + (target.end_s - target.start_s) * pace
    outcome = Outcome(index, start_s, end_s, target.midi + key)
    trim_s = (end_s - start_s) / 5
    there = line.between(start_s + trim_s, end_s - trim_s)
    if squeezed or not len(there) or np.isnan(there).mean() > 0.5:
        return outcome
    away = fold(there[~np.isnan(there)] - outcome.midi)
    # It is enough to go through a quick note.
    error = away[np.abs(away).argmin()] if outcome.quick else np.median(away)
    return replace(outcome, error_cents=100 * float(error))


def _one_pass(
    line: Line, melody: Melody, sung: dict[int, list[Note]], same_key: bool, whole: bool
) -> tuple[list[Outcome], float]:
    indices = np.array(list(sung))
    mains = [max(notes, key=lambda note: note.duration_s) for notes in sung.values()]
    offsets = np.array([note.midi for note in mains]) - melody.midi[indices]
    keys = _keys(offsets, weights := np.array([min(note.duration_s, 0.6) for note in mains]))
    own_key = float(np.median(keys + 12 * np.round((offsets - keys) / 12)))
    keys = (
        np.full(len(keys), 12.0 * round(own_key / 12))
        if same_key
        else keys + 12 * round((own_key - np.median(keys)) / 12)
    )
    # Singing a note just as a recorded reference does is right too, and so is anything between.
    copied = offsets - [melody.notes[index].bent for index in sung]
    copied -= keys if same_key else _keys(copied, weights)
    errors = np.median([fold(offsets - keys), fold(copied), 0 * keys], axis=0)
    heard_s, written_s = (
        np.array([line.time_s(n[0].first) for n in sung.values()]),
        melody.starts_s[indices],
    )
    paces, outcomes = _paces(heard_s, written_s), {}
    for at, (index, notes) in enumerate(sung.items()):
        target, end_s = melody.notes[index], line.time_s(notes[-1].stop)
        due_s = (target.end_s - target.start_s) * paces[at]
        late_ms = _lateness_ms(heard_s, written_s, paces, at)
        # A note that the next one cuts into is not cut short, nor is one that came late.
        room_s = min(due_s, heard_s[at + 1] - heard_s[at]) if at + 1 < len(sung) else due_s
        shortfall_s = room_s - (end_s - heard_s[at])
        if melody.performed and index + 1 == len(melody.notes):
            shortfall_s = 0.0  # a piano rings on
        gaps_ms = 1000 * paces[at] * np.diff(written_s[max(at - 1, 0) : at + 2])
        if index + 1 not in sung and index + 1 < len(melody.notes):
            end_s = min(end_s, heard_s[at] + due_s)
        aim = target.midi + keys[at]
        outcomes[index] = Outcome(
            index,
            float(heard_s[at]),
            float(end_s),
            float(aim + 12 * round((mains[at].midi - aim) / 12)),
            mains[at],
            100 * float(errors[at]),
            late_ms,
            100 * float(shortfall_s / due_s) if shortfall_s >= _MIN_SHORTFALL_S else 0.0,
            _ON_TIME_SHARE * float(min(gaps_ms, default=0)),
        )
    first = 0 if whole or indices[0] <= _EDGE_NOTES else indices[0]
    last = (
        len(melody.notes) - 1
        if whole or indices[-1] >= len(melody.notes) - 1 - _EDGE_NOTES
        else indices[-1]
    )
    for index in set(range(first, last + 1)) - outcomes.keys():
        at = max(int(np.searchsorted(indices, index)) - 1, 0)
        pace, squeezed = float(paces[at]), False
        if indices[0] < index < indices[-1]:
            taken = (heard_s[at + 1] - heard_s[at]) / (written_s[at + 1] - written_s[at])
            own_s = melody.starts_s[indices[at] + 1] - written_s[at]
            needed_s = written_s[at + 1] - written_s[at] - own_s
            squeezed = (taken / pace * (own_s + needed_s) - own_s) / needed_s < 1 - _SQUEEZED
            pace = min(pace, float(taken))
        start_s = float(heard_s[at] + (melody.starts_s[index] - written_s[at]) * pace)
        outcomes[index] = _unheard(
            line, melody, index, start_s, pace, float(keys[at]), bool(squeezed)
        )
    return [outcomes[index] for index in sorted(outcomes)], own_key


def _shared_out(sung: dict[int, list[Note]], melody: Melody) -> dict[int, list[Note]]:
    """Repeats of one pitch that were each given a start get one each, however ill timed."""
    groups, shared = np.cumsum(np.r_[0, np.abs(np.diff(melody.midi)) > 0.5]), dict(sung)
    for group, own in groupby(sung, key=lambda index: groups[index]):
        notes, rows = [n for index in own for n in sung[index]], np.flatnonzero(groups == group)
        starts = [n for n in notes if n.duration_s >= _MIN_EXTRA_S]
        if len(starts) == len(rows) > 1:
            shared |= {int(row): [note] for row, note in zip(rows, starts, strict=True)}
    return dict(sorted(shared.items()))


def chance_misfit(line: Line) -> float:
    """With less, this line is hardly from another song."""
    return min(
        _SAME_SONG, _CHANCE_MISFIT - _CHANCE_LUCK / math.sqrt(max(len(line.notes), _FEW_NOTES))
    )


def _aligned(line: Line, melody: Melody) -> tuple[Alignment, bool]:
    """By pitch where the notes are mostly right, or else by outline; and if it is the same song."""
    found, is_song = align(line, melody), melody.duration_s > EXERCISE_S
    limit = chance_misfit(line) if is_song else _SAME_SONG
    if found.misfit < (min(limit, _CLOSE_MISFIT) if is_song else limit):
        return found, True
    sung, doubt = line.targets(), np.interp(scale_fit(line.notes[:_VERSE_NOTES]), *_IN_TUNE_DOUBT)
    spare = -math.inf if melody.vouched else float(doubt)
    if not (reading := outline.find_reading(sung, melody.notes, spare)):
        return found, found.misfit < limit
    if is_song:  # the grade of an exercise was fitted to the alignment by pitch
        found = Alignment(*outline.follow(sung, melody.notes, reading), found.misfit, True)
    return found, True


def match(line: Line, melody: Melody, *, same_key: bool = False) -> Match:
    """The line must hold a note. With `same_key`, singing in another key counts as wrong."""
    (found, same_song), passes, keys = _aligned(line, melody), [], []
    for first, stop in pairwise([*found.restarts, len(line.notes)]):
        sung: dict[int, list[Note]] = {}
        for note, index in zip(line.notes[first:stop], found.targets[first:stop], strict=True):
            if index != EXTRA:
                sung.setdefault(index, []).append(note)
        whole = melody.duration_s <= EXERCISE_S and len(found.restarts) == 1
        sung = _shared_out(sung, melody)
        sure = {index: notes for index, notes in sung.items() if melody.notes[index].sure}
        outcomes, key = _one_pass(line, melody, sure or sung, same_key, whole)
        passes.append([each for each in outcomes if melody.notes[each.index or 0].sure or not sure])
        keys.append((len(sure), key))
    # A pass through nothing but doubtful notes is left only where the take has no other.
    passes = [each for each, key in zip(passes, keys, strict=True) if key[0]] or passes
    extras, in_hole = [], False
    for note, each, index in zip(line.notes, line.targets(), found.targets, strict=True):
        unwritten = index == EXTRA and not in_hole and not melody.lifted
        if unwritten and note.settled and note.duration_s >= _MIN_EXTRA_S:
            extras.append(Outcome(None, each.start_s, each.end_s, each.midi, note))
        in_hole = index != EXTRA and melody.holes[index]
    same_song &= max(keys)[0] >= min(_MIN_SUNG, len(melody.notes) - 1)
    return Match(melody, passes, extras, max(keys)[1], found.misfit, same_song, found.by_outline)
