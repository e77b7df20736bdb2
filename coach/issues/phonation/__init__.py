"""The sound of the tone itself."""

import numpy as np

from coach.arrays import n_frames
from coach.listening.analysis import Analysis
from coach.listening.notes import Note

_PASSAGE_S = 1.2  # heuristic: of note cores, so that one vowel or consonant does not decide
_MIN_TONE_S = 0.8  # heuristic: less has no tone of its own


def loud_cores(analysis: Analysis, notes: list[Note]) -> np.ndarray:
    index = np.concatenate([np.arange(note.core.start, note.core.stop) for note in notes])
    return np.asarray(index[~np.isnan(analysis.breathiness[index] + analysis.midi[index])])


def tone_passages(analysis: Analysis) -> list[list[Note]]:
    """Runs of notes inside a phrase, each long enough to have a tone of its own."""
    passages = []
    for phrase in analysis.phrases:
        groups: list[list[Note]] = [[]]
        for note in phrase.notes:
            if sum(each.core_s for each in groups[-1]) >= _PASSAGE_S:
                groups.append([])
            groups[-1].append(note)
        if len(groups) > 1 and sum(note.core_s for note in groups[-1]) < _MIN_TONE_S:
            groups[-2:] = [groups[-2] + groups[-1]]
        passages += groups
    return [
        notes for notes in passages if len(loud_cores(analysis, notes)) >= n_frames(_MIN_TONE_S)
    ]


def worded_passages(analysis: Analysis) -> list[list[Note]]:
    return [n for n in tone_passages(analysis) if analysis.has_words(n[0].first, n[-1].stop)]
