"""A passage slower than what came before it, or singing behind the music."""

from coach.issues.definition import Drill, Issue
from coach.issues.rhythm import timing_detectors

ISSUE = Issue(
    "Dragging",
    "Keeping the tempo moving",
    timing_detectors(-1),
    Drill(
        do="Play back your first line, and set a metronome to its speed. Speak the passage "
        "from {time} in "
        "rhythm, then sing it lightly, taking each breath early enough to come in on the "
        "click.",
        dose="Twice spoken and three times sung, about three minutes.",
        check="you reach the last note with the click, not behind it.",
        tones=("count", "chant", "phrase"),
    ),
    styles={"musical-theatre": 0.5},
    spoils=True,
    silences=("rushing",),
    gist="one passage slows down",
)
