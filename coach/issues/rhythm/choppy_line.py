"""A line that comes out in separate pieces."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from coach.arrays import HOP_S, n_frames, runs, windows
from coach.issues.definition import (
    MASKING,
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
    Stretch,
)
from coach.listening.analysis import Analysis
from coach.listening.check import Hazard
from coach.listening.notes import EDGE

_SILENT_DB = 28.0  # heuristic: this far under the notes on both sides is silence
_NEAR = n_frames(0.8)  # heuristic: reaches those notes
_GAP = (n_frames(0.048), n_frames(0.4))  # heuristic: longer is a breath
_GAPS_IN_A_ROW = 3  # heuristic: one or two may be consonants
_MAX_LINE = n_frames(3.0)  # heuristic: gaps further apart are not heard as a row
_LEAD = n_frames(0.25)  # of the notes round the gaps, to hear them by
_CLOSURE_MS = 32.0  # heuristic: with words, this much of a gap is put down to a "p" or a "t"
_HEARD_MS = 45.0  # heuristic
_MIN_LINE_NOTES = 4  # enough to hold that many gaps
_MIN_LINE_S = 1.5  # heuristic: shorter is no line


def _lines(analysis: Analysis) -> list[Event]:
    """Lines with three short silences or more, valued by the third longest."""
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
    events: list[Event] = []
    for at, (opens, _) in enumerate(gaps):
        near = gaps[at : bisect_left(gaps, opens + _MAX_LINE, key=lambda gap: gap[1])]
        # The longest, or a consonant between two silences would hide them.
        row = sorted(sorted(near, key=lambda gap: gap[0] - gap[1])[:_GAPS_IN_A_ROW])
        if len(row) < _GAPS_IN_A_ROW or row[0][0] != opens:
            continue
        first, stop = max(opens - _LEAD, 0), row[-1][1] + _LEAD
        gap_ms = 1000 * HOP_S * min(end - start for start, end in row)
        facts = {"words": analysis.has_words(first, stop), "gap_ms": gap_ms}
        value = gap_ms - _CLOSURE_MS * facts["words"]
        event = Event(value, first, stop, analysis.pitch_at(first), facts)
        # One choppy line is one place, however many its gaps.
        if events and first < events[-1].stop and min(events[-1].value, value) >= _HEARD_MS:
            worse = max(before := events.pop(), event, key=lambda each: each.value)
            event = replace(worse, first=before.first, stop=stop, midi=before.midi)
        events.append(event)
    return events


def _measure(analysis: Analysis) -> Measure:
    """Milliseconds of silence between notes within a phrase. Heuristic."""
    joined = [
        Event(0.0, phrase.first, phrase.stop, phrase.notes[0].midi, {"words": False, "gap_ms": 0})
        for phrase in analysis.phrases
        if len(phrase.notes) >= _MIN_LINE_NOTES and phrase.duration_s >= _MIN_LINE_S
    ]
    return Measure([*_lines(analysis), *joined], joins=True)


_DETECTOR = Detector(
    _measure,
    Scale("silence between notes", "ms", 0, _HEARD_MS, 220),
    Said(
        "The line from {time} comes out in separate pieces: three silences, of "
        "{gap_ms:.0f} ms or more, part its notes. Unless it is meant to be detached, join it up."
        "{words}",
        "{Around}, there are little silences between the notes. Join them up, unless you mean it."
        "{words}",
    ),
    Said(
        "Your line is least joined from {time}, with silences of {gap_ms:.0f} ms or more "
        "between the notes.",
        "{Around}, there are little silences between the notes.",
    ),
    Stretch(
        Said(
            "The phrase from {time} is joined up. The next step is to keep it so at half speed, "
            "where any bump shows.",
            "{In}, your notes are joined up. The next step is to keep them so at half speed, where "
            "any bump shows.",
        ),
        Drill(
            do="Sing the phrase from {time} at half speed, first on its vowels alone and then with "
            "its words. Add a breath where you need one.",
            dose="Twice each way, about two minutes.",
            check="each note flows into the next with no dip in volume.",
            tones=("slow phrase",),
        ),
    ),
    clauses={"words": " A long “p” or “t” can leave such a gap: make it quick."},
    hazards=MASKING | {Hazard.NO_TREBLE},  # with no treble, an "s" is a silence
)
ISSUE = Issue(
    "Choppy line",
    "A smoother line",
    [_DETECTOR],
    Drill(
        do="Sing the phrase from {time} on one unbroken lip trill or hum, then on its vowels "
        "alone. Bring any consonants back late and quickly, so that each vowel lasts until "
        "the next note.",
        dose="Twice each way, about two minutes.",
        check="the waveform shows one continuous shape for the phrase, not separate blocks.",
        tones=("slow phrase", "phrase"),
    ),
    styles={"classical": -0.3},
    moment="choppy line",
    gist="the notes do not always join up",
    praise="you keep your notes joined up",
)
