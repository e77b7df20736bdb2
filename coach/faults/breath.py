"""How phrases end, and how loud the breaths between them are."""

import numpy as np

from coach.faults.finding import Event, Measure, Tally
from coach.listening.analysis import Analysis
from coach.listening.arrays import bridge, n_frames
from coach.listening.notes import EDGE, Phrase

# All heuristic.
_LONG_PHRASE_S = 1.5
_MIN_LAST_NOTE_S = 0.45
_TAIL = n_frames(0.7)
_MAX_REBOUND_CENTS = 35.0
_OVERSHOOT_CENTS = 30.0
_FALL_OFF_CENTS = 150.0  # a longer fall is an ornament


def _long_phrases(analysis: Analysis) -> list[Phrase]:
    return [
        p for p in analysis.phrases if p.duration_s >= _LONG_PHRASE_S and analysis.ends_freely(p)
    ]


def _sag_cents(analysis: Analysis, phrase: Phrase) -> float | None:
    """How far the last note sinks, leaving out the fall that every singer has at the very end."""
    note = phrase.notes[-1]
    if note.duration_s < _MIN_LAST_NOTE_S:
        return None
    line = 100 * bridge(analysis.centre[note.first : note.stop])[EDGE:-EDGE]
    rebound_cents = float((line - np.minimum.accumulate(line))[len(line) // 3 :].max())
    third = len(line) // 3
    # Settling from an overshoot on to the note is not a sag, so the start may not lie far above it.
    start = min(
        np.median(line[: len(line) // 2]), np.median(line[third : 2 * third]) + _OVERSHOOT_CENTS
    )
    drop_cents = float(start - np.median(line[-max(len(line) // 4, 2) :]))
    # A pitch that comes back up is swinging, not sinking.
    swings = rebound_cents > max(_MAX_REBOUND_CENTS, 0.7 * drop_cents)
    return None if swings or drop_cents >= _FALL_OFF_CENTS else drop_cents


def sagging_phrase_ends(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        if t.fault:
            return (
                f"{t.of('long phrases', 'sinks', 'sink')} on the last note: {t.where} drops by "
                f"about {t.value:.0f} cents before it ends."
            )
        return (
            f"Your phrases stay up to the end. The last note that dips most is {t.where}, by about "
            f"{t.value:.0f} cents."
        )

    events = [
        Event.on(phrase.notes[-1], sag_cents)
        for phrase in _long_phrases(analysis)
        if (sag_cents := _sag_cents(analysis, phrase)) is not None
    ]
    return Measure("sagging_phrase_ends", events, word)


def fading_phrase_ends(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        if t.fault:
            return (
                f"{t.of('long phrases', 'dies', 'die')} away early: the ending on {t.where} is "
                f"about {t.value:.0f} dB softer than the rest of its phrase. If that is not on "
                "purpose, carry it through."
            )
        return (
            f"Fading out is not a habit of yours. The ending that drops most is on {t.where}, "
            f"about {t.value:.0f} dB under its phrase."
        )

    level_db, sung = analysis.frames.level_db, ~np.isnan(analysis.midi)
    events = []
    for phrase in _long_phrases(analysis):
        split = phrase.stop - _TAIL
        body, tail = slice(phrase.first, split), slice(split, phrase.stop - EDGE)
        if sung[tail].sum() >= EDGE and sung[body].any():
            drop_db = np.median(level_db[body][sung[body]]) - np.median(level_db[tail][sung[tail]])
            events.append(Event(float(drop_db), split, phrase.stop, phrase.notes[-1].midi))
    return Measure("fading_phrase_ends", events, word)


def noisy_breaths(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        if t.fault:
            return (
                f"{t.of('audible breaths', 'is', 'are')} loud: the one at {t.time} is only about "
                f"{abs(t.value):.0f} dB under the singing after it."
            )
        return (
            f"Loud breaths are not a habit of yours. The most audible, at {t.time}, is about "
            f"{abs(t.value):.0f} dB under the singing."
        )

    events = [
        Event(breath.level_db, breath.first, breath.stop, breath.phrase.notes[0].midi)
        for breath in analysis.breaths
        if breath.level_db < 0
    ]
    return Measure("noisy_breaths", events, word)
