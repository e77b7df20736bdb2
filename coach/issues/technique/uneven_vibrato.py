"""A vibrato that speeds up and slows down."""

import numpy as np

from coach.issues.definition import (
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
    Stretch,
)
from coach.issues.pitch import long_notes
from coach.listening.analysis import Analysis
from coach.listening.vibrato import Vibrato

_ROOM_S = 0.7  # heuristic: a shorter note has no room for a vibrato
_MIN_CYCLES = 4  # heuristic: fewer have no spread to speak of
_MIN_EXTENT_CENTS = 25.0  # heuristic: narrower is heard as a straight tone


def sustained_vibratos(analysis: Analysis) -> list[Vibrato]:
    return [
        vibrato
        for vibrato in analysis.vibratos
        if len(vibrato.turns) > 2 * _MIN_CYCLES and vibrato.extent_cents >= _MIN_EXTENT_CENTS
    ]


def vibrato_event(analysis: Analysis, vibrato: Vibrato, value: float) -> Event:
    first, stop = int(vibrato.turns[0]), int(vibrato.turns[-1]) + 1
    midi = float(np.median(analysis.centre[first:stop]))
    return Event(value, first, stop, midi, {"extent_cents": vibrato.extent_cents})


def _measure(analysis: Analysis) -> Measure:
    """The spread of each vibrato's cycle lengths, in percent. Training steadies the rate (Mitchell
    and Kenny); the limits are heuristic."""
    events = [vibrato_event(analysis, v, 100 * v.unevenness) for v in sustained_vibratos(analysis)]
    return Measure(events)


def _straight_notes(analysis: Analysis) -> Measure:
    """The long notes that have no vibrato."""
    turns = np.concatenate([[], *(each.turns for each in analysis.vibratos)])
    long = (note for note in long_notes(analysis) if note.held and note.duration_s >= _ROOM_S)
    return Measure(
        [Event.on(n, 0) for n in long if not ((n.first < turns) & (turns < n.stop)).any()]
    )


_LET_IT_COME = Drill(
    do="Hum {easy} for five seconds, open to “oo”, and let the vibrato come by itself; "
    "never shake the jaw or belly to make it. Then hold {note} from {time} just as "
    "freely.",
    dose="Five holds, about two minutes.",
    check="the waves in the pitch line are evenly spaced.",
    tones=("easy", "note"),
)
_DETECTOR = Detector(
    _measure,
    Scale("spread of vibrato cycles", "%", 0, 18, 30),
    Said(
        "Your vibrato speeds up and slows down: {for_one}on {where} its swings differ in length by "
        "about {value:.0f}%.",
        "{On}, your vibrato speeds up and slows down.",
    ),
    Said(
        "Your vibrato is least even on {where}, where the swings differ in length by about "
        "{value:.0f}%.",
        "{On}, your vibrato speeds up and slows down.",
    ),
    Stretch(
        Said(
            "Your vibrato on {where} is even. The next step is to choose when it begins.",
            "{On}, a note has an even vibrato. The next step is to choose when it begins.",
        ),
        Drill(
            do="Hold {note} from {time} straight for two counts, then let the vibrato in for two. "
            "Never shake the jaw or belly to make it.",
            dose="Five holds, about two minutes.",
            check="the pitch line is level at first, and then swings evenly round the same pitch.",
            tones=("note", "phrase"),
        ),
    ),
)
_STRAIGHT = Detector(
    _straight_notes,
    _DETECTOR.scale,
    None,
    stretch=Stretch(
        Said(
            "You hold {where} for {length_s:.1f} seconds with a straight tone, which is no fault. "
            "A next step is to have a vibrato there when you want one.",
            "You hold a long note {on} with a straight tone, which is no fault. A next step is to "
            "have a vibrato there when you want one.",
        ),
        _LET_IT_COME,
    ),
    variant="straight",
)
ISSUE = Issue(
    "Uneven vibrato",
    "A free vibrato",
    [_DETECTOR, _STRAIGHT],
    _LET_IT_COME,
    styles={"classical": -0.2, "musical-theatre": 0.5},
    often_style=True,
    moment="uneven vibrato",
    gist="your vibrato is uneven",
    praise="your vibrato is even",
)
