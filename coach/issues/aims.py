"""An exercise must drill the note that was meant, and never the miss."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from coach.arrays import n_frames
from coach.issues.definition import DOUBT_CENTS, Event, Measure
from coach.reference.performance import Performance

_REACH = n_frames(1.0)  # heuristic: an event may name a note just after it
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


def naming_aims(heard: Performance) -> Callable[[Measure], Measure]:
    """A note that is so far off as to have another name is named for its aim."""
    firsts, stops, pitches, aims = np.reshape(sorted(_aims(heard)), (-1, 4)).T
    stops = np.maximum.accumulate(stops)

    def named(event: Event) -> Event:
        near = slice(
            stops.searchsorted(event.first, "right"), firsts.searchsorted(event.stop + _REACH)
        )
        apart = np.abs(pitches[near] - event.midi)
        if apart.min(initial=np.inf) >= _SAME_SEMITONES:
            return event
        aim = float(aims[near][apart.argmin()])
        same = round(heard.in_own_tuning(aim)) == round(heard.in_own_tuning(event.midi))
        return event if same else replace(event, midi=aim)

    return lambda measure: replace(measure, events=[*map(named, measure.events)])


def on_right_notes(measure: Measure, heard: Performance) -> Measure:
    """Nobody should practise holding a note that may be wrong, or two that were heard as one."""
    wrong, unheard = np.zeros((2, len(heard.frames)), bool)
    for target in heard.targets:
        first, stop = heard.frames_between(target.start_s, target.end_s)
        if not target.note:
            unheard[np.clip((first + stop) // 2, 0, len(unheard) - 1)] = True
        elif not target.hit:
            wrong[first:stop] = True
    for each in heard.tuning.notes if heard.tuning and not heard.match else ():
        wrong[each.note.first : each.note.stop] = each.sure and abs(each.error_cents) >= DOUBT_CENTS
    kept = [e for e in measure.events if not (wrong[e.stop - 1] or unheard[e.first : e.stop].any())]
    return replace(measure, events=kept)
