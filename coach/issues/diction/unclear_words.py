"""Words of the lyrics that do not come across."""

from itertools import pairwise

import numpy as np

from coach.issues.definition import (
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
)
from coach.reference.performance import Performance

_PASSAGE_WORDS = 8  # heuristic: about a line


def _measure(analysis: Performance) -> Measure | None:
    """The percentage of each passage's words that a speech recogniser missed. Listeners mishear a
    quarter of well-sung words (Collister and Huron 2008); we allow double."""
    words, events = analysis.words_sung, []
    if len(words) < _PASSAGE_WORDS - 2:
        return None
    counts = {"words": len(words), "missed": sum(not word.heard for word in words)}
    # Passages overlap by half, so that no lost line is split between two.
    halves = np.array_split(np.arange(len(words)), max(2 * len(words) // _PASSAGE_WORDS, 2))
    for rows in map(np.concatenate, pairwise(halves)):
        missed = [words[row] for row in rows if not words[row].heard]
        shown, percent = missed or [words[row] for row in rows], 100 * len(missed) / len(rows)
        first, stop = analysis.frames_between(shown[0].start_s, shown[-1].end_s)
        facts = {**counts, "lost": [word.text for word in missed[:6]]}
        events.append(Event(percent, first, stop, analysis.pitch_at(first), facts))
    return Measure(events)


_MISSED = (
    "speech recogniser missed {missed} of your {words} words, most of all from {time}: "
    "{lost:quoted}. It is a weak listener, so ask a person too."
)
_DETECTOR = Detector(
    _measure,
    Scale("words missed in a passage", "%", 0, 50, 100),
    Said(
        "Some words do not come across: a " + _MISSED,
        "Some words are hard to make out, most of all {around}: {lost:quoted}. A computer judged "
        "this, so ask a person too.",
    ),
    Said("A " + _MISSED, "A computer found your words hardest {around}: {lost:quoted}."),
)
ISSUE = Issue(
    "Unclear words",
    "Clearer words",
    [_DETECTOR],
    Drill(
        do="Speak the line from {time} slowly, as if to someone across the room. Chant it on "
        "{easy}, finishing the last consonant of every word, then restore the melody.",
        dose="Three times each way, about two minutes, at an easy volume.",
        check="a friend who does not know the song can write the line down from your recording.",
        tones=("chant", "phrase"),
    ),
    moment="unclear words",
    subject="words",
    gist="some words do not come across",
    praise="your words come across",
)
