"""A take's best point in words."""

from collections.abc import Sequence

from coach.issues.finding import region
from coach.issues.strengths import Praise
from coach.reference.performance import Performance
from coach.schema import Evidence, Phrase, Strength
from coach.wording.cards import fill, place
from coach.wording.lines import places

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
_PLAIN = {
    "in_tune": "You sing in tune. Hear the note {on}.",
    "steady": "You can hold a note steady. Hear the long one {on}.",
    "vibrato": "Your vibrato is even. Hear it {on}.",
    "pulse": "You keep a steady beat. Listen {from}.",
    "clear": "Your voice is clear, with little air in it. Listen {from}.",
    "contrast": "You use loud and soft, with the high point {on}.",
    "habit": "{praise}. Listen {from}.",
    "line": "{In}, you carry a long phrase with no pause.",
}


def strength(praise: Praise, analysis: Performance, lines: Sequence[Phrase]) -> Strength:
    (about, sentence), event = _KINDS[praise.kind], praise.event
    (measure, unit), heard = about, region(analysis, event.first, event.stop)
    if praise.scale:
        measure, unit = praise.scale.measure, praise.scale.unit
    fields = place(analysis, event, heard) | places(analysis, lines, heard)
    return Strength(
        category=praise.category,
        text=fill(sentence, fields),
        plain=fill(_PLAIN[praise.kind], fields),
        evidence=[Evidence(name=measure, value=round(event.value, 1), unit=unit)],
        regions=[heard],
    )
