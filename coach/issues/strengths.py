"""The best thing measured in a take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from coach.issues import CATEGORY_OF, ISSUES, pitch
from coach.issues.definition import LEVEL_HAZARDS, Event, Scale
from coach.issues.expression.flat_dynamics import level_range_db
from coach.issues.finding import Finding, measure_faults
from coach.issues.phonation.breathy_tone import breathiness
from coach.issues.technique.uneven_vibrato import FITTING_HZ, sustained_vibratos, vibrato_event
from coach.listening.intonation import misses_cents
from coach.listening.tone import BREATHY_FROM
from coach.reference.performance import Performance
from coach.schema import N_SLOTS
from coach.taxonomy import Category

# Heuristic: the value at which each is worth praising. Merit is 1 there.
_IN_TUNE_CENTS = 13.0  # ordinary singers average 19 (Mauch et al. 2014)
_STEADY_CENTS = 18.0  # under what listeners notice
_EVEN_VIBRATO_PERCENT = 7.0  # as the trained tuning singers have
_CLEAR_MARGIN = 25.0  # points of breathiness under the limit, as trained singers have
_CONTRAST_DB = 11.0  # heard as twice as loud
_EVEN_PULSE_MS = 25.0  # as near as note starts can be told
_MIN_NOTES = 5  # heuristic: fewer are in tune by luck
_LONG_NOTE_S = 0.9  # heuristic: a shorter note is easy to hold
_PRAISED_SIZE = 0.65  # heuristic: well short of a fault
_PRAISED_STANDING = 0.4  # heuristic: and better than most
_PRAISED_PLACES = 3  # heuristic: fewer go well by luck
_PITCH_LEAD = 0.4  # heuristic, of prominence: it is what singers most want to know
_WORTHY_MERIT = 0.9  # heuristic: a middling measurement is not dressed up as praise


@dataclass(frozen=True)
class Praise:
    kind: str  # `coach.wording.strengths` has the sentence for each
    category: Category
    merit: float
    event: Event
    against: tuple[str, ...] = ()  # the issues that would contradict it, in any area
    scale: Scale | None = None  # of its value, if a detector measured it


def find_strength(heard: Performance, findings: list[Finding]) -> Praise | None:
    """Never in an area with a fault, nor where one of the five cards points at a slip in it."""
    faults = [each for each in (*findings, *measure_faults(heard)) if each.is_fault]
    faulty = {CATEGORY_OF[each.issue] for each in faults}
    slips = {each.issue for each in (*faults, *findings[:N_SLOTS]) if each.past_limit}
    found = [
        each
        for each in (*_of_pitch(heard), *_of_sound(heard.without(LEVEL_HAZARDS)))
        if each.merit >= _WORTHY_MERIT
        and each.category not in faulty
        and slips.isdisjoint(each.against)
    ]
    if found:
        return max(found, key=lambda each: each.merit)
    for habit in good_habits(findings):
        if CATEGORY_OF[habit.issue] not in faulty and habit not in findings[:N_SLOTS]:
            best = habit.events[-1]
            event = replace(best, facts={"praise": ISSUES[habit.issue].praise.capitalize()})
            return Praise("habit", CATEGORY_OF[habit.issue], 0, event, scale=habit.scale)
    return _longest_phrase(heard, faults)


def good_habits(findings: Sequence[Finding]) -> list[Finding]:
    """Best first. Never in an area that has a fault, so that no card contradicts them."""
    faulty = {CATEGORY_OF[each.issue] for each in findings if each.is_fault}
    good = (
        each
        for each in findings
        if ISSUES[each.issue].praise
        and CATEGORY_OF[each.issue] not in faulty
        and each.size <= _PRAISED_SIZE
        and (each.standing or 0) <= _PRAISED_STANDING
        and (each.scale.whole_take or len(each.events) >= _PRAISED_PLACES)
    )
    return sorted(
        good,
        key=lambda each: (
            each.prominence - _PITCH_LEAD * (CATEGORY_OF[each.issue] == Category.PITCH)
        ),
    )


def _lower_is_better(value: float, worthy: float) -> float:
    return 2 * worthy / (worthy + value)


def _of_pitch(heard: Performance) -> Iterator[Praise]:
    held = [note for note in heard.notes if note.held]
    if heard.holds_a_scale and len(held) >= _MIN_NOTES and (judged := pitch.judged_notes(heard)):
        against_melody = [abs(tuned.error_cents) for tuned in judged]
        error_cents = float(np.mean(against_melody if heard.match else misses_cents(held)))
        best = min(judged, key=lambda tuned: abs(tuned.error_cents) - 10 * tuned.note.core_s)
        merit = _lower_is_better(error_cents, _IN_TUNE_CENTS)
        event = Event.on(best.note, error_cents)
        yield Praise("in_tune", Category.PITCH, merit, event, ("off_centre_notes", "missed_leaps"))

    if long := [note for note in heard.notes if note.core_s >= _LONG_NOTE_S]:
        note = max(long, key=lambda each: each.core_s)
        moved_cents = 100 * float(np.ptp(np.nanpercentile(heard.centre[note.core], [10, 90])))
        event = Event.on(note, moved_cents, length_s=note.duration_s)
        merit = _lower_is_better(moved_cents, _STEADY_CENTS)
        yield Praise(
            "steady", Category.PITCH, merit, event, ("unsteady_pitch", "sagging_phrase_ends")
        )

    if fitting := [
        v for v in sustained_vibratos(heard) if FITTING_HZ[0] <= v.rate_hz <= FITTING_HZ[1]
    ]:
        vibrato = max(fitting, key=lambda each: len(each.turns))
        event = vibrato_event(heard, vibrato, vibrato.rate_hz)
        merit = _lower_is_better(100 * vibrato.unevenness, _EVEN_VIBRATO_PERCENT)
        yield Praise("vibrato", Category.TECHNIQUE, merit, event, ("uneven_vibrato",))

    if pulse := heard.pulse:
        error_ms = 1000 * float(np.mean(np.abs(pulse.gaps_s - pulse.units * pulse.unit_s)))
        longest = max(heard.phrases, key=lambda phrase: len(phrase.notes))
        event = Event(error_ms, longest.first, longest.stop, longest.notes[0].midi)
        merit = _lower_is_better(error_ms, _EVEN_PULSE_MS)
        yield Praise(
            "pulse", Category.RHYTHM, merit, event, ("rushing", "dragging", "uneven_pulse")
        )


def _of_sound(heard: Performance) -> Iterator[Praise]:
    if passages := breathiness(heard).events:
        event = min(passages, key=lambda each: each.value)
        merit = (BREATHY_FROM - float(np.median([e.value for e in passages]))) / _CLEAR_MARGIN
        yield Praise(
            "clear", Category.PHONATION, min(merit, 1.2), event, ("breathy_tone", "dull_tone")
        )

    if range_db := level_range_db(heard):
        loudest = max(heard.notes, key=lambda n: (n.held, heard.frames.level_db[n.core].mean()))
        against = ("flat_dynamics", "no_phrase_shape", "fading_phrase_ends")
        yield Praise(
            "contrast",
            Category.EXPRESSION,
            min(range_db / _CONTRAST_DB, 1.1),
            Event.on(loudest, range_db),
            against,
        )


def _longest_phrase(heard: Performance, faults: list[Finding]) -> Praise | None:
    """True of nearly any take, so it is said when nothing else stands out."""
    breaks = [
        event
        for each in faults
        if each.issue in ("choppy_line", "broken_phrases", "fading_phrase_ends")
        for event in each.events[: each.past_limit]
    ]
    whole = (
        p for p in heard.phrases if not any(e.first < p.stop and p.first < e.stop for e in breaks)
    )
    if not (phrase := max(whole, key=lambda each: each.duration_s, default=None)):
        return None
    event = Event(phrase.duration_s, phrase.first, phrase.stop, phrase.notes[0].midi)
    return Praise("line", Category.BREATH, 0, event)
