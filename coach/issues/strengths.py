"""The best thing measured in a take."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from coach.issues import ISSUES, pitch
from coach.issues.definition import LEVEL_HAZARDS, Event
from coach.issues.expression.flat_dynamics import level_range_db
from coach.issues.finding import Finding
from coach.issues.phonation.breathy_tone import breathiness
from coach.issues.technique.uneven_vibrato import FITTING_HZ, sustained_vibratos, vibrato_event
from coach.reference.performance import Performance
from coach.schema import N_SLOTS

# Heuristic: the value at which each is worth praising. Merit is 1 there.
_IN_TUNE_CENTS = 13.0  # ordinary singers average 19 (Mauch et al. 2014)
_STEADY_CENTS = 18.0  # under what listeners notice
_EVEN_VIBRATO_PERCENT = 7.0  # as the trained tuning singers have
_CLEAR_MARGIN_DB = 14.0  # well short of breathy
_CONTRAST_DB = 11.0  # heard as twice as loud
_EVEN_PULSE_MS = 25.0  # as near as note starts can be told
_LONG_PHRASE_S = 7.0  # sung phrases commonly last 3 to 8
_MIN_NOTES = 5  # heuristic: fewer are in tune by luck
_LONG_NOTE_S = 0.9  # heuristic: a shorter note is easy to hold
_LISTED_MERIT = 0.85  # heuristic: better to praise what the five cards do not already discuss


@dataclass(frozen=True)
class Praise:
    kind: str  # `coach.wording.strengths` has the sentence for each
    merit: float
    event: Event
    against: tuple[str, ...] = ()  # the issues that would contradict it


def find_strength(heard: Performance, findings: list[Finding]) -> Praise:
    faults = {finding.issue for finding in findings if finding.severity != "polish"}
    listed = {finding.issue for finding in findings[:N_SLOTS]}
    found = [*_of_pitch(heard), *_of_sound(heard.without(LEVEL_HAZARDS)), _longest_phrase(heard)]
    return max(
        (each for each in found if faults.isdisjoint(each.against)),
        key=lambda each: each.merit * (1 if listed.isdisjoint(each.against) else _LISTED_MERIT),
    )


def _lower_is_better(value: float, worthy: float) -> float:
    return 2 * worthy / (worthy + value)


def _of_pitch(heard: Performance) -> Iterator[Praise]:
    judged = pitch.judged_notes(heard)
    if heard.tuning and heard.tuning.clear and len(judged) >= _MIN_NOTES:
        error_cents = float(np.mean([abs(tuned.error_cents) for tuned in judged]))
        best = min(judged, key=lambda tuned: abs(tuned.error_cents) - 10 * tuned.note.core_s)
        event = Event.on(best.note, error_cents, notes=len(judged))
        merit = _lower_is_better(error_cents, _IN_TUNE_CENTS)
        yield Praise(
            "in_tune", merit, event, ("flat_notes", "sharp_notes", "missed_leaps", "key_drift")
        )

    if long := [note for note in heard.notes if note.core_s >= _LONG_NOTE_S]:
        note = max(long, key=lambda each: each.core_s)
        moved_cents = 100 * float(np.ptp(np.nanpercentile(heard.centre[note.core], [10, 90])))
        event = Event.on(note, moved_cents, length_s=note.duration_s)
        merit = _lower_is_better(moved_cents, _STEADY_CENTS)
        yield Praise("steady", merit, event, ("unsteady_pitch", "sagging_phrase_ends"))

    if fitting := [
        v for v in sustained_vibratos(heard) if FITTING_HZ[0] <= v.rate_hz <= FITTING_HZ[1]
    ]:
        vibrato = max(fitting, key=lambda each: len(each.turns))
        event = vibrato_event(heard, vibrato, vibrato.rate_hz)
        merit = _lower_is_better(100 * vibrato.unevenness, _EVEN_VIBRATO_PERCENT)
        yield Praise("vibrato", merit, event, ("uneven_vibrato",))

    if pulse := heard.pulse:
        error_ms = 1000 * float(np.mean(np.abs(pulse.gaps_s - pulse.units * pulse.unit_s)))
        longest = max(heard.phrases, key=lambda phrase: len(phrase.notes))
        event = Event(error_ms, longest.first, longest.stop, longest.notes[0].midi)
        merit = _lower_is_better(error_ms, _EVEN_PULSE_MS)
        yield Praise("pulse", merit, event, ("rushing", "dragging", "uneven_pulse"))


def _of_sound(heard: Performance) -> Iterator[Praise]:
    if passages := breathiness(heard).events:
        limit_db = ISSUES["breathy_tone"].detectors[0].scale.minor
        best = min(passages, key=lambda event: event.value)
        event = Event(
            best.value, best.first, best.stop, best.midi, {"under_db": limit_db - best.value}
        )
        merit = (limit_db - float(np.median([e.value for e in passages]))) / _CLEAR_MARGIN_DB
        yield Praise("clear", min(merit, 1.2), event, ("breathy_tone", "dull_tone"))

    if range_db := level_range_db(heard):
        loudest = max(heard.notes, key=lambda n: (n.held, heard.frames.level_db[n.core].mean()))
        against = ("flat_dynamics", "no_phrase_shape", "fading_phrase_ends")
        yield Praise(
            "contrast", min(range_db / _CONTRAST_DB, 1.1), Event.on(loudest, range_db), against
        )


def _longest_phrase(heard: Performance) -> Praise:
    """True of any take, so it is said when nothing else stands out."""
    phrase = max(heard.phrases, key=lambda each: each.duration_s)
    event = Event(phrase.duration_s, phrase.first, phrase.stop, phrase.notes[0].midi)
    # Never below 0.75, so that a middling measurement is not dressed up as praise.
    return Praise("line", float(np.clip(phrase.duration_s / _LONG_PHRASE_S, 0.75, 0.95)), event)
