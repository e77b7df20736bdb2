"""A take's best point in words."""

from coach.issues.finding import region
from coach.issues.strengths import Praise
from coach.listening.analysis import Analysis
from coach.schema import Evidence, Strength
from coach.wording.cards import fill, place

# Each kind's measure, unit and sentence.
_KINDS = {
    "in_tune": (
        ("mean note error", "cents"),
        "You sing in tune: your held notes are on average {value:.0f} cents from their centre. "
        "Hear {where}.",
    ),
    "steady": (
        ("movement of the centre", "cents"),
        "You hold a note steady: {where} lasts {length_s:.1f} seconds, and its centre stays within "
        "about {value:.0f} cents.",
    ),
    "vibrato": (
        ("vibrato rate", "Hz"),
        "Your vibrato on {where} is even: {value:.1f} swings a second, about {extent_cents:.0f} "
        "cents to either side.",
    ),
    "pulse": (
        ("mean distance from the pulse", "ms"),
        "You keep a steady pulse: notes follow each other within about {value:.0f} ms of it on "
        "average.",
    ),
    "clear": (
        ("breathiness", "out of 100"),
        "Your tone is clear, with little air in it: the passage from {time} rates {value:.0f} on a "
        "scale from 0 (clear) to 100 (very breathy).",
    ),
    "contrast": (
        ("range of note levels", "dB"),
        "You use loud and soft: your notes span about {value:.0f} dB, with the peak on {where}.",
    ),
    "habit": (("", ""), "{praise}: listen from {time}."),
    "line": (
        ("longest phrase", "s"),
        "You carry the phrase from {time} for {value:.1f} seconds without a pause.",
    ),
}


def strength(praise: Praise, analysis: Analysis) -> Strength:
    (about, sentence), event = _KINDS[praise.kind], praise.event
    (measure, unit), heard = about, region(analysis, event.first, event.stop)
    if praise.scale:
        measure, unit = praise.scale.measure, praise.scale.unit
    return Strength(
        category=praise.category,
        text=fill(sentence, place(analysis, event, heard)),
        evidence=[Evidence(name=measure, value=round(event.value, 1), unit=unit)],
        regions=[heard],
    )
