"""Measures that both a detector and the score read."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from coach.arrays import bridge, n_frames, smooth
from coach.issues.breath import ENDING, WAY_IN, long_phrases
from coach.issues.definition import DOUBT_CENTS, Event, Scale
from coach.issues.phonation import loud_cores, worded_passages
from coach.listening import harmonics
from coach.listening.analysis import Analysis
from coach.listening.notes import Note, Phrase
from coach.reference.matching import Outcome
from coach.reference.performance import Performance

FITTING_HZ = (4.5, 7.5)  # of a vibrato: 6 Hz is rated most fitting (J Voice 2012), with our margin
SAG = Scale("pitch drop", "cents", 0, 28, 75)
_MIN_HELD = n_frames(0.26)  # heuristic: a shorter note has no time to sink
_LAST_NOTE = n_frames(1.6)  # heuristic: of a very long note, only the end is the ending
_WAY_OUT = n_frames(0.1)  # every singer falls at the very end (Dai and Dixon)
_MAX_REBOUND_CENTS = 45.0  # heuristic: a pitch that comes back further is swinging
_STEP_CENTS = 50.0  # heuristic: a new note moves this far in 130 ms; a sag is slower
_SUNK_SEMITONES = 1.4  # heuristic: a lower note is another note
_FALL_OFF_CENTS = 170.0  # heuristic: a longer fall is an ornament


def _last_note(analysis: Analysis, phrase: Phrase) -> Note:
    """The note on which the phrase ends, even if it sank so far as to be cut in two."""
    index, notes = len(phrase.notes) - 1, phrase.notes
    while index and notes[index].first - notes[index - 1].stop <= 1:
        join = analysis.centre[notes[index].first - WAY_IN : notes[index].first + WAY_IN + 1]
        lower = 0 < notes[index - 1].midi - notes[index].midi < _SUNK_SEMITONES
        if not (lower and 100 * (join[0] - join[-1]) < _STEP_CENTS):
            break
        index -= 1
    return notes[index]


def _sag(analysis: Analysis, phrase: Phrase, targets: Sequence[Outcome]) -> Event | None:
    note = _last_note(analysis, phrase)
    first, stop = max(note.first + WAY_IN, phrase.stop - _LAST_NOTE), phrase.stop - _WAY_OUT
    if stop - first < _MIN_HELD:
        return None
    line = smooth(100 * bridge(analysis.centre[first:stop]), 5)
    half = len(line) // 2
    drop_cents = float(np.median(line[:half]) - np.median(line[-max(len(line) // 6, 3) :]))
    rebound_cents = float((line - np.minimum.accumulate(line))[half:].max())
    if rebound_cents > max(_MAX_REBOUND_CENTS, 0.8 * drop_cents) or drop_cents >= _FALL_OFF_CENTS:
        return None
    start = float(np.median(line[:half])) / 100
    # A fall on to the melody's note is no sag, nor is a wrong note one to hold.
    begun = bisect_left(targets, analysis.frames.time_s(stop), key=lambda each: each.start_s)
    if begun and 100 * abs(start - targets[begun - 1].midi) >= DOUBT_CENTS:
        return None
    step = drop_cents >= DOUBT_CENTS and not targets
    first = max(note.first, phrase.stop - ENDING)
    return Event(drop_cents, first, phrase.stop, start, {"step": step}, doubtful=step)


def sags(analysis: Performance) -> list[Event]:
    """Cents by which the last note of each long phrase sinks. Heuristic."""
    targets = analysis.targets
    return [sag for phrase in long_phrases(analysis) if (sag := _sag(analysis, phrase, targets))]


def ring_of_db(analysis: Analysis, notes: list[Note]) -> float:
    """dB of the harmonics from 2 to 3.6 kHz, which track ring (Omori et al. 1996)."""
    bands_db = analysis.frames.harmonic_db[loud_cores(analysis, notes), harmonics.HARMONIC_BANDS]
    return float(np.percentile(bands_db[:, -1], 75))  # on the brighter vowels


def ring_db(analysis: Analysis) -> float | None:
    """Of the words alone, since "oo" and humming are dark by nature."""
    passages = worded_passages(analysis)
    notes = [note for each in passages for note in each]
    return ring_of_db(analysis, notes) if len(passages) > 1 else None
