"""Consonants that are lost beside the vowels."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from coach.arrays import Floats, mean_db, n_frames, smooth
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
from coach.listening.check import Hazard
from coach.listening.notes import Note, find_sections
from coach.reference.melody import Target
from coach.reference.performance import Performance

_HISS_BAND_HZ = (3600.0, 8000.0)  # heuristic: where "s" and "t" lie, above the vowels
_VOWEL_TREBLE_DB = 20.0  # heuristic: the discount on a bright vowel's own treble
_NOTES_TO_A_HISS = 6  # MIR-1K's tuning singers have a labelled consonant at least this often
_HISSED = re.compile(r"[sczxkq]|t(?!h)")  # heuristic: as Latin letters spell them
_PASSAGE_NOTES = 12  # heuristic: a single line may hold no hissed consonant at all
_MIN_NOTES = 8  # heuristic: the least for a passage that stands alone
_MIN_PASSAGE = n_frames(5.0)  # heuristic: likewise
_REACH = n_frames(0.2)  # heuristic: consonants stand just outside the notes


def _passages(analysis: Analysis) -> Iterator[list[Note]]:
    """Whole phrases with words, a dozen notes or more at a time."""
    worded = [p for p in analysis.phrases if analysis.has_words(p.first, p.stop)]
    for section in find_sections(worded):
        notes: list[Note] = []
        left = sum(len(phrase.notes) for phrase in section)
        for phrase in section:
            notes += phrase.notes
            left -= len(phrase.notes)
            if len(notes) >= _PASSAGE_NOTES and not 0 < left < _PASSAGE_NOTES:
                yield notes
                notes = []
        if len(notes) >= _MIN_NOTES and notes[-1].stop - notes[0].first >= _MIN_PASSAGE:
            yield notes


def _hiss_db(analysis: Analysis) -> Floats:
    frames = analysis.frames
    hiss_db = frames.level_between_db(*_HISS_BAND_HZ) - _VOWEL_TREBLE_DB * frames.confidence
    hiss_db[analysis.foreign] = hiss_db.min()
    for breath in analysis.breaths:
        hiss_db[breath.first : breath.stop] = hiss_db.min()
    return smooth(hiss_db, 3)


def consonant_levels(analysis: Analysis) -> Measure:
    """dB of each passage's crispest consonants against its vowels. A fixed share of its syllables
    counts, so its length does not. Most misheard sung words lose a consonant (Collister and Huron
    2008); the limits are heuristic."""
    hiss_db, level_db, events = _hiss_db(analysis), analysis.frames.level_db, []
    for notes in _passages(analysis):
        first, stop = notes[0].first, notes[-1].stop
        middles = [(note.core.start + note.core.stop) // 2 for note in notes]
        joins = pairwise([max(first - _REACH, 0), *middles, stop + _REACH])
        peaks = sorted((a + int(hiss_db[a:b].argmax()) for a, b in joins), key=hiss_db.item)
        crispest = peaks[-round(len(notes) / _NOTES_TO_A_HISS) :]
        vowels_db = mean_db(np.concatenate([level_db[note.core] for note in notes]))
        # Nothing is gained above the vowels, and "under" stays true.
        value = min(float(hiss_db[crispest].mean()) - vowels_db, -1.0)
        events.append(Event(value, first, stop, notes[0].midi, {"consonants": crispest}))
    return Measure(events)


def _lack_hiss(notes: Sequence[Target]) -> bool:
    """Their words, as those of Happy Birthday, have too few such sounds."""
    words = "".join(note.syllable or note.prompt for note in notes).lower()
    known = words.isascii() and len(words) > len(notes)
    return known and len(_HISSED.findall(words)) * _NOTES_TO_A_HISS <= len(notes)


def _measure(heard: Performance) -> Measure:
    events = consonant_levels(heard).events
    if heard.match:
        notes = [heard.match.melody.notes[each.index or 0] for each in heard.targets]
        firsts = np.array([heard.frames_between(t.start_s, t.end_s)[0] for t in heard.targets])
        spans = (slice(*firsts.searchsorted((each.first, each.stop))) for each in events)
        events = [e for e, span in zip(events, spans, strict=True) if not _lack_hiss(notes[span])]
    # Some words have no "s" or "t", so one soft passage among crisp ones proves nothing.
    return Measure(events, repeats=math.ceil(len(events) / 2), joins=True)


_UNLESS = " Ignore this if the words have few such sounds, or the microphone was covered."
_DETECTOR = Detector(
    _measure,
    Scale("consonants against vowels", "dB", -8, -27, -38),
    Said(
        "{some:long passages|has|have} faint consonants: from {time}, even the crispest “s” or "
        "“t” lies about {amount:.0f} dB under your vowels." + _UNLESS,
        "{Around}, sounds such as “s” and “t” are faint." + _UNLESS,
    ),
    Said(
        "Your consonants are softest from {time}, where the crispest lie about {amount:.0f} dB "
        "under your vowels." + _UNLESS,
        "Sounds such as “s” and “t” could be crisper {around}." + _UNLESS,
    ),
    Stretch(
        Said(
            "Your consonants come through from {time}. The next step is to keep them as crisp when "
            "you sing softly.",
            "Sounds such as “s” and “t” are clear {in}. The next step is to keep them as crisp "
            "when you sing softly.",
        ),
        Drill(
            do="Chant the line from {time} softly on {easy}, with every consonant as clear as "
            "before. Then restore the melody at that volume.",
            dose="Three times each way, about two minutes.",
            check="a friend across the room can follow the words of the soft version.",
            tones=("chant", "phrase"),
        ),
    ),
    hazards=LEVEL_HAZARDS | {Hazard.NO_TREBLE},
)
ISSUE = Issue(
    "Weak consonants",
    "Crisper consonants",
    [_DETECTOR],
    Drill(
        do="Speak the line from {time} slowly, as if to someone across the room, making "
        "every consonant clear. Chant it on {easy} with the same consonants, then restore "
        "the melody.",
        dose="Three times each way, about two minutes, at an easy volume.",
        check="you can hear each consonant when you play your recording back.",
        tones=("chant", "phrase"),
    ),
    styles={"classical": 0.3, "musical-theatre": -0.4},
    moment="possibly faint consonants",
    subject="consonants",
    gist="sounds such as “s” and “t” may be too faint",
    praise="your consonants come through",
)
