"""A breath inside a word. It is never claimed: we found 10 of 17, and a repeated word fooled us."""

from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Said, Scale, Stretch
from coach.listening.analysis import Analysis

_MIN_PHRASE_S = 2.0  # heuristic: a shorter phrase makes no demand


def _longest_phrase(analysis: Analysis) -> Measure:
    """Where the breath matters most. Nothing is judged."""
    phrase = max(analysis.phrases, key=lambda each: each.duration_s)
    event = Event(0, phrase.first, phrase.stop, phrase.notes[0].midi)
    return Measure([event] * (phrase.duration_s >= _MIN_PHRASE_S and len(phrase.notes) > 1))


_PLAN = "The next step is to sing it more slowly, still on one easy breath."
_LONGEST = Detector(
    _longest_phrase,
    Scale("breaths inside words", "count", 0, 1, 2),
    None,
    stretch=Stretch(
        Said(
            "The longest phrase heard, from {time}, lasts {length_s:.1f} seconds. " + _PLAN,
            "The longest phrase heard comes {in}. " + _PLAN,
        ),
        Drill(
            do="Take one low, easy breath, and sing the phrase from {time}. Sing it a little "
            "slower each time, and stop while it is still comfortable.",
            dose="Four times, about two minutes. Stop if you feel dizzy.",
            check="you reach the end of the slowest one with breath to spare.",
            tones=("phrase", "slow phrase"),
        ),
    ),
    variant="longest",
)
ISSUE = Issue("Broken phrases", "Longer phrases", [_LONGEST])
