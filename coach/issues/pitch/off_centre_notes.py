"""Held notes that miss their pitch, some above and some below."""

from dataclasses import replace
from functools import partial

import numpy as np

from coach.issues import cues, fitted
from coach.issues.definition import (
    NEARLY_MINOR,
    Detector,
    Drill,
    Event,
    Issue,
    Measure,
    Said,
    Scale,
    Stretch,
)
from coach.issues.fitted import Following
from coach.issues.pitch import (
    OFF_NOTE_DOUBTS,
    OFF_NOTE_STEP,
    meant_midi,
    note_errors,
    notes_out_of_tune,
    tuned_songs,
)
from coach.listening.tuning import TunedNote
from coach.reference.matching import IN_TUNE_CENTS
from coach.reference.performance import Performance
from coach.taxonomy import Category

_PASSAGE_NOTES = 4  # heuristic: so that no one note is pointed at
_FULL_WEIGHT_S = 0.6  # heuristic: a longer note's pitch is heard no better
# Heuristic: standings, and the sizes that they allow. It is a fault by the pitch alone, and a major
# one only if the whole take is in the rated singers' worst third or so.
_BY_PITCH = ((-2.0, -0.3, -0.15, 2.0), (3.0, 2.0, 1.0, 0.0))
_BY_WHOLE = ((-2.5, -0.2, 0.5), (3.0, 2.0, 1.2))
_MIN_MISSES = 4  # heuristic: fewer are slips, unless they are most of the notes
_MISSED_SHARE = 0.3  # heuristic: of the held notes; chance misses about 0.6
_DOUBT = 0.7  # heuristic: of a standing, for each miss too few, so that no one note decides
# A long note's pitch is measured best, so many that miss are a fault whatever the cues say.
_HEARD_CENTS = 25.0  # Vurma and Ross 2006
_LONG_S, _LONG_MISSES, _LONG_SHARE, _PLAIN_SIZE = 0.3, 6, 1 / 3, 1.2  # heuristic


def _with_music(heard: Performance) -> bool:
    return bool(heard.harmony and not heard.harmony.away)


def _least_cents(tuned: TunedNote) -> float:
    """A note whose aim is unknown is given the nearer semitone."""
    cents = abs(tuned.error_cents)
    return cents if tuned.sure else min(cents, 100 - cents)


