"""How phrases end, and how loud the breaths between them are."""

from itertools import pairwise

import numpy as np

from coach.arrays import HOP_S, bridge, n_frames, smooth
from coach.issues.finding import Event, Measure, Tally
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE, Note, Phrase

# All heuristic.
_LONG_PHRASE_S = 1.5
_MIN_HELD, _LAST_NOTE, _HEARD = n_frames(0.26), n_frames(1.6), n_frames(1.2)
_WAY_IN, _WAY_OUT = n_frames(0.06), n_frames(0.1)
_TAIL, _BODY = (n_frames(0.5), n_frames(0.1)), (n_frames(2.2), n_frames(0.9))  # before the end
_MAX_REBOUND_CENTS = 45.0
_STEP_CENTS, _SUNK_SEMITONES = 50.0, 1.4  # a new note moves this far in 130 ms; a sag is slower
_SIDE, _SPLIT_MS, _SAME_NOTE_SEMITONES = n_frames(0.13), (250.0, 900.0), 0.6
_VOWEL_BANDS, _SAME_VOWEL_DB = 14, 2.6
_FALL_OFF_CENTS = 170.0  # a longer fall is an ornament


def _long_phrases(analysis: Analysis) -> list[Phrase]:
    return [
        p for p in analysis.phrases if p.duration_s >= _LONG_PHRASE_S and analysis.ends_freely(p)
    ]


def _last_note(analysis: Analysis, phrase: Phrase) -> Note:
    """The note on which the phrase ends, even if it sank so far as to be cut in two."""
    index, notes = len(phrase.notes) - 1, phrase.notes
    while index and notes[index].first - notes[index - 1].stop <= 1:
        join = analysis.centre[notes[index].first - _WAY_IN : notes[index].first + _WAY_IN + 1]
        lower = 0 < notes[index - 1].midi - notes[index].midi < _SUNK_SEMITONES
        if not (lower and 100 * (join[0] - join[-1]) < _STEP_CENTS):
            break
        index -= 1
    return notes[index]


def _sag(analysis: Analysis, phrase: Phrase) -> Event | None:
    """How far the last note sinks, leaving out the fall that every singer has at the very end."""
    note = _last_note(analysis, phrase)
    first, stop = max(note.first + _WAY_IN, phrase.stop - _LAST_NOTE), phrase.stop - _WAY_OUT
    if stop - first < _MIN_HELD:
        return None
    line = smooth(100 * bridge(analysis.centre[first:stop]), 5)
    half = len(line) // 2
    drop_cents = float(np.median(line[:half]) - np.median(line[-max(len(line) // 6, 3) :]))
    rebound_cents = float((line - np.minimum.accumulate(line))[half:].max())
    # A pitch that comes back up is swinging, not sinking.
    if rebound_cents > max(_MAX_REBOUND_CENTS, 0.8 * drop_cents) or drop_cents >= _FALL_OFF_CENTS:
        return None
    start = float(np.median(line[:half])) / 100
    return Event(drop_cents, max(note.first, phrase.stop - _HEARD), phrase.stop, start)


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

    events = [sag for phrase in _long_phrases(analysis) if (sag := _sag(analysis, phrase))]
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
        body, tail = (
            slice(max(phrase.stop - a, phrase.first), phrase.stop - b) for a, b in (_BODY, _TAIL)
        )
        if sung[tail].sum() >= EDGE and sung[body].any():
            drop_db = np.median(level_db[body][sung[body]]) - np.median(level_db[tail][sung[tail]])
            events.append(
                Event(float(drop_db), phrase.stop - _HEARD, phrase.stop, phrase.notes[-1].midi)
            )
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


def broken_phrases(analysis: Analysis) -> Measure | None:
    """A pause with the same note and vowel, at full voice, on both sides: a syllable in two."""

    def word(t: Tally) -> str:
        pause = f"{t.where} stops for {t.value / 1000:.1f} seconds and goes on with the same vowel"
        if t.fault:
            return f"A pause seems to split a word: {pause}. A repeated word sounds the same."
        return f"Your line is mostly unbroken. At most, {pause}."

    frames, events = analysis.frames, []
    for before, after in pairwise(analysis.notes):
        gap_ms, long_enough = (
            1000 * HOP_S * (after.first - before.stop),
            min(before.core_s, after.core_s) >= _SIDE * HOP_S,
        )
        if not (
            long_enough
            and _SPLIT_MS[0] <= gap_ms <= _SPLIT_MS[1]
            and analysis.has_words(before.first, after.stop)
        ):
            continue
        sides = (
            slice(before.stop - _WAY_IN - _SIDE, before.stop - _WAY_IN),
            slice(after.first + _WAY_IN, after.first + _WAY_IN + _SIDE),
        )
        one_db, other_db = (frames.band_db[side, :_VOWEL_BANDS].mean(axis=0) for side in sides)
        same_note = abs(before.midi - after.midi) < _SAME_NOTE_SEMITONES
        if same_note and np.abs(one_db - other_db).mean() < _SAME_VOWEL_DB:
            events.append(Event(gap_ms, sides[0].start, sides[1].stop, before.midi))
    return Measure("broken_phrases", events, word, sure=False)
