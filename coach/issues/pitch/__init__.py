"""Is each note where the singer's own scale puts it, and does it stay there?"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from coach.issues.definition import DOUBT_CENTS, Drill, Event, Measure, Said
from coach.listening.analysis import Analysis
from coach.listening.notes import EDGE, Note
from coach.listening.quarter_tones import quarter_tones
from coach.listening.tuning import TunedNote
from coach.reference.matching import IN_TUNE_CENTS
from coach.reference.performance import Performance

JUDGED_CORE_S = 0.2  # heuristic: a shorter note is heard as passing
LONG_CORE_S = 0.45  # heuristic: long enough to waver, or to sink
_HANDFUL = 10  # heuristic: fewer held notes do not place a singer among others

OFF_NOTE_DOUBTS = {
    "nearly_next": " It falls between two notes, so check with the song which one you want.",
    "besides": " Wrong notes are counted separately.",
    "aside": ", wrong notes aside",
    "own_key": " That is in your own key, which is not the music's.",
}
OFF_NOTE_STEP = Said(
    "Your least exact note is {where}, about {value:.0f} cents {way}.{nearly_next}",
    "{On}, a note {is_much} too {high_or_low}.{nearly_next}",
)
_CHOOSE = Drill(
    do="Play {note} and the notes on either side on a keyboard or app, and pick the one that fits "
    "the tune. Hum it until the two blend, then sing the phrase at {time} at half speed on “doo”.",
    dose="Five times, about two minutes, then add the words.",
    check="the note in the phrase blends with the one that you picked.",
    tones=("note", "slow phrase"),
)


def meant_quarter_tones(analysis: Performance) -> set[Note]:
    """With a melody or the music there is no need to guess."""
    guessed = not (analysis.match or analysis.harmony)
    songs = analysis.tuning.songs if analysis.tuning and guessed else ()
    return {note for song in songs for note in quarter_tones(song)}


def tuned_songs(analysis: Performance) -> list[list[TunedNote]]:
    skipped = meant_quarter_tones(analysis)
    songs = analysis.tuning.songs if analysis.tuning else ()
    kept = ([each for each in song if each.note not in skipped] for song in songs)
    return [song for song in kept if len(song) > 1 or analysis.match]


def judged_notes(analysis: Performance) -> list[TunedNote]:
    """The held notes that can be called flat, sharp or in tune."""
    notes = [each for song in tuned_songs(analysis) for each in song if each.sure]
    # The cards must cover every held note that the melody's own list can call flat or sharp.
    targets = analysis.match.targets if analysis.match else []
    listed = {each.note for each in targets if not each.quick}
    return [each for each in notes if each.note.core_s >= JUDGED_CORE_S or each.note in listed]


def long_notes(analysis: Analysis) -> list[Note]:
    return [note for note in analysis.notes if note.core_s >= LONG_CORE_S]


def notes_out_of_tune(analysis: Performance) -> tuple[int, int]:
    """How many held notes are not on a note of their key, and out of how many."""
    notes = [each for song in tuned_songs(analysis) for each in song]
    return sum(not is_in_tune(each) for each in notes), len(notes)


def is_handful(analysis: Performance) -> bool:
    return not analysis.match and notes_out_of_tune(analysis)[1] < _HANDFUL


def is_in_tune(tuned: TunedNote) -> bool:
    return tuned.in_key and abs(tuned.error_cents) < IN_TUNE_CENTS


def meant_midi(analysis: Analysis, tuned: TunedNote) -> float:
    return tuned.target + (analysis.tuning.offset_cents / 100 if analysis.tuning else 0)


def note_errors(analysis: Performance, value: Callable[[float], float]) -> Measure:
    """For each judged note, the `value` of its cents over the pitch that was meant."""
    events, besides = [], any(each.status == "wrong" for each in analysis.targets)
    last_notes = {phrase.notes[-1].first for phrase in analysis.phrases}
    match = analysis.match
    guesses = (
        {t.note: match.to_practise(t) for t in match.targets} if match and match.by_outline else {}
    )
    for tuned in judged_notes(analysis):
        note, error_cents = tuned.note, tuned.error_cents
        if note.first in last_notes and note.duration_s >= LONG_CORE_S:
            # A last note that starts true and then sinks is a sagging ending, not a flat note.
            early = analysis.centre[note.first + EDGE : (note.first + note.stop) // 2]
            early_cents = 100 * (np.nanmedian(early) - note.midi) + error_cents
            error_cents = float(np.median([0, error_cents, early_cents]))
        nearly_next = abs(error_cents) >= DOUBT_CENTS and not analysis.match
        facts = {
            "way": "sharp" if error_cents > 0 else "flat",
            "high_or_low": "high" if error_cents > 0 else "low",
            "nearly_next": nearly_next,
            "guessed": bool(guesses),
            "besides": besides,
            "aside": besides,
            "own_key": bool(analysis.harmony and analysis.harmony.away),
        }
        midi = guesses.get(note, meant_midi(analysis, tuned))
        event = Event(value(error_cents), note.first, note.stop, midi, facts)
        events.append(replace(event, doubtful=True, drill=_CHOOSE) if nearly_next else event)
    return Measure(events, unsure=notes_out_of_tune(analysis)[1] - len(events))
