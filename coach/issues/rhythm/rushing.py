"""A passage faster than what came before it, or singing ahead of the music."""

from dataclasses import replace
from functools import partial

from coach.issues.definition import Detector, Drill, Issue
from coach.issues.rhythm import AGAINST_TUNE, ALONE, beat_detector, tempo_against_tune, tempo_alone

_ALONE = Detector(
    partial(tempo_alone, sign=1),
    replace(ALONE, measure="gain in tempo"),
    fault="You speed up: the passage from {time} runs about {value:.0f}% faster than what came "
    "before it. If the song changes pace there, ignore this.",
    fine="Your tempo holds well; the passage from {time} runs about {value:.0f}% faster than "
    "what came before it.",
)
_WITH_TUNE = replace(
    _ALONE, measure=partial(tempo_against_tune, sign=1), scale=AGAINST_TUNE, variant="tune"
)
ISSUE = Issue(
    "Rushing",
    "Holding the tempo back",
    [beat_detector(1), _ALONE, _WITH_TUNE],
    Drill(
        do="Set a metronome to the speed you began at. Speak the passage from {time} in rhythm "
        "while you tap, then sing it, giving each long note its full length.",
        dose="Twice spoken and three times sung, about three minutes.",
        check="you reach the last note with the click, not ahead of it.",
        tones=("count", "chant", "phrase"),
    ),
    styles={"musical-theatre": 0.5},
    spoils=True,
    gist="one passage speeds up",
)
