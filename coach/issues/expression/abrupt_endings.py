"""Notes that are cut short. With no melody, a quick ending may be a "t" or a noise gate."""

from coach.issues.definition import MASKING, Detector, Drill, Event, Issue, Measure, Said, Scale
from coach.reference.matching import SHORT_PERCENT
from coach.reference.performance import Performance


def _short_notes(analysis: Performance) -> Measure:
    """The percentage of each of the melody's notes that is left unsung. Heuristic."""
    held = [each for each in analysis.targets if each.short_percent is not None]
    return Measure([Event.of(analysis, each, each.short_percent or 0) for each in held])


_DETECTOR = Detector(
    _short_notes,
    Scale("share of the note left out", "%", 0, SHORT_PERCENT, 85),
    Said(
        "{some:checked notes|is|are} cut short: {for_one}{where} stops with about {value:.0f}% "
        "of its written length to go.",
        "{On}, you stop the note before the melody does.",
    ),
    Said(
        "You leave out about {value:.0f}% of the length of {where}.",
        "{On}, you stop the note before the melody does.",
    ),
    several="{some} notes are cut short.",
    by_note=True,
    hazards=MASKING,  # they hide a note's soft end
    variant="tune",
)
ISSUE = Issue(
    "Abrupt endings",
    "Full-length notes",
    [_DETECTOR],
    Drill(
        do="Listen to the melody at {time}, and count how long {note} lasts. Sing the phrase, "
        "holding that note for the whole count before you breathe.",
        dose="Five times, about two minutes.",
        check="a new take shows your line reaching the end of that note.",
        tones=("count", "phrase"),
    ),
    often_style=True,
    silences=("fading_phrase_ends",),
    moment="shortened note",
    gist="some notes are cut short",
)
