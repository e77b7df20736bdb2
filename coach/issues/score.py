"""One number for ordering takes: the skill that was heard, less the faults. All heuristic."""

import math
from collections.abc import Sequence

import numpy as np

from coach.arrays import HOP_S
from coach.issues import ISSUES, pitch
from coach.issues.finding import Finding
from coach.issues.technique.uneven_vibrato import FITTING_HZ
from coach.reference.performance import Performance

_MIN_FINDINGS = 2  # fewer say too little
_FREE_SIZE = 0.6  # a smaller finding costs nothing
_MAX_SIZE = 3.0  # so that one finding cannot take all
_DECAY = 0.12  # of the score, for each unit of size
_STYLE_COST = 0.4  # of the cost, for what is often style
_FLOOR = 0.45  # of the score, for a take with no fault and no sign of skill
_WEIGHTS = {"tuning": 3, "steadiness": 1, "vibrato": 2, "line": 1.5, "sustain": 1.5, "shape": 1}
_CHANCE_CENTS = 25.0  # random pitches miss a scale by this
_PRIOR_NOTES = 6  # few notes prove little
_WANDER_CENTS = 60.0  # no steadiness is left
_LONG_NOTE_S = 0.5  # has room for a vibrato
_FULL_PHRASE_S = 5.0  # earns full marks
_FULL_SWELL_DB = 6.0  # likewise
_FULL_NOTE_S = 1.2  # likewise
_MIN_EXTENT_CENTS = 15.0  # narrower is no vibrato


def skills(analysis: Performance, findings: Sequence[Finding]) -> dict[str, float]:
    """Each from 0 to 1, where it could be measured."""
    events = {each.issue: [event.value for event in each.events] for each in findings}
    phrases_s = [phrase.duration_s for phrase in analysis.phrases]
    notes_s = [note.duration_s for note in analysis.notes]
    found = {
        "line": float(np.average(phrases_s, weights=phrases_s)) / _FULL_PHRASE_S,
        "sustain": float(np.average(notes_s, weights=notes_s)) / _FULL_NOTE_S,
    }
    if errors := [abs(tuned.error_cents) for tuned in pitch.judged_notes(analysis)]:
        measured = 1.2 - float(np.mean(errors)) / _CHANCE_CENTS
        found["tuning"] = (len(errors) * measured + _PRIOR_NOTES / 2) / (len(errors) + _PRIOR_NOTES)
    if wanders := events.get("unsteady_pitch"):
        found["steadiness"] = 1 - float(np.mean(wanders)) / _WANDER_CENTS
    if long_s := sum(note.duration_s for note in analysis.notes if note.duration_s >= _LONG_NOTE_S):
        swinging_s = HOP_S * sum(
            float(each.turns[-1] - each.turns[0])
            for each in analysis.vibratos
            if FITTING_HZ[0] <= each.rate_hz <= FITTING_HZ[1]
            and each.extent_cents >= _MIN_EXTENT_CENTS
        )
        found["vibrato"] = 0.25 + 1.5 * swinging_s / long_s  # a straight tone is no failing
    if swells_db := events.get("no_phrase_shape"):
        found["shape"] = float(np.mean(swells_db)) / _FULL_SWELL_DB
    return {name: min(max(value, 0.0), 1.0) for name, value in found.items()}


def score(analysis: Performance, findings: Sequence[Finding]) -> float | None:
    """From 0 to 5. What could not be measured counts as middling, not as perfect."""
    if len(findings) < _MIN_FINDINGS:
        return None
    heard = skills(analysis, findings)
    skill = sum(weight * heard.get(name, 0.5) for name, weight in _WEIGHTS.items())
    cost = sum(
        each.scale.trust
        * max(min(each.size, _MAX_SIZE) - _FREE_SIZE, 0)
        * (_STYLE_COST if ISSUES[each.issue].often_style else 1)
        for each in findings
    )
    return 5 * (_FLOOR + (1 - _FLOOR) * skill / sum(_WEIGHTS.values())) * math.exp(-_DECAY * cost)
