"""A key that creeps up or down through a song."""

from collections.abc import Sequence

import numpy as np

from coach.arrays import HOP_S
from coach.issues.definition import (
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
    Stretch,
)
from coach.issues.pitch import meant_midi
from coach.listening.tuning import TunedNote
from coach.reference.melody import fold
from coach.reference.performance import Performance

_MIN_DRIFT_NOTES = 16  # heuristic: four to a quarter, for a median
_MIN_FIT = 0.15  # heuristic: with less, the key is too loosely held for a drift to be told
_MIN_DRIFT_S = 12.0  # heuristic: nobody drifts within one line


def _rise(values: Sequence[float]) -> float:
    """From the first quarter of a song's notes to the last."""
    return float(np.median(values[-len(values) // 4 :]) - np.median(values[: len(values) // 4]))


def _drift_cents(heard: Performance, song: Sequence[TunedNote]) -> float:
    if not heard.match:
        return _rise([tuned.offset_cents + tuned.error_cents for tuned in song])
    meant = {each.note: heard.match.melody.notes[each.index or 0] for each in heard.targets}
    over = np.array([tuned.note.midi - meant[tuned.note].midi for tuned in song])
    own = _rise(fold(over - over[0]).tolist())
    # A recording that serves as the melody may drift itself, and to go with it is no fault.
    theirs = _rise([meant[tuned.note].bent for tuned in song])
    return 100 * float(np.median([0, own, own - theirs]))


def _measure(analysis: Performance) -> Measure | None:
    """Cents between the tuning of a song's first and last quarters. Ordinary singers drift about 11
    in 50 seconds (Mauch et al. 2014)."""
    if not analysis.tuning or not (analysis.match or (analysis.tuning.fit or 0) >= _MIN_FIT):
        return None
    songs = [
        song
        for song in analysis.tuning.songs
        if len(song) >= _MIN_DRIFT_NOTES
        and (song[-1].note.stop - song[0].note.first) * HOP_S >= _MIN_DRIFT_S
    ]
    if not songs:
        return None
    song = max(songs, key=lambda each: abs(_drift_cents(analysis, each)))
    drift_cents = _drift_cents(analysis, song)
    began_s = analysis.frames.time_s(song[0].note.first)
    facts = {"way": "higher" if drift_cents > 0 else "lower", "began_s": began_s}
    late = song[-len(song) // 4].note
    event = Event(
        abs(drift_cents), late.first, song[-1].note.stop, meant_midi(analysis, song[0]), facts
    )
    return Measure([event])


_DETECTOR = Detector(
    _measure,
    Scale("drift of the key", "cents", 0, 40, 90, whole_take=True),
    Said(
        "The key drifts: from {time} on, you sing about {value:.0f} cents {way} than at "
        "{began_s:clock}.",
        "The whole tune slides as you go: {from}, you are {much} {way} than you were earlier.",
    ),
    Said(
        "From {time} on, you sing about {value:.0f} cents {way} than at {began_s:clock}.",
        "{From}, you sing slightly {way} than you were earlier.",
    ),
    Stretch(
        Said(
            "At {time} you are still in the key that you began in. The next step is to stay in it "
            "when you sing slowly and softly.",
            "You stay in the key that you began in. The next step is to stay in it when you sing "
            "slowly and softly.",
        ),
        Drill(
            do="Play {note}, one of your early notes, on a keyboard or app. Sing the song "
            "slowly and softly, with no music. Then hum that note again, and only then play it.",
            dose="Twice through.",
            check="your hum still matches the note.",
            tones=("note",),
        ),
    ),
)
ISSUE = Issue(
    "Drifting key",
    "Holding the key",
    [_DETECTOR],
    Drill(
        do="Set a quiet drone on {note}, one of your early notes, and sing the song over it in "
        "your usual key. "
        "Then switch it off, sing a line at a time, and check against {note} after each, above "
        "all from {time}.",
        dose="Twice with the drone and once without.",
        check="after the last line you can sing {note} again, and it matches the drone.",
        tones=("drone",),
    ),
    mend="move",
    spoils=True,
    gist="the key drifts as you go",
)
