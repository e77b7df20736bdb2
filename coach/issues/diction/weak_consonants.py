"""Consonants that are lost beside the vowels."""

import numpy as np

from coach.arrays import mean_db, n_frames, smooth
from coach.issues.definition import LEVEL_HAZARDS, Detector, Drill, Event, Issue, Measure, Scale
from coach.listening.analysis import Analysis
from coach.listening.check import Hazard

_HISS_BAND_HZ = (3600.0, 8000.0)  # heuristic: where "s" and "t" lie, above the vowels
_VOWEL_TREBLE_DB = 15.0  # heuristic: the most by which a bright vowel is discounted
_MIN_WORDS_S = 5.0  # heuristic: a short line may hold no hissed consonant at all
_MIN_NOTES = 8  # heuristic: nor may a few syllables
_PASSAGE_S = 8.0  # heuristic: a longer line is no better an example
_REACH = n_frames(0.16)  # heuristic: consonants stand just outside the notes


def _measure(analysis: Analysis) -> Measure | None:
    """dB of hiss between the notes, against the vowels. Heuristic; most misheard sung words lose a
    consonant (Collister and Huron 2008)."""
    frames = analysis.frames
    worded = [p for p in analysis.phrases if analysis.has_words(p.first, p.stop)]
    if (
        sum(p.duration_s for p in worded) < _MIN_WORDS_S
        or sum(len(p.notes) for p in worded) < _MIN_NOTES
    ):
        return None
    hiss_db = frames.level_between_db(*_HISS_BAND_HZ)
    # A bright vowel has treble too; it counts for less the smaller its share of the sound.
    hiss_db = smooth(hiss_db + np.clip(hiss_db - frames.level_db + 3, -_VOWEL_TREBLE_DB, 0), 3)
    between = ~analysis.foreign
    for note in analysis.notes:
        between[note.core] = False

    contrasts = []
    for phrase in worded:
        span = slice(max(phrase.first - _REACH, 0), phrase.stop + _REACH)
        if between[span].any():
            sung_db = mean_db(frames.level_db[phrase.first : phrase.stop])
            contrasts.append((float(hiss_db[span][between[span]].max()) - sung_db, phrase))
    if not contrasts:
        return None
    # Some lines have no "s" or "t", so the take is judged by its crisper ones.
    crisp_db = float(np.percentile([contrast_db for contrast_db, _ in contrasts], 80))
    soft = [phrase for contrast_db, phrase in contrasts if contrast_db <= crisp_db]
    phrase = max(soft, key=lambda p: min(p.duration_s, _PASSAGE_S))

    event = Event(crisp_db, phrase.first, phrase.stop, phrase.notes[0].midi)
    return Measure([event], throughout=True)


_DETECTOR = Detector(
    _measure,
    Scale("consonants against vowels", "dB", -5, -25.5, -45, 0.55, whole_take=True),
    fault="Consonants such as “s” and “t” barely come through: even the crisper ones peak "
    "about {amount:.0f} dB under your vowels. Listen to the line from {time}. Singing "
    "on “la”, or a covered microphone, sounds the same.",
    fine="Your consonants come through: the crisper ones peak about {amount:.0f} dB under "
    "your vowels. The line from {time} is among the softer.",
    hazards=LEVEL_HAZARDS | {Hazard.NO_TREBLE},
)
ISSUE = Issue(
    "Weak consonants",
    "Crisper consonants",
    [_DETECTOR],
    Drill(
        do="Speak the line from {time} slowly, as if to someone across the room, finishing "
        "every “s”, “t” and “k”. Chant it on {easy} with the same consonants, then restore "
        "the tune.",
        dose="Three times each way, about two minutes, at an easy volume.",
        check="a friend who does not know the song can write the line down from your recording.",
        tones=("chant", "phrase"),
    ),
    styles={"classical": 0.3, "musical-theatre": -0.4},
)
