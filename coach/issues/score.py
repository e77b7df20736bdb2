"""One number for ordering takes: the skill that was heard, less the faults. All heuristic."""

import math
from collections.abc import Sequence

import numpy as np

from coach.arrays import HOP_S
from coach.issues import pitch
from coach.issues.finding import Finding
from coach.listening.analysis import Analysis

_MIN_FINDINGS = 2
_FREE_SIZE, _MAX_SIZE, _DECAY = 0.6, 3.0, 0.12
# Good singers do these on purpose, so they cost less.
_STYLE_COST = 0.4
_OFTEN_STYLE = {
    "scooping",
    "breathy_tone",
    "fading_phrase_ends",
    "hard_onsets",
    "uneven_vibrato",
}
_FLOOR = 0.45  # of the score, for a take with no fault and no sign of skill
_WEIGHTS = {
    "tuning": 3.0,
    "steadiness": 1.0,
    "vibrato": 2.0,
    "line": 1.5,
    "sustain": 1.5,
    "shape": 1.0,
}
_CHANCE_CENTS, _PRIOR_NOTES = 25.0, 6  # random pitches miss a scale by this; few notes prove little
_WANDER_CENTS, _LONG_NOTE_S, _FULL_PHRASE_S, _FULL_SWELL_DB = 60.0, 0.5, 5.0, 6.0
_FULL_NOTE_S = 1.2
_VIBRATO_HZ, _MIN_EXTENT_CENTS = (4.5, 7.5), 15.0


def skills(analysis: Analysis, findings: Sequence[Finding]) -> dict[str, float]:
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
            if _VIBRATO_HZ[0] <= each.rate_hz <= _VIBRATO_HZ[1]
            and each.extent_cents >= _MIN_EXTENT_CENTS
        )
        found["vibrato"] = 0.25 + 1.5 * swinging_s / long_s  # a straight tone is no failing
    if swells_db := events.get("no_phrase_shape"):
        found["shape"] = float(np.mean(swells_db)) / _FULL_SWELL_DB
    return {name: min(max(value, 0.0), 1.0) for name, value in found.items()}


def score(analysis: Analysis, findings: Sequence[Finding]) -> float | None:
    """From 0 to 5. What could not be measured counts as middling, not as perfect."""
    if len(findings) < _MIN_FINDINGS:
        return None
    heard = skills(analysis, findings)
    skill = sum(weight * heard.get(name, 0.5) for name, weight in _WEIGHTS.items())
    cost = sum(
        each.scale.trust
        * max(min(each.size, _MAX_SIZE) - _FREE_SIZE, 0)
        * (_STYLE_COST if each.issue in _OFTEN_STYLE else 1)
        for each in findings
    )
    return 5 * (_FLOOR + (1 - _FLOOR) * skill / sum(_WEIGHTS.values())) * math.exp(-_DECAY * cost)
