"""Held notes that miss their pitch, some above and some below."""

from dataclasses import replace

import numpy as np

from coach.issues.definition import Detector, Drill, Event, Issue, Measure, Scale
from coach.issues.pitch import OFF_NOTE_DOUBTS, meant_midi, note_errors, tuned_songs
from coach.listening.intonation import misses_cents
from coach.reference.matching import IN_TUNE_CENTS
from coach.reference.performance import Performance

_PASSAGE_NOTES = 4  # heuristic: so that no one note is pointed at
_FULL_WEIGHT_S = 0.6  # heuristic: a longer note's pitch is heard no better


def passage_errors(analysis: Performance) -> Measure | None:
    """Mean cents from the nearest semitone, for each few held notes. Ordinary singers average 19
    (Mauch et al. 2014); random pitches give 25."""
    if analysis.match:
        return None
    events = []
    for song in tuned_songs(analysis):
        misses = misses_cents([each.note for each in song])
        weights = np.minimum([each.note.core_s for each in song], _FULL_WEIGHT_S)
        for rows in np.array_split(np.arange(len(song)), max(len(song) // _PASSAGE_NOTES, 1)):
            first, last = song[rows[0]], song[rows[-1]]
            cents = float(np.average(misses[rows], weights=weights[rows]))
            events.append(
                Event(cents, first.note.first, last.note.stop, meant_midi(analysis, first))
            )
    return Measure(events)


def _notes(analysis: Performance) -> Measure:
    """Cents either way from the melody, or from the singer's own scale where the notes round it
    hold one, for each held note. Listeners accept about 25 (Vurma and Ross 2006)."""
    return Measure([replace(each, value=abs(each.value)) for each in note_errors(analysis)])


_PASSAGES = Detector(
    passage_errors,
    Scale("distance from the nearest note", "cents", 8, 24, 40, 0.9, repeats=2),
    fault="{some:passages|is|are} out of tune, even allowing for your own "
    "key. In the one from {time}, the held notes miss by about {value:.0f} cents on average. Add "
    "the melody to see which are too high and which too low.",
    fine="Your notes are well centred. They are least exact from {time}, where they miss by about "
    "{value:.0f} cents on average.",
    habit=(0.78, 1.05),
)
_NOTES = Detector(
    _notes,
    Scale("distance from the note", "cents", 0, IN_TUNE_CENTS, 60, 0.9),
    fault="{some:held notes|is|are} out of tune: {where} is about {value:.0f} cents "
    "{way}.{nearly_next}",
    fine="Your notes are well centred. The least exact is {where}, by about {value:.0f} cents.",
    habit=(0.85, 1.3),
    clauses=OFF_NOTE_DOUBTS,
    variant="notes",
)
ISSUE = Issue(
    "Off-centre notes",
    "Centring notes",
    [_PASSAGES, _NOTES],
    Drill(
        do="Play {note} on a keyboard or app, and hum until the two sound as one. Then sing the "
        "passage from {time} at half speed on “doo”, checking each long note against the keyboard.",
        dose="Five times, about three minutes, then add the words.",
        check="a new take shows those notes level with their lines.",
        tones=("note", "slow phrase"),
    ),
    spoils=True,
    gist="many notes land above or below their pitch",
    praise="you sing in tune",
    mend="move",
)
