"""A tone with little ring."""

import numpy as np

from coach.issues.definition import LEVEL_HAZARDS, Detector, Drill, Event, Issue, Measure, Scale
from coach.issues.phonation import loud_cores, tone_passages
from coach.listening import harmonics
from coach.listening.analysis import Analysis


def _measure(analysis: Analysis) -> Measure | None:
    """dB of the harmonics from 2 to 3.6 kHz, which track ring (Omori et al. 1996)."""
    ring_db = analysis.frames.harmonic_db[:, harmonics.HARMONIC_BANDS][:, -1]
    # "Oo" and humming are dark by nature, so only words are judged, by their brighter vowels.
    passages = [
        notes
        for notes in tone_passages(analysis)
        if analysis.has_words(notes[0].first, notes[-1].stop)
    ]
    if len(passages) < 2:
        return None
    cores = [loud_cores(analysis, notes) for notes in passages]
    bright_db = float(np.percentile(ring_db[np.concatenate(cores)], 75))
    darkest = passages[int(np.argmin([np.median(ring_db[index]) for index in cores]))]

    event = Event(bright_db, darkest[0].first, darkest[-1].stop, darkest[0].midi)
    return Measure([event], throughout=True)


_DETECTOR = Detector(
    _measure,
    Scale("overtones from 2 to 3.6 kHz", "dB", -5, -32, -42, 0.5, whole_take=True),
    fault="The tone sounds muffled, most of all from {time}: even on your brighter vowels, "
    "the overtones that give ring are about {amount:.0f} dB under the whole sound. A "
    "covered or distant microphone can sound the same.",
    fine="Your tone is bright enough: on the brighter vowels, the overtones that give ring "
    "are about {amount:.0f} dB under the whole sound. It is darkest from {time}.",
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
    gist="your tone sounds muffled",
    styles={"pop": 0.3, "classical": -0.3},
)
