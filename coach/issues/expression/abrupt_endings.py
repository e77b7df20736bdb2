"""Notes that are cut off, or cut short."""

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
from coach.reference.matching import SHORT_PERCENT
from coach.reference.performance import Performance

_MIN_LAST_NOTE_S = 0.35  # heuristic: a shorter note may be meant to stop dead


def _decays(analysis: Analysis) -> Measure:
    """Milliseconds from full voice to silence at each phrase's end. Heuristic."""
    events = [
        Event.on(phrase.notes[-1], decay_ms)
        for phrase in analysis.phrases
        if analysis.ends_freely(phrase)
        and phrase.notes[-1].duration_s >= _MIN_LAST_NOTE_S
        and (decay_ms := analysis.decay_ms[phrase.first]) is not None
    ]
    return Measure(events)


def _short_notes(analysis: Performance) -> Measure:
    """The percentage of each of the melody's notes that is left unsung. Heuristic."""
    held = [each for each in analysis.targets if each.short_percent is not None]
    return Measure([Event.of(analysis, each, each.short_percent or 0) for each in held])


_CUT_OFF = Detector(
    _decays,
    Scale("time to die away", "ms", 150, 35, 10, 0.6, repeats=2),
    fault="{some:held endings|is|are} cut off: {where} goes from full voice to silence in "
    "about {value:.0f} ms.",
    fine="Cutting notes off is not a habit of yours. The quickest ending is {where}, gone in "
    "about {value:.0f} ms.",
    hazards=LEVEL_HAZARDS,
    habit=(1.25, 1.9),  # high, as a final "t" or a noise gate sounds the same
)
_CUT_SHORT = Detector(
    _short_notes,
    Scale("share of the note left out", "%", 0, SHORT_PERCENT, 85, 0.7),
    fault="{some:notes|is|are} cut short: {where} stops with about {value:.0f}% of its "
    "written length to go.",
    fine="You mostly hold notes for their length. At most, {where} stops with about "
    "{value:.0f}% of its written length to go.",
    variant="tune",
)
ISSUE = Issue(
    "Abrupt endings",
    "Rounding off endings",
    [_CUT_OFF, _CUT_SHORT],
    Drill(
        do="Hold {note} for three counts and let it melt away over a fourth, with the mouth "
        "still open. Then end the phrase at {time} the same way.",
        dose="Six endings, about two minutes.",
        check="the waveform narrows to a point instead of ending in a wall.",
        tones=("melt", "phrase"),
    ),
    often_style=True,
    gist="notes often stop abruptly",
)
