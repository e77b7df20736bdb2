"""One issue's measure at each place that both a take and its retake sang."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from coach.issues import ISSUES
from coach.issues.definition import Detector, Event, Scale
from coach.issues.finding import run_detectors
from coach.issues.pitch import tuned_songs
from coach.listening.notes import Note
from coach.practice.retake.aims import guess_errors
from coach.practice.retake.note_pairs import Pairing
from coach.reference.matching import WRONG_CENTS, Outcome
from coach.reference.performance import Performance

NOTE_ERROR = Scale("distance from the melody's note", "cents", 0, WRONG_CENTS, 2 * WRONG_CENTS)
_MISSED_CENTS = 200.0  # heuristic: a note left out is as bad as this
_OVERLAP = 0.5  # heuristic: of the shorter, for two events to be at one place
_SAME_START_S = 0.3  # heuristic
_WIDER_CENTS = 2.0  # heuristic: more than two recordings of one note differ by
# These find an event only where something happened, so its absence is a clean place.
_ONLY_WHERE_HEARD = ("register_break",)


@dataclass(frozen=True)
class Place:
    before: float
    after: float
    at_s: float  # on the retake's clock


def known_errors(heard: Performance) -> dict[Note, float]:
    """Cents over the pitch that was meant, for every held note, however unsure."""
    if heard.match:
        return {o.note: o.error_cents or 0 for o in heard.targets if o.note and o.note.held}
    return {each.note: each.error_cents for song in tuned_songs(heard) for each in song}


def pitch_places(pairing: Pairing) -> tuple[dict[Note, Place], int]:
    """Each note's distance from its pitch in both takes; and how many moved, but cannot be judged.

    A note has one aim for both, or one that slid on to the next semitone would seem mended.
    """
    errors = known_errors(pairing.first)
    every = pairing.moves_cents(errors)
    moves = {note: cents for note, cents in every.items() if note in errors}
    if not pairing.first.match:
        errors = guess_errors(pairing.first, errors, every)
    elif pairing.whole:  # it has notes enough to show its own key against the melody
        later = known_errors(pairing.second)
        again = {note: pairing.notes[note].note for note in moves}
        moves |= {n: later[new] - errors[n] for n, new in again.items() if new and new in later}
    places = {
        note: Place(abs(errors[note]), abs(errors[note] + cents), pairing.notes[note].start_s)
        for note, cents in moves.items()
        if note in errors
    }
    return places, len(moves) - len(places)


def tune_places(pairing: Pairing) -> list[Place]:
    """Each of the melody's notes, against the melody."""

    def cents(outcome: Outcome) -> float:
        return _MISSED_CENTS if outcome.error_cents is None else abs(outcome.error_cents)

    if not (found := pairing.first.match):
        return []
    earlier, performed = found.targets, found.melody.performed
    starts_s, places = np.array([each.start_s for each in earlier]), {}
    for again in pairing.second.targets:
        apart_s = np.abs(starts_s - pairing.earlier_s(again.start_s))
        at = int(apart_s.argmin())
        # A quick note is often lost by the listener, and not by the singer.
        lost = any(o.quick and (performed or not o.note) for o in (earlier[at], again))
        if apart_s[at] < _SAME_START_S and not lost:
            places[at] = Place(cents(earlier[at]), cents(again), again.start_s)
    return list(places.values())


def _events(heard: Performance, detector: Detector) -> Sequence[Event]:
    return next((m.events for _, each, m in run_detectors(heard) if each is detector), ())


def _spans_s(heard: Performance, events: Sequence[Event]) -> np.ndarray:
    times_s = [heard.frames.time_s(frame) for e in events for frame in (e.first, e.stop)]
    return np.array(times_s).reshape(-1, 2)


def _swing_cents(heard: Performance, span_s: Sequence[float]) -> float:
    line = heard.centre[slice(*heard.frames_between(*span_s))]
    line = line[~np.isnan(line)]
    return 100 * float(np.abs(line - np.median(line)).mean()) if len(line) else 0.0


def event_places(pairing: Pairing, issue: str, detector: Detector, scale: Scale) -> list[Place]:
    """A place that only one take gave a chance to measure is left out."""
    first, second = pairing.first, pairing.second
    if scale.whole_take:
        return _whole_take(pairing, detector, scale)
    earlier, later = _events(first, detector), _events(second, detector)
    own_s = _spans_s(second, later)
    spans_s = np.concatenate(
        [_spans_s(first, earlier), np.vectorize(pairing.earlier_s, otypes=[float])(own_s)]
    )
    events, is_later = [*earlier, *later], np.arange(len(spans_s)) >= len(earlier)
    from_s, to_s = pairing.span_s
    starts_s, ends_s = spans_s.T
    sizes = np.array([scale.size(each.value) for each in events])
    free, places = (ends_s > from_s - _SAME_START_S) & (starts_s < to_s) & (ends_s > starts_s), []
    for at in np.argsort(-sizes, kind="stable"):
        if not free[at]:
            continue
        shared_s = np.minimum(ends_s, ends_s[at]) - np.maximum(starts_s, starts_s[at])
        there = shared_s >= _OVERLAP * np.minimum(ends_s - starts_s, ends_s[at] - starts_s[at])
        free &= ~there
        others = np.flatnonzero(there & (is_later != is_later[at]))
        if not len(others) and issue not in _ONLY_WHERE_HEARD:
            continue
        values = [
            events[at].value,
            events[others[sizes[others].argmax()]].value if len(others) else scale.ideal,
        ]
        before, after = values[::-1] if is_later[at] else values
        again_s = pairing.later_s(starts_s[at]), pairing.later_s(ends_s[at])
        # A wide scoop or wobble can pass for several clean notes, so the line itself must agree.
        if ISSUES[issue].mend == "level":
            wider = _swing_cents(second, again_s) - _swing_cents(first, spans_s[at])
            if wider * np.sign(after - before) < _WIDER_CENTS:
                before = after = events[at].value
        places.append(Place(before, after, again_s[0]))
    return places


def _whole_take(pairing: Pairing, detector: Detector, scale: Scale) -> list[Place]:
    first, (from_s, to_s) = pairing.first, pairing.span_s
    earlier, later = _events(first, detector), _events(pairing.second, detector)
    if not pairing.whole:  # measured again, on the same phrases, if it is a matter of phrases
        safe = first.without(detector.hazards)
        own = [
            p for p in safe.phrases if from_s <= first.frames.time_s((p.first + p.stop) / 2) <= to_s
        ]
        part = detector.measure(replace(safe, phrases=own, hazards={})) if own else None
        earlier = part.events if part and part.throughout else ()
    if not (earlier and later):
        return []
    before, after = (max(each, key=lambda e: scale.size(e.value)) for each in (earlier, later))
    return [Place(before.value, after.value, pairing.second.frames.time_s(after.first))]
