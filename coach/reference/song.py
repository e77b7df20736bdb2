"""Adds what a melody and lyrics reveal to a take's analysis."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from coach.audio.decoding import take_name
from coach.audio.take import Take
from coach.coaches import transformers_backend
from coach.errors import CoachError
from coach.listening import words
from coach.listening.analysis import Analysis
from coach.listening.tuning import TunedNote, Tuning
from coach.reference import lyrics
from coach.reference.grading import grade
from coach.reference.matching import Match, match
from coach.reference.melody import Line, Melody
from coach.reference.reading import load_melody, read_file

NO_WHISPER = (
    f"The lyrics were not checked, since that needs Whisper. {transformers_backend.INSTALL}"
)
_NO_WORDS = "This sounds like humming or a vowel exercise, so the lyrics were not checked."
_NOT_FOUND = (
    "Too few of the lyrics could be recognised to say which words were unclear. Check that they "
    "are this song's."
)
Source = str | os.PathLike[str]


@dataclass(frozen=True)
class Song:
    """What the take is meant to be."""

    melody: Melody | None = None
    same_key: bool = False
    lyrics: str = ""

    @classmethod
    def load(
        cls, reference: Source | None, part: str | None, same_key: bool, words: Source | None
    ) -> "Song":
        if reference is None and (part or same_key):
            raise CoachError("A part and --same-key are for a melody: name one with --reference.")
        text = (
            ""
            if words is None
            else lyrics.read_lyrics(read_file(Path(words), "lyrics file"), take_name(Path(words)))
        )
        return cls(None if reference is None else load_melody(reference, part), same_key, text)

    def apply(self, take: Take, analysis: Analysis) -> Analysis:
        if self.melody:
            analysis = with_melody(analysis, self.melody, same_key=self.same_key)
        return _with_lyrics(take, analysis, self.lyrics) if self.lyrics.strip() else analysis


def line_of(analysis: Analysis) -> Line:
    return Line(analysis.frames.origin_s, analysis.centre, analysis.notes)


def with_melody(analysis: Analysis, melody: Melody, *, same_key: bool = False) -> Analysis:
    """A different song is said to be so, and is then coached as if there were no melody."""
    line = line_of(analysis)
    found = match(line, melody, same_key=same_key)
    result = grade(line, found, same_key=same_key)
    analysis = replace(analysis, grade=result, remarks=(*analysis.remarks, *result.warnings))
    return replace(analysis, match=found, tuning=_tuning(found)) if found.same_song else analysis


def _tuning(found: Match) -> Tuning:
    """Each note against what was really meant, where the take alone left that to a guess."""
    aims = np.array([each.midi for each in found.targets])
    offset = float(np.angle(np.exp(2j * np.pi * aims).mean()) / (2 * np.pi))
    songs = []
    for outcomes in found.passes:
        own = [each for each in outcomes if each.note and each.note.held and each.hit]
        offsets = np.unwrap(
            [(each.midi - offset + 0.5) % 1 - 0.5 + offset for each in own], period=1
        )
        songs.append(
            tuple(
                TunedNote(
                    each.note, round(each.midi - local), each.error_cents or 0.0, 100 * float(local)
                )
                for each, local in zip(own, offsets, strict=True)
                if each.note
            )
        )
    return Tuning(tuple(songs), 100 * offset, clear=True)


def _with_lyrics(take: Take, analysis: Analysis, text: str) -> Analysis:
    def unchecked(why: str) -> Analysis:
        return replace(analysis, remarks=(*analysis.remarks, why))

    written = lyrics.lyric_words(text)
    if not (pieces := words.worded_pieces(analysis)):
        return unchecked(_NO_WORDS)
    if not transformers_backend.is_installed():
        return unchecked(NO_WHISPER)
    try:
        source = transformers_backend.local_source(words.whisper_model())
        heard = words.hear_words(take, pieces, lyrics.language_of(written), source)
    except CoachError as error:
        return unchecked(f"The lyrics were not checked. {error}")
    placed = lyrics.place_words(written, heard, pieces[0][0], pieces[-1][1])
    return replace(analysis, lyrics=tuple(placed)) if placed else unchecked(_NOT_FOUND)
