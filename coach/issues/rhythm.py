"""Changes of tempo, and whether the notes join up."""

from functools import partial

import numpy as np

from coach.arrays import HOP_S, n_frames, runs, windows
from coach.issues.finding import Event, Measure, Tally
from coach.issues.scales import SCALES
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE
from coach.listening.tempo import find_new_tempo

# All heuristic.
_PASSAGE_GAPS, _MEMORY_GAPS = 6, 48
_PULSE_LAG_PERCENT = 5.0
_PASSAGE_SHARE = 0.8  # of the worst change; the region covers all that comes this near it
_SILENT_DB, _NEAR = 28.0, n_frames(0.8)  # under the notes on both sides
_GAP = (n_frames(0.048), n_frames(0.4))  # longer is a breath
_GAPS_IN_A_ROW, _MAX_LINE, _LEAD = 3, n_frames(3.0), n_frames(0.25)
_CLOSURE_MS = 16.0  # with words, this much of a gap is put down to a "p" or a "t"
_MIN_LINE_NOTES, _MIN_LINE_S = 4, 1.5


def _pitch_at(analysis: Analysis, frame: int) -> float:
    return min(analysis.notes, key=lambda note: abs(note.first - frame)).midi


def tempo_words(sign: int, t: Tally) -> str:
    way, verb = ("faster", "rush") if sign > 0 else ("slower", "drag")
    passage = f"the passage from {t.time} runs about {t.value:.0f}% {way} than what came before it"
    if t.fault:
        return f"You {verb}: {passage}. If the song changes pace there, ignore this."
    return f"Your tempo holds well; {passage}."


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
    event = Event(float(change.max()), first, stop, _pitch_at(analysis, first))
    return Measure(issue, [event], partial(tempo_words, sign))


def _tempo(analysis: Analysis, issue: str, sign: int) -> Measure | None:
    if analysis.match:  # the tune says what the tempo should do
        return None
    by_pulse = _tempo_change(analysis, issue, sign)
    if by_pulse and by_pulse.events[0].value >= SCALES[issue].minor:
        return by_pulse
    if (new := find_new_tempo(analysis.frames, analysis.phrases, sign)) is None:
        return by_pulse
    event = Event(new.percent, new.first, new.stop, _pitch_at(analysis, new.first))
    return Measure(issue, [event], partial(tempo_words, sign), sure=False)


def rushing(analysis: Analysis) -> Measure | None:
    return _tempo(analysis, "rushing", 1)


def dragging(analysis: Analysis) -> Measure | None:
    return _tempo(analysis, "dragging", -1)


def _lines(analysis: Analysis) -> list[Event]:
    """Each three short silences in a row, valued by the shortest. One or two may be consonants."""
    level_db = analysis.frames.level_db
    inside = np.zeros(len(level_db), bool)
    for phrase in analysis.phrases:
        inside[phrase.first : phrase.stop] = True
    silent = level_db < windows(level_db, _NEAR).max(axis=1) - _SILENT_DB
    gaps = [
        (first, stop)
        for first, stop in runs(silent)
        if _GAP[0] <= stop - first <= _GAP[1]
        and inside[max(first - EDGE, 0) : first].any()
        and inside[stop : stop + EDGE].any()
    ]
    events = []
    for index in range(len(gaps) - _GAPS_IN_A_ROW + 1):
        row = gaps[index : index + _GAPS_IN_A_ROW]
        first, stop = max(row[0][0] - _LEAD, 0), row[-1][1] + _LEAD
        if row[-1][1] - row[0][0] < _MAX_LINE:
            shortest_ms = 1000 * HOP_S * min(end - start for start, end in row)
            shortest_ms -= _CLOSURE_MS * analysis.has_words(first, stop)
            events.append(Event(shortest_ms, first, stop, _pitch_at(analysis, first)))
    return events


def choppy_line(analysis: Analysis) -> Measure | None:
    def word(t: Tally) -> str:
        gaps = f"three notes in a row are parted by silences of {t.value:.0f} ms or more"
        if t.fault:
            return (
                f"The line from {t.time} comes out in separate pieces: {gaps}. Unless it is meant "
                "to be detached, join it up."
            )
        return f"Your notes mostly join up. From {t.time}, {gaps}."

    joined = [
        Event(0.0, phrase.first, phrase.stop, phrase.notes[0].midi)
        for phrase in analysis.phrases
        if len(phrase.notes) >= _MIN_LINE_NOTES and phrase.duration_s >= _MIN_LINE_S
    ]
    return Measure("choppy_line", [*_lines(analysis), *joined], word, joins=True)
