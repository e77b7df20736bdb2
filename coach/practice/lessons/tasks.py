"""One thing to sing."""

from dataclasses import dataclass

from coach.practice.journal.tries import Guide
from coach.practice.lessons.lines import Notes


@dataclass(frozen=True)
class Task:
    """With no notes, it is the warm-up."""

    title: str  # it is the same for each try at one line or exercise
    how: str
    notes: Notes = ()  # a line's as they are written; an exercise's as they sound
    guide: Guide = "voice"
    slow: bool = False
    listen_first: bool = True
    run_in: Notes = ()  # the end of the line before, which is played to bring her in
    issue: str = ""  # of an exercise
    level: int = 0
    is_judged: bool = True


WARM_UP = Task(
    "Warm up", "Join in quietly, in your own octave: hum, slide, then sing.", is_judged=False
)
