"""The melody of a full mix: its lead voice's notes, each sure or in doubt."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from coach.arrays import HOP_S, n_frames
from coach.listening.mixes.lead import Lead
from coach.listening.notes import find_notes
from coach.listening.vibrato import find_vibrato
from coach.reference.aims import aimed_notes
from coach.reference.melody import Line, Melody, Target
from coach.reference.wrong_file import WrongFileError

_SURE = 0.8  # heuristic: a note's mean chance
# Heuristic: the chance of talk that counts as talk. A loud band's traces make singing sound spoken.
_SPOKEN, _SPOKEN_OVER_A_BAND = 0.5, 0.9
_LOUD_BAND = 0.5  # heuristic: of the voice's amplitude; a podcast's music lies under it
REST_S = 1.2  # heuristic: a longer one ends a line, however short
_MIN_DOUBTFUL_S = 1.5  # heuristic: a line in harmony has more notes than this
_USUAL_PERCENTILES, _PAST_USUAL = (5, 95), 5.0  # heuristic; semitones
_MIN_SUNG_S = 3.0  # heuristic: one line
_MIN_SUNG_SHARE = 0.05  # heuristic: of the song; an instrument passes for a voice in less


def lift_melody(name: str, lead: Lead, band_to_voice: float) -> Melody:
    """Raises `WrongFileError` if nobody sings."""
    talk = _SPOKEN_OVER_A_BAND if band_to_voice > _LOUD_BAND else _SPOKEN
    centre = find_vibrato(lead.midi)[0]
    notes = [
        replace(note, sure=_is_sure(note, lead, talk))
        for note in aimed_notes(Line(0.0, centre, find_notes(centre, lead.level_db)))
    ]
    needed_s = max(_MIN_SUNG_S, _MIN_SUNG_SHARE * len(lead.midi) * HOP_S)
    sung = sum(note.end_s - note.start_s for note in notes if note.sure) >= needed_s
    spoken = lead.spoken[~np.isnan(lead.midi)]
    if np.count_nonzero(spoken) * HOP_S >= needed_s and (not sung or spoken.mean() > talk):
        raise WrongFileError(
            "", "It sounds like speech, such as a podcast or a rap, with no tune to sing."
        )
    if not sung:
        raise WrongFileError("", "No singer can be made out in it: it sounds like an instrumental.")
    return Melody(name, tuple(_without_strays(notes)), performed=True)


def _without_strays(notes: list[Target]) -> Iterator[Target]:
    """Doubtful notes are an instrument's if far from her range, or few and alone in a break."""
    low, high = np.percentile([note.midi for note in notes if note.sure], _USUAL_PERCENTILES)
    notes = [n for n in notes if n.sure or low - _PAST_USUAL <= n.midi <= high + _PAST_USUAL]
    cuts = [at for at, (a, b) in enumerate(pairwise(notes), 1) if b.start_s - a.end_s > REST_S]
    for first, stop in pairwise([0, *cuts, len(notes)]):
        own = notes[first:stop]
        if any(n.sure for n in own) or sum(n.end_s - n.start_s for n in own) >= _MIN_DOUBTFUL_S:
            yield from own


def _is_sure(note: Target, lead: Lead, talk: float) -> bool:
    own = slice(n_frames(note.start_s), n_frames(note.end_s))
    return bool(lead.chance[own].mean() >= _SURE and lead.spoken[own].mean() <= talk)
