"""Notes that come early or late. Without a melody no detector found them in real takes."""

from itertools import pairwise

from coach.issues.cues import STANDS_OUT, standings
from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Said, Scale
from coach.reference.matching import ON_TIME_MS
from coach.reference.performance import Performance
from coach.taxonomy import Category


def _measure(analysis: Performance) -> Measure:
    """Milliseconds between each note's start and its place in the melody, at the singer's own
    tempo. Sung note starts are too uncertain to claim less than about 100."""
    events = []
    performed = bool(analysis.match and analysis.match.melody.performed)
    loose = bool(analysis.match) and standings(analysis).get(Category.RHYTHM, 0) <= -STANDS_OUT
    for before, each in pairwise(analysis.targets):
        if before.status == "missed":
            continue  # this may be that note, sung at another pitch
        if performed and (before.quick or each.quick):
            continue  # two recordings are seldom cut into quick notes at the same places
        # Beside a long note a slip must be larger to be heard, and is left out until it is.
        if each.late_ms is not None and not ON_TIME_MS <= abs(each.late_ms) < each.unheard_ms:
            way = "late" if each.late_ms > 0 else "early"
            events.append(Event.of(analysis, each, abs(each.late_ms), way=way, besides=loose))
    return Measure(events)


_DETECTOR = Detector(
    _measure,
    Scale("distance from the melody's rhythm", "ms", 0, ON_TIME_MS, 300),
    Said(
        "{some:timed notes|is|are} off the melody's rhythm, at your own tempo: {for_one}"
        "{where} comes about {value:.0f} ms {way}.",
        "{On}, a note comes {much} too {way}.",
    ),
    Said(
        "The note furthest from the melody's rhythm is {where}, about {value:.0f} ms {way}.",
        "{On}, a note comes {much} too {way}.",
    ),
    several="{some} notes come early or late.",
    by_note=True,
)
ISSUE = Issue(
    "Early or late notes",
    "Exact timing",
    [_DETECTOR],
    Drill(
        do="Listen to the melody at {time}. With a slow metronome, clap its rhythm, then sing it "
        "on {easy} alone, then with its notes. Where a syllable falls on a click, put its vowel "
        "there.",
        dose="Three times each way, about three minutes.",
        check="{note} is on time with the melody three times running.",
        tones=("count", "chant", "phrase"),
    ),
    spoils=True,
    moment="mistimed note",
    gist="some notes come early or late",
    praise="you keep time",
)
