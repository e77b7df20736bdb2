"""An exercise for each issue, fitted to the take and to the singer's range."""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np

from coach.arrays import weighted_median
from coach.issues.finding import Finding, name_of
from coach.listening.analysis import Analysis

# The limits are those of the NIDCD's fact sheet on hoarseness.
HEALTH_CAUTIONS = (
    "This is practice feedback, not medical advice. A good result does not show that a voice is "
    "healthy.",
    "Practise briefly, at an easy pitch and volume. Stop at pain, tightness, dizziness or new "
    "hoarseness, and rest while you are hoarse or ill. If a drill feels worse, drop it and ask a "
    "teacher.",
    "See a doctor if hoarseness lasts three weeks. Go at once for a sudden change of voice, "
    "coughed blood, a lump in the neck, pain on speaking, or trouble breathing or swallowing.",
    "The norms are for adults. Children's and changing voices need a teacher.",
)


@cache
def _drills() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "drills.toml").read_text(encoding="utf-8"))


def drill_for(issue: str) -> dict[str, str]:
    return _drills()[issue]


def easy_midi(analysis: Analysis) -> float:
    """Where the singer spent most of the take is a pitch they can surely sing."""
    notes = analysis.notes
    return weighted_median(
        np.array([note.midi for note in notes]), np.array([note.duration_s for note in notes])
    )


def prescribe(finding: Finding, analysis: Analysis) -> str:
    """What to do, for how long, and how to tell that it worked."""
    drill = drill_for(finding.issue)
    return f"{drill['do']} {drill['dose']} It has worked when {drill['check']}".format(
        note=finding.note, time=finding.time, easy=name_of(analysis, easy_midi(analysis))
    )
