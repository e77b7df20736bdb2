"""Phrases that die away before their end."""

import numpy as np

from coach.arrays import n_frames
from coach.issues.breath import ENDING, long_phrases
from coach.issues.definition import (
    LEVEL_HAZARDS,
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
    Stretch,
)
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE

_TAIL = (n_frames(0.5), n_frames(0.1))  # heuristic: before the end, without the release
_BODY = (n_frames(2.2), n_frames(0.9))  # heuristic: the singing just before that


def _measure(analysis: Analysis) -> Measure:
    """dB by which each long phrase's ending lies under its body. Heuristic: no norm is
    published."""
    level_db, sung = analysis.frames.level_db, ~np.isnan(analysis.midi)
    events = []
    for phrase in long_phrases(analysis):
        body, tail = (
            slice(max(phrase.stop - a, phrase.first), phrase.stop - b) for a, b in (_BODY, _TAIL)
        )
        if sung[tail].sum() >= EDGE and sung[body].any():
            drop_db = np.median(level_db[body][sung[body]]) - np.median(level_db[tail][sung[tail]])
            events.append(
                Event(float(drop_db), phrase.stop - ENDING, phrase.stop, phrase.notes[-1].midi)
            )
    return Measure(events)


_DETECTOR = Detector(
    _measure,
    Scale("drop in level", "dB", 0, 8.5, 20),
    Said(
        "{some:checked phrases|fades|fade} at the end: the one at {time} ends about {value:.0f} dB "
        "softer than the rest of it. If that is not on purpose, carry it through.",
        "{On}, your voice dies away before the end of a phrase. Keep it going, unless you fade on "
        "purpose.",
    ),
    Said(
        "The ending that fades most is on {where}, about {value:.0f} dB under its phrase.",
        "{On}, your voice dies away before the end of a phrase.",
    ),
    Stretch(
        Said(
            "The phrase at {time} keeps its volume to the end. The next step is to have "
            "breath to spare there.",
            "{In}, you keep the volume up to the end of a phrase. The next step is to have breath "
            "to spare there.",
        ),
        Drill(
            do="Sing the phrase at {time}, and hold its last note for one count longer each "
            "time. Stop while it is still comfortable.",
            dose="Four times, about two minutes. Stop if you feel dizzy.",
            check="you can add two counts, and the note stays as strong.",
            tones=("phrase", "note"),
        ),
    ),
    several="{some} phrases fade at the end.",
    hazards=LEVEL_HAZARDS,
)
ISSUE = Issue(
    "Fading phrase ends",
    "Carrying phrases to the end",
    [_DETECTOR],
    Drill(
        do="Breathe in easily and hiss one even “sss” for ten seconds. Then lip-trill the "
        "phrase at {time}, keeping its last note, {note}, as strong as its first. Sing it the "
        "same way.",
        dose="Three rounds, about two minutes. Stop if you feel dizzy.",
        check="the waveform keeps its height until the last note is nearly over.",
        tones=("note", "phrase"),
    ),
    styles={"pop": 0.5},
    often_style=True,
    moment="fading phrase",
    subject="volume at the ends of phrases",
    gist="some phrases fade at the end",
    praise="you carry phrases to their end",
)
