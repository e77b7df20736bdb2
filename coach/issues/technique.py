"""Ways into a note, and vibrato."""

import numpy as np

from coach.arrays import HOP_S, n_frames, runs
from coach.issues.finding import Event, Measure, Tally
from coach.listening.analysis import Analysis
from coach.listening.notes import Note
from coach.listening.vibrato import Vibrato

# All heuristic.
_UNDER_SEMITONES = 0.5
_MIN_DEPTH_SEMITONES = 1.0
_RIPPLE_SEMITONES = 0.12
_JUMP_SEMITONES = 1.5  # in one frame: a break in the track, not a slide
_LEGATO_MS = 270.0  # a quicker glide up from the last note is ordinary legato
_MIN_NOTE_S, _MIN_CORE_S = 0.25, 0.08
_LEAD_IN, _HEARD = (
    n_frames(0.06),
    n_frames(0.65),
)  # the slide and its landing, not a whole long note
_FLIP, _MAX_CRACK, _STEADY = n_frames(0.048), n_frames(0.32), n_frames(0.08)
_MIN_FLIP_SEMITONES, _SAME_NOTE_SEMITONES = 2.5, 1.6
_MIN_CYCLES = 4
_MIN_EXTENT_CENTS = 25.0  # narrower is heard as a straight tone


def _scoop(analysis: Analysis, note: Note, before: Note | None) -> tuple[float, float, int]:
    """How long the pitch climbs, in ms; from how many semitones under; and from which frame."""
    under = note.midi - analysis.centre[before.first if before else note.first : note.stop]
    start = note.first - before.first if before else 0
    arrived = start + int((under[start:] < _UNDER_SEMITONES).argmax())
    # The climb can begin before the note does. It goes back to a trough, a plateau or a gap.
    foot = arrived
    while foot > 0 and -_RIPPLE_SEMITONES < under[foot - 1] - under[foot] < _JUMP_SEMITONES:
        on_last_note = before is not None and before.held and foot <= start
        if on_last_note and under[foot - 1] - under[min(foot + 2, arrived)] < _RIPPLE_SEMITONES:
            break
        foot -= 1
    length_ms, depth = 1000 * HOP_S * (arrived - foot), float(under[foot : arrived + 1].max())
    from_last_note = (
        before and before.held and abs(note.midi - depth - before.midi) < _UNDER_SEMITONES
    )
    if depth < _MIN_DEPTH_SEMITONES or (from_last_note and length_ms < _LEGATO_MS):
        return 0.0, 0.0, note.first
    return length_ms, depth, note.first - start + foot


def scooping(analysis: Analysis) -> Measure | None:
    events = []
    depths: dict[float, float] = {}
    for phrase in analysis.phrases:
        for before, note in zip((None, *phrase.notes), phrase.notes, strict=False):
            if note.core_s >= _MIN_CORE_S and note.duration_s >= _MIN_NOTE_S:
                length_ms, depth, foot = _scoop(analysis, note, before)
                first, stop = (
                    max(min(note.first - _LEAD_IN, foot), phrase.first),
                    min(note.stop, note.first + _HEARD),
                )
                events.append(Event(length_ms, first, stop, note.midi))
                depths.setdefault(length_ms, depth)

    def word(t: Tally) -> str:
        slide = (
            f"{t.where} starts about {round(100 * depths[t.value], -1):.0f} cents low and takes "
            f"{t.value / 1000:.2f} seconds to arrive"
        )
        if t.fault:
            return (
                f"{t.of('held notes', 'is', 'are')} reached from below: {slide}. Keep the slides "
                "you mean, and start the others on the note."
            )
        return f"Scooping is not a habit of yours. In the longest slide, {slide}."

    return Measure("scooping", events, word)


def sustained_vibratos(analysis: Analysis) -> list[Vibrato]:
    return [
        vibrato
        for vibrato in analysis.vibratos
        if len(vibrato.turns) > 2 * _MIN_CYCLES and vibrato.extent_cents >= _MIN_EXTENT_CENTS
    ]


def vibrato_event(analysis: Analysis, vibrato: Vibrato, value: float) -> Event:
    first, stop = int(vibrato.turns[0]), int(vibrato.turns[-1]) + 1
    return Event(value, first, stop, float(np.median(analysis.centre[first:stop])))


def uneven_vibrato(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        if t.fault:
            return (
                f"{t.of('vibratos', 'speeds up and slows down', 'speed up and slow down')}: on "
                f"{t.where} the swings differ in length by about {t.value:.0f}%."
            )
        return (
            f"Your vibrato is even. It varies most on {t.where}, where the swings differ in length "
            f"by about {t.value:.0f}%."
        )

    events = [vibrato_event(analysis, v, 100 * v.unevenness) for v in sustained_vibratos(analysis)]
    return Measure("uneven_vibrato", events, word)


def register_break(analysis: Analysis) -> Measure | None:
    """A crack: the pitch flips up and straight back, faster than any ornament."""

    def word(t: Tally) -> str:
        flip = f"{t.where} flips up by about {t.value:.0f} semitones and straight back"
        if t.fault:
            return f"The voice sounds as if it cracks: {flip}. A yodel sounds the same."
        return f"There is a small catch in the line: {flip}."

    events, line = [], analysis.midi
    jumps = np.r_[line[_FLIP:] - line[:-_FLIP], np.zeros(_FLIP)]
    for up, _ in runs(jumps > _MIN_FLIP_SEMITONES):
        down = next(
            (up + a for a, _ in runs(jumps[up : up + _MAX_CRACK] < -_MIN_FLIP_SEMITONES)), None
        )
        if down is None or up < _STEADY:
            continue
        before, top, after = (
            line[up - _STEADY : up],
            line[up + _FLIP : down + 1],
            line[down + _FLIP + 1 :][:_STEADY],
        )
        sides = np.r_[before, after]
        if len(top) >= _FLIP and len(after) == _STEADY and np.ptp(sides) < _SAME_NOTE_SEMITONES:
            rise = float(np.median(top) - np.median(sides))
            # An exact octave is more likely the tracker's slip than the singer's.
            if rise > 0 and abs(rise - 12) > 1:
                events.append(
                    Event(rise, up - 2 * _STEADY, down + 3 * _STEADY, float(np.median(sides)))
                )
    return Measure("register_break", events, word, sure=False)
