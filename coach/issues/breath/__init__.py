"""How phrases end, and the breaths between them."""

from coach.arrays import n_frames
from coach.listening.analysis import Analysis
from coach.listening.notes import Phrase

_LONG_PHRASE_S = 1.5  # heuristic: a shorter phrase makes no demand on the breath
ENDING = n_frames(1.2)  # heuristic: enough of a phrase's end to hear it by
WAY_IN = n_frames(0.06)  # heuristic: the pitch is still arriving


def long_phrases(analysis: Analysis) -> list[Phrase]:
    return [
        p for p in analysis.phrases if p.duration_s >= _LONG_PHRASE_S and analysis.ends_freely(p)
    ]
