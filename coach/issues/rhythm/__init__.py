"""Changes of tempo, and whether the notes join up."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coach.arrays import runs
from coach.issues.definition import (
    Event,
    Measure,
    Scale,
)
from coach.listening.analysis import Analysis
from coach.listening.tempo import find_new_tempo
from coach.reference.performance import Performance

_PASSAGE_GAPS = 6  # heuristic: fewer notes show no tempo
_MEMORY_GAPS = 48  # heuristic: how far back a listener carries the tempo
_PULSE_LAG_PERCENT = 5.0  # heuristic: the fitted pulse trails a real change by this much
_PASSAGE_SHARE = 0.8  # heuristic: the region covers all that comes this near the worst change

ALONE = Scale("change of tempo", "%", 0, 10, 20, 0.75, whole_take=True)
AGAINST_TUNE = Scale("change of tempo", "%", 0, 18, 45, 0.8, whole_take=True)


def _tempo_change(analysis: Analysis, sign: int) -> Measure | None:
    pulse = analysis.pulse
    if pulse is None:
        return None
    # Slowing into the last note is ordinary musicianship.
    units_s = (pulse.gaps_s / pulse.units)[: -1 if sign < 0 else None]
    if len(units_s) < 2 * _PASSAGE_GAPS:
        return None
    passages_s = np.median(sliding_window_view(units_s, _PASSAGE_GAPS), axis=1)
    # Each passage is set against all that came before it.
    starts = np.arange(_PASSAGE_GAPS, len(passages_s))
    before_s = np.array(
        [np.median(units_s[max(start - _MEMORY_GAPS, 0) : start]) for start in starts]
    )
    change = sign * 100 * (before_s / passages_s[starts] - 1)
    # Short notes whose starts were missed can mimic a new tempo, so the pulse itself must move too.
    moved = np.array([np.median(pulse.unit_s[max(s - _MEMORY_GAPS, 0) : s]) for s in starts])
    moved = sign * 100 * (moved / pulse.unit_s[starts + _PASSAGE_GAPS - 1] - 1)
    change = np.minimum(change, moved + _PULSE_LAG_PERCENT)
    worst = int(change.argmax())
    nearly = change >= min(_PASSAGE_SHARE * change[worst], change[worst])
    begin, end = next(run for run in runs(nearly) if run[0] <= worst < run[1])
    first, stop = (
        int(pulse.first[starts[begin]]),
        int(pulse.stop[starts[end - 1] + _PASSAGE_GAPS - 1]),
    )
    event = Event(float(change.max()), first, stop, analysis.pitch_at(first))
    return Measure([event])


def tempo_alone(analysis: Performance, sign: int) -> Measure | None:
    """Percent by which a passage's pace leaves the pulse, or the accents, before it. Heuristic;
    note starts are uncertain by about 50 ms."""
    if analysis.match:  # the tune says what the tempo should do
        return None
    by_pulse = _tempo_change(analysis, sign)
    if by_pulse and by_pulse.events[0].value >= ALONE.minor:
        return by_pulse
    if (new := find_new_tempo(analysis.frames, analysis.phrases, sign)) is None:
        return by_pulse
    event = Event(new.percent, new.first, new.stop, analysis.pitch_at(new.first))
    return Measure([event], sure=False)


def tempo_against_tune(analysis: Performance, sign: int) -> Measure:
    """Percent by which a passage's pace against the melody leaves the pace before it. Heuristic."""
    events = []
    for outcomes in analysis.match.passes if analysis.match else []:
        # Slowing into the last note is ordinary musicianship.
        started = [each for each in outcomes if each.note][: -2 if sign < 0 else None]
        if analysis.match and len(started) > 2 * _PASSAGE_GAPS:
            written_s = analysis.match.melody.starts_s[[each.index or 0 for each in started]]
            paces = np.diff([each.start_s for each in started]) / np.diff(written_s)
            passages = np.median(sliding_window_view(paces, _PASSAGE_GAPS), axis=1)
            changes = {
                at: sign
                * 100
                * float(np.median(paces[max(at - _MEMORY_GAPS, 0) : at]) / passages[at] - 1)
                for at in range(_PASSAGE_GAPS, len(passages))
            }
            at = max(changes, key=changes.__getitem__)
            events.append(Event.of(analysis, started[at], changes[at], started[at + _PASSAGE_GAPS]))
    return Measure(events)
