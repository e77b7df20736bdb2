"""An exercise must drill the note that was meant, and never the miss."""

from dataclasses import replace

import numpy as np

from coach.arrays import n_frames
from coach.issues.definition import DOUBT_CENTS, Event, Measure
from coach.reference.performance import Performance

_REACH = n_frames(1.0)  # a breath's event names the note after it
_SAME_SEMITONES = 0.5  # further off, another note is nearer


def _aims(heard: Performance) -> list[tuple[int, int, float, float]]:
    """Frames, a pitch that an event there may have, and the one to name in its place."""
    if match := heard.match:
        return [
            (*heard.frames_between(each.start_s, each.end_s), midi, aim)
            for each, aim in zip(match.targets, map(match.to_practise, match.targets), strict=True)
            for midi in (aim, each.midi, each.note.midi if each.note else aim)
        ]
    return [
        (each.note.first, each.note.stop, each.note.midi, each.note.midi - each.error_cents / 100)
        for each in (heard.tuning.notes if heard.tuning else ())
        if each.sure
    ]


def as_meant(measure: Measure, heard: Performance) -> Measure:
    """A note that is so far off as to have another name is named for its aim."""
    firsts, stops, pitches, aims = np.reshape(_aims(heard), (-1, 4)).T

    def named(event: Event) -> Event:
        near = (firsts < event.stop + _REACH) & (stops > event.first)
        apart = np.where(near, np.abs(pitches - event.midi), np.inf)
        if apart.min(initial=np.inf) >= _SAME_SEMITONES:
            return event
        aim = float(aims[apart.argmin()])
        same = round(heard.in_own_tuning(aim)) == round(heard.in_own_tuning(event.midi))
        return event if same else replace(event, midi=aim)

    return replace(measure, events=[*map(named, measure.events)])


def on_right_notes(measure: Measure, heard: Performance) -> Measure:
    """Nobody should practise holding a note that may be wrong, or two that were heard as one."""
    spans = [
        heard.frames_between(t.start_s, t.end_s) for t in heard.targets if t.note and not t.hit
    ]
    tuned = heard.tuning.notes if heard.tuning and not heard.match else []
    spans += [
        (t.note.first, t.note.stop) for t in tuned if t.sure and abs(t.error_cents) >= DOUBT_CENTS
    ]
    merged = [
        np.mean(heard.frames_between(t.start_s, t.end_s)) for t in heard.targets if not t.note
    ]
    kept = [
        each
        for each in measure.events
        if not any(first < each.stop <= stop for first, stop in spans)
        and not any(each.first < middle < each.stop for middle in merged)
    ]
    return replace(measure, events=kept)
