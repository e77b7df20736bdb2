"""The kind of place where a fault gathers, and how the exercise is aimed at it."""

from typing import NamedTuple

from coach.issues.patterns import Pattern
from coach.schema import PatternName


class Words(NamedTuple):
    where: str
    aim: str  # opens the exercise


PATTERNS: dict[PatternName, Words] = {
    "high_notes": Words(
        "on the high notes",
        "Start with the high notes alone: glide lightly from {easy} to {note} on a lip trill, "
        "without getting louder. If they stay hard, try the song in a lower key.",
    ),
    "low_notes": Words(
        "on the low notes",
        "Start with the low notes alone: hum from {easy} to {note}, without pushing. If they stay "
        "hard, try the song in a higher key.",
    ),
    "long_notes": Words(
        "on the long notes",
        "Start with the long notes alone: hold {note} for four counts against a keyboard or app.",
    ),
    "after_a_leap": Words(
        "after a leap",
        "Start with the leap at {time} alone: slide slowly between its two notes, then sing them "
        "apart, hearing {note} in your head before you move.",
    ),
    "phrase_ends": Words(
        "at the ends of phrases",
        "Start with the last three notes of the phrase at {time}, after a fresh breath, and add "
        "one earlier note each time.",
    ),
    "late_in_the_song": Words(
        "late in the song",
        "Start your practice with the last third of the song, while you are fresh.",
    ),
}


def gathering(pattern: Pattern) -> str:
    how = "most" if pattern.faulty_elsewhere else "only"
    return f"It happens {how} {PATTERNS[pattern.name].where}"
