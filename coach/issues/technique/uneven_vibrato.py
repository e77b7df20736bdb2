"""A vibrato that speeds up and slows down."""

import numpy as np

from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Scale
from coach.listening.analysis import Analysis
from coach.listening.vibrato import Vibrato

FITTING_HZ = (4.5, 7.5)  # 6 Hz is rated most fitting (J Voice 2012), with our margin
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


_DETECTOR = Detector(
    _measure,
    Scale("spread of vibrato cycles", "%", 0, 18, 30, 0.7),
    fault="{some:vibratos|speeds up and slows down|speed up and slow down}: on {where} the "
    "swings differ in length by about {value:.0f}%.",
    fine="Your vibrato is even. It varies most on {where}, where the swings differ in length "
    "by about {value:.0f}%.",
    habit=(0.88, 1.6),
)
ISSUE = Issue(
    "Uneven vibrato",
    "A more even vibrato",
    [_DETECTOR],
    Drill(
        do="Hum {easy} for five seconds, open to “oo”, and let the vibrato come by itself; "
        "never shake the jaw or belly to make it. Then hold {note} from {time} just as "
        "freely.",
        dose="Five holds, about two minutes.",
        check="the waves in the pitch line are evenly spaced.",
        tones=("easy", "note"),
    ),
    styles={"classical": -0.2, "musical-theatre": 0.5},
    often_style=True,
    gist="your vibrato is uneven",
    praise="your vibrato is even",
)
