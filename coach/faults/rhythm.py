"""Tempo and pulse, only where a pulse was measured; and whether the notes join up."""

import numpy as np

from coach.faults.finding import Event, Measure, Tally
from coach.listening.analysis import Analysis
from coach.listening.arrays import drop_short, n_frames, runs, windows
from coach.listening.notes import Phrase

# All heuristic.
_PASSAGE_GAPS, _MEMORY_GAPS = 6, 48
_PULSE_LAG_PERCENT = 5.0
_PASSAGE_SHARE = 0.8  # of the worst change; the region covers all that comes this near it
_SILENT_DB = 22.0  # under the notes on both sides
_MIN_SILENCE, _MIN_SILENCE_IN_WORDS = n_frames(0.06), n_frames(0.11)  # a "p" or "t" is shorter
_MIN_LINE_NOTES, _MIN_LINE_S = 4, 1.5


def _pitch_at(analysis: Analysis, frame: int) -> float:
    return min(analysis.notes, key=lambda note: abs(note.first - frame)).midi


def _tempo_change(analysis: Analysis, issue: str, sign: int) -> Measure | None:
    pulse = analysis.pulse
    if pulse is None:
        return None
    # Slowing into the last note is ordinary musicianship.
    units_s = (pulse.gaps_s / pulse.units)[: -1 if sign < 0 else None]
    if len(units_s) < 2 * _PASSAGE_GAPS:
        return None
    passages_s = np.median(np.lib.stride_tricks.sliding_window_view(units_s, _PASSAGE_GAPS), axis=1)
    # Each passage is set against all that came before it.
    starts = np.arange(_PASSAGE_GAPS, len(passages_s))
    before_s = np.array(
        [np.median(units_s[max(start - _MEMORY_GAPS, 0) : start]) for start in starts]
    )
    change = sign * 100 * (before_s / passages_s[starts] - 1)
    # Short notes whose starts were missed can mimic a new tempo, so the pulse itself must move too.
    moved = np.array([np.median(pulse.unit_s[max(s - _MEMORY_GAPS, 0) : s]) for s in starts])
    moved = sign * 100 * (moved / pulse.unit_s[starts + _PASSAGE_GAPS - 1] - 1)
    change = np.minimum(change, moved + _PULSE_LAG_PERCENT)
    worst = int(change.argmax())
    nearly = change >= min(_PASSAGE_SHARE * change[worst], change[worst])
    begin, end = next(run for run in runs(nearly) if run[0] <= worst < run[1])
    first, stop = (
        int(pulse.first[starts[begin]]),
        int(pulse.stop[starts[end - 1] + _PASSAGE_GAPS - 1]),
    )
    way, verb = ("faster", "rush") if sign > 0 else ("slower", "drag")

    def word(t: Tally) -> str:
        passage = (
            f"the passage from {t.time} runs about {t.value:.0f}% {way} than your pulse before it"
        )
        return f"You {verb}: {passage}." if t.fault else f"Your tempo holds well; {passage}."

    event = Event(float(change.max()), first, stop, _pitch_at(analysis, first))
    return Measure(issue, [event], word)


def rushing(analysis: Analysis) -> Measure | None:
    return _tempo_change(analysis, "rushing", 1)


def dragging(analysis: Analysis) -> Measure | None:
    return _tempo_change(analysis, "dragging", -1)


def uneven_pulse(analysis: Analysis) -> Measure | None:
    pulse = analysis.pulse
    if pulse is None:
        return None
    # A late note lengthens one gap and shortens the next by as much. Anything else may be the tune.
    errors_ms = 1000 * (pulse.gaps_s - pulse.units * pulse.unit_s)
    pitch_of = {note.first: note.midi for note in analysis.notes}
    events = []
    for index in np.flatnonzero(pulse.stop[:-1] == pulse.first[1:]):
        before_ms, after_ms = errors_ms[index], errors_ms[index + 1]
        moved_ms = min(abs(before_ms), abs(after_ms)) if before_ms * after_ms < 0 else 0.0
        first, stop = int(pulse.stop[index]), int(pulse.stop[index + 1])
        events.append(Event(float(moved_ms), first, stop, pitch_of[first]))

    def word(t: Tally) -> str:
        if t.fault:
            return (
                f"{t.of('notes', 'starts', 'start')} off your own pulse, the furthest {t.where} "
                f"by about {t.value:.0f} ms."
            )
        return (
            f"Your pulse is even. The note furthest from it is {t.where}, by about {t.value:.0f} "
            "ms."
        )

    return Measure("uneven_pulse", events, word)


def _silent_percent(analysis: Analysis, phrase: Phrase) -> float:
    level_db = analysis.frames.level_db[phrase.first : phrase.stop]
    near_db = windows(level_db, n_frames(0.6)).max(axis=1)
    shortest = (
        _MIN_SILENCE_IN_WORDS if analysis.has_words(phrase.first, phrase.stop) else _MIN_SILENCE
    )
    return 100 * float(drop_short(level_db < near_db - _SILENT_DB, shortest).mean())


def choppy_line(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        if t.fault:
            return (
                f"{t.of('phrases', 'comes', 'come')} out in separate pieces: the one from {t.time} "
                f"is silent for {t.value:.0f}% of its length. Unless it is meant to be detached, "
                "join it up."
            )
        return (
            f"Your notes mostly join up. The phrase from {t.time} has the most gaps, "
            f"{t.value:.0f}% of its length."
        )

    events = [
        Event(_silent_percent(analysis, phrase), phrase.first, phrase.stop, phrase.notes[0].midi)
        for phrase in analysis.phrases
        if len(phrase.notes) >= _MIN_LINE_NOTES and phrase.duration_s >= _MIN_LINE_S
    ]
    return Measure("choppy_line", events, word)