def _passages(heard: Performance, *, in_a_key: bool) -> Measure | None:
    """Mean cents from the notes of the key, for each few held notes. Ordinary singers average 19
    (Mauch et al. 2014)."""
    if heard.match or "own_key" not in cues.cues_of(heard):
        return None
    if in_a_key != (_with_music(heard) or bool(heard.tuning and heard.tuning.has_key)):
        return None
    events, share = [], notes_out_of_tune(heard)
    facts = {"key": "the music" if _with_music(heard) else "the key of your other notes"}
    for song in (each for each in tuned_songs(heard) if len(each) >= _PASSAGE_NOTES - 1):
        misses = [*map(_least_cents, song)]
        weights = np.minimum([each.note.core_s for each in song], _FULL_WEIGHT_S)
        for rows in np.array_split(np.arange(len(song)), max(len(song) // _PASSAGE_NOTES, 1)):
            first, last = song[rows[0]], song[rows[-1]]
            cents = float(np.average(np.take(misses, rows), weights=weights[rows]))
            midi = meant_midi(heard, first)
            events.append(Event(cents, first.note.first, last.note.stop, midi, facts, share))
    return Measure(events)


def _habit(heard: Performance) -> float:
    """From the cues that listeners follow. It is no fault unless the notes themselves show it."""
    follows: Following = "music" if _with_music(heard) else "nothing"
    areas, weights = cues.standings(heard, follows), fitted.fitted().weights[follows].areas
    standing = areas[Category.PITCH]
    whole = sum(weights[area] * own for area, own in areas.items()) / weights[Category.PITCH]
    misses, total = notes_out_of_tune(heard)
    lacking = max(max(min(_MIN_MISSES, total // 2 + 1), _MISSED_SHARE * total) - misses, 0)
    standing = min(standing + _DOUBT * lacking, max(standing, 0))
    size = float(min(np.interp(standing, *_BY_PITCH), np.interp(whole, *_BY_WHOLE)))
    notes = (each for song in tuned_songs(heard) for each in song)
    long = [_least_cents(each) >= _HEARD_CENTS for each in notes if each.note.core_s >= _LONG_S]
    size = max(size, _PLAIN_SIZE * (sum(long) >= max(_LONG_MISSES, _LONG_SHARE * len(long))))
    return size if misses > 1 else min(size, NEARLY_MINOR)


def _notes(heard: Performance) -> Measure:
    """Cents either way, for each held note whose aim is known. Listeners accept about 25 (Vurma and
    Ross 2006)."""
    return note_errors(heard, abs)


_STRETCH = Stretch(
    Said(
        "You are in tune at {time}. The next step is to sing that phrase in short notes, which "
        "leave no time to adjust.",
        "You hit the pitch well {on}. The next step is to sing that phrase in short notes, which "
        "leave no time to adjust.",
    ),
    Drill(
        do="Sing the phrase at {time} in short, light notes on “dee”, with a small silence "
        "after each, so that you must hear every note before you sing it.",
        dose="Three times slowly and twice at speed, about two minutes.",
        check="no note needs correcting after it starts.",
        tones=("slow phrase", "phrase"),
    ),
)
_PASSAGES = Detector(
    partial(_passages, in_a_key=True),
    Scale("distance from the key's notes", "cents", 8, 22, 45),
    Said(
        "{some:held notes|seems|seem} out of tune with {key}. Listen from {time}, where the "
        "average miss is at least {value:.0f} cents.",
        "You can hear it {in}.",
    ),
    Said(
        "Your tuning is least exact from {time}, where the notes miss by about {value:.0f} cents "
        "on average.",
        "{Around}, some notes land above or below their pitch.",
    ),
    _STRETCH,
    several="{some} held notes seem out of tune.",
    gist="some held notes seem out of tune",
    habit=_habit,
)
# With no key, a count of the notes that miss it would mean nothing.
_NO_KEY = replace(
    _PASSAGES,
    measure=partial(_passages, in_a_key=False),
    fault=Said(
        "Your held notes seem out of tune with each other. Listen from {time}.",
        "Your held notes seem out of tune with each other. You can hear it {in}.",
    ),
    several="",
    gist="your notes seem out of tune with each other",
    drill=Drill(
        do="Play a recording of the song, in a key that suits your voice. Hum along with the "
        "passage that you began at {time} until you blend with it, then turn it down and sing on.",
        dose="Five times, about three minutes, then add the words.",
        check="the recording still blends with your last note when you turn it back up.",
        tones=("note", "slow phrase"),
    ),
)
_NOTES = Detector(
    _notes,
    Scale("distance from the note", "cents", 0, IN_TUNE_CENTS, 60),
    Said(
        "{some:held notes|is|are} out of tune: {for_one}{where} is about {value:.0f} cents {way}."
        "{nearly_next}{besides}{own_key}",
        "{On}, a note {is_much} too {high_or_low}.{nearly_next}{own_key}",
    ),
    OFF_NOTE_STEP,
    _STRETCH,
    several="{some} held notes are out of tune{aside}.",
    by_note=True,
    clauses=OFF_NOTE_DOUBTS,
    variant="notes",
)
ISSUE = Issue(
    "Off-centre notes",
    "Centring notes",
    [_PASSAGES, _NO_KEY, _NOTES],
    Drill(
        do="Play {note} on a keyboard or app. If it fits the tune at {time}, hum it until the two "
        "sound as one. Then sing the passage from there at half speed on “doo”. Check its long "
        "notes against the music that you sang to, or else against the song in your key.",
        dose="Five times, about three minutes, then add the words.",
        check="the chart of a new take shows each note there on its line.",
        tones=("note", "slow phrase"),
    ),
    spoils=True,
    moment="out-of-tune note",
    gist="some held notes are out of tune",
    praise="you sing in tune",
    mend="move",
)
