"""A tone with little ring."""

from coach.issues.definition import (
    LEVEL_HAZARDS,
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
)
from coach.issues.measures import ring_db, ring_of_db
from coach.issues.phonation import worded_passages
from coach.listening.analysis import Analysis


def _measure(analysis: Analysis) -> Measure | None:
    if (bright_db := ring_db(analysis)) is None:
        return None
    darkest = min(worded_passages(analysis), key=lambda notes: ring_of_db(analysis, notes))
    event = Event(bright_db, darkest[0].first, darkest[-1].stop, darkest[0].midi)
    return Measure([event], throughout=True)


_DETECTOR = Detector(
    _measure,
    Scale("overtones from 2 to 3.6 kHz", "dB", -5, -32, -42, whole_take=True),
    Said(
        "The tone sounds muffled, most of all from {time}: even on your brighter vowels, the "
        "overtones that give ring are about {amount:.0f} dB under the whole sound. A covered or "
        "distant microphone can do this too.",
        "Your voice sounds muffled, most of all {around}. A covered or distant microphone can do "
        "this too.",
    ),
    Said(
        "Your tone is on the dark side, most of all from {time}: the overtones that give ring are "
        "about {amount:.0f} dB under the whole sound.",
        "Your voice is on the dark side, most of all {around}.",
    ),
    hazards=LEVEL_HAZARDS,
)
ISSUE = Issue(
    "Dull tone",
    "A brighter tone",
    [_DETECTOR],
    Drill(
        do="Sing “ng”, as in “sing”, on {easy}, then open it into “ah” and “ee” and keep the "
        "same ring. Take the passage from {time} on “ngah”, then with its words, facing an "
        "uncovered microphone.",
        dose="Five openings and three passages, about two minutes.",
        check="the passage sounds brighter on playback without being louder.",
        tones=("easy", "phrase"),
    ),
    gist="your voice sounds muffled",
    styles={"pop": 0.3, "classical": -0.3},
)
