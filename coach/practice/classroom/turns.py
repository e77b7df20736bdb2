"""One phrase from the teacher and from each student, one after another."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import soundfile

from coach.audio.kept_music import sides_between
from coach.audio.take import RATE_HZ, Samples, Take, export_gain
from coach.errors import CoachError
from coach.practice.sing_along import instruments
from coach.reference.melody import Melody
from coach.schema import Region

_MARGIN_S = 0.25  # heuristic: a consonant comes before its note
_PAUSE_S = 0.5  # heuristic: long enough to notice that the singer changed
_FADE_S = 0.02  # heuristic: so that a cut does not click
_LONGEST_S = 30.0  # heuristic: a student who stops in mid-phrase does not hold up the rest


class Turns(NamedTuple):
    sound: Take
    spans: list[Region]


def cut(flac: bytes, span: Region) -> Samples:
    """From the last channel of a FLAC of our own making, without decoding the rest."""
    from_s = max(span.start_s - _MARGIN_S, 0)
    to_s = min(span.end_s + _MARGIN_S, from_s + _LONGEST_S)
    try:
        return np.asarray(sides_between(flac, from_s, to_s)[-1])
    except soundfile.LibsndfileError:
        raise CoachError("Its sound is damaged.") from None


def played(melody: Melody, span: Region) -> Samples:
    """For an assignment with a score and no demonstration."""
    notes = [
        replace(note, start_s=note.start_s - span.start_s, end_s=note.end_s - span.start_s)
        for note in melody.notes
        if span.start_s <= note.start_s < min(span.end_s, span.start_s + _LONGEST_S)
    ]
    length_s = min(span.end_s - span.start_s + _MARGIN_S, _LONGEST_S)
    return instruments.play(notes, instruments.GUIDE, round(length_s * RATE_HZ))


def in_turn(pieces: Iterable[Samples]) -> Turns:
    """Each at the same peak level, since every student has another microphone."""
    joined, spans, at_s = list[Samples](), [], 0.0
    for piece in pieces:
        steps = np.arange(len(piece))
        fade = np.minimum(np.minimum(steps, steps[::-1]) / (_FADE_S * RATE_HZ), 1)
        own = np.pad(piece * fade * export_gain(piece), (0, round(_PAUSE_S * RATE_HZ)))
        joined.append(own.astype(np.float32))
        spans.append(Region(start_s=at_s, end_s=(at_s := at_s + len(own) / RATE_HZ)))
    return Turns(Take("turns", np.concatenate(joined), at_s), spans)
