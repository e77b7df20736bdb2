"""A take's best point in words."""

from collections.abc import Sequence

from coach.issues import ISSUES
from coach.issues.definition import Said
from coach.issues.finding import region
from coach.issues.strengths import Praise
from coach.reference.performance import Performance
from coach.schema import Evidence, Phrase, Strength
from coach.wording.cards import fill, place
from coach.wording.lines import places

# Each kind's measure, unit and sentences.
_KINDS = {
    "habit": ("", "", Said("{praise}, for instance at {time}.", "{praise}, for instance {in}.")),
    "run": (
        "held notes in tune in a row",
        "count",
        Said(
            "From {time}, you sing {value:.0f} held notes in a row in tune.",
            "{From}, you sing a run of notes in tune.",
        ),
    ),
    "line": (
        "longest phrase",
        "s",
        Said(
            "You carry the phrase from {time} for {value:.1f} seconds without a pause.",
            "{In}, you keep a long phrase going without a pause.",
        ),
    ),
}


def strength(praise: Praise, analysis: Performance, lines: Sequence[Phrase]) -> Strength:
    (measure, unit, said), event = _KINDS[praise.kind], praise.event
    heard = region(analysis, event.first, event.stop)
    fields = place(analysis, event, heard) | places(analysis, lines, heard)
    if habit := praise.finding:
        measure, unit = habit.scale.measure, habit.scale.unit
        fields["praise"] = ISSUES[habit.issue].praise.capitalize()
    return Strength(
        category=praise.category,
        text=fill(said.measured, fields),
        plain=fill(said.plain, fields),
        evidence=[Evidence(name=measure, value=round(event.value, 1), unit=unit)],
        regions=[heard],
    )
