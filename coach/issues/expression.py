"""Loud and soft, across the take and inside each phrase. Level is relative, never absolute."""

import numpy as np

from coach.arrays import n_frames, smooth
from coach.issues.finding import Event, Measure, Tally, beyond_consonants
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE

# All heuristic.
_MIN_DYNAMICS_S, _MIN_NOTES = 5.0, 3
_SHAPED_PHRASE_S = 2.0
_SWELL = n_frames(0.4)
_MIN_LAST_NOTE_S = 0.35


def level_range_db(analysis: Analysis) -> float | None:
    """From the softer tenth of the notes to the louder tenth."""
    notes = analysis.notes
    if analysis.sung_s < _MIN_DYNAMICS_S or len(notes) < _MIN_NOTES:
        return None
    levels_db = [np.median(analysis.frames.level_db[note.core]) for note in notes]
    return float(np.ptp(np.percentile(levels_db, [10, 90])))


def flat_dynamics(analysis: Analysis) -> Measure | None:
    range_db = level_range_db(analysis)
    if range_db is None:
        return None

    def word(t: Tally) -> str:
        spread = f"your louder and softer notes are about {t.value:.1f} dB apart"
        if t.fault:
            return (
                f"The take stays at one volume: {spread}. Listen from {t.time}. A recorder's "
                "automatic level can do this too."
            )
        return f"There is contrast: {spread}. The phrase from {t.time} has room to try more."

    phrase = max(analysis.phrases, key=lambda each: each.duration_s)
    event = Event(
        range_db, phrase.first, phrase.stop, float(np.median([n.midi for n in phrase.notes]))
    )
    return Measure("flat_dynamics", [event], word, throughout=True)


def no_phrase_shape(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        swell = f"rises and falls by only about {t.value:.1f} dB"
        if t.fault:
            return (
                f"{t.of('long phrases', 'goes', 'go')} by with no peak: the one from {t.time} "
                f"{swell}."
            )
        return (
            f"The phrase from {t.time} has the least shape: it rises and falls by about "
            f"{t.value:.1f} dB. A clearer peak would give it more direction."
        )

    events = []
    for phrase in analysis.phrases:
        index = np.concatenate([np.arange(n.core.start, n.core.stop) for n in phrase.notes])
        index = index[(index >= phrase.first + EDGE) & (index < phrase.stop - EDGE)]
        if phrase.duration_s >= _SHAPED_PHRASE_S and len(index) > 2 * _SWELL:
            swell_db = float(np.ptp(smooth(analysis.frames.level_db[index], _SWELL)))
            events.append(
                Event(swell_db, phrase.first, phrase.stop, max(n.midi for n in phrase.notes))
            )
    return Measure("no_phrase_shape", events, word)


def abrupt_endings(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        if t.fault:
            return (
                f"{t.of('held endings', 'is', 'are')} cut off: {t.where} goes from full voice to "
                f"silence in about {t.value:.0f} ms."
            )
        return (
            f"Cutting notes off is not a habit of yours. The quickest ending is {t.where}, gone in "
            f"about {t.value:.0f} ms."
        )

    events = [
        Event.on(phrase.notes[-1], decay_ms)
        for phrase in analysis.phrases
        if analysis.ends_freely(phrase)
        and phrase.notes[-1].duration_s >= _MIN_LAST_NOTE_S
        and (decay_ms := analysis.decay_ms[phrase.first]) is not None
    ]
    return Measure("abrupt_endings", events, word, repeats=beyond_consonants(analysis, events))
