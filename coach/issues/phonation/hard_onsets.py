"""Phrases that start with a bump."""

from coach.issues.definition import (
    LEVEL_HAZARDS,
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Scale,
)
from coach.listening.analysis import Analysis

_MIN_ONSET_NOTE_S = 0.15  # heuristic: a shorter note never reaches a full level


def _measure(analysis: Analysis) -> Measure:
    """Milliseconds from silence to full voice at each phrase's start. Attack time separates hard
    onsets (Watson, Baken and Roark); the limits are heuristic."""
    events = [
        Event.on(phrase.notes[0], rise_ms)
        for phrase in analysis.phrases
        if analysis.starts_freely(phrase)
        and phrase.notes[0].duration_s >= _MIN_ONSET_NOTE_S
        and (rise_ms := analysis.rise_ms[phrase.first]) is not None
    ]
    return Measure(events)


_DETECTOR = Detector(
    _measure,
    Scale("rise time", "ms", 80, 18, 5, 0.55, repeats=2),
    fault="{some:phrases|starts|start} with a bump: {where} jumps from silence to full voice "
    "in about {value:.0f} ms. On a “b” or “d” that is natural; on a vowel it sounds "
    "hard.",
    fine="Hard starts are not a habit of yours. The quickest is {where}, at full voice in "
    "about {value:.0f} ms.",
    hazards=LEVEL_HAZARDS,
    habit=(1.25, 1.9),  # high, as a "b" or a "d" sounds the same
)
ISSUE = Issue(
    "Hard onsets",
    "Gentler starts",
    [_DETECTOR],
    Drill(
        do="Start {note} with a small, easy “h”, as in “hah”. Make the “h” shorter each time "
        "until it is silent, then begin the phrase at {time} that way.",
        dose="Eight gentle starts, about one minute.",
        check="the note begins with neither a click nor a puff of air.",
        tones=("gentle", "phrase"),
    ),
    styles={"pop": 0.5, "musical-theatre": 0.5},
    often_style=True,
    gist="phrases often start with a bump",
)
