"""A passage faster than what came before it, or singing ahead of the music."""

from coach.issues.definition import Drill, Issue
from coach.issues.rhythm import timing_detectors

ISSUE = Issue(
    "Rushing",
    "Holding the tempo back",
    timing_detectors(1),
    Drill(
        do="Play back your first line, and set a metronome to its speed. Speak the passage "
        "from {time} in rhythm "
        "while you tap, then sing it, giving each long note its full length.",
        dose="Twice spoken and three times sung, about three minutes.",
        check="you reach the last note with the click, not ahead of it.",
        tones=("count", "chant", "phrase"),
    ),
    styles={"musical-theatre": 0.5},
    spoils=True,
    silences=("dragging",),
    gist="one passage speeds up",
)
