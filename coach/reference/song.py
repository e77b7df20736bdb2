"""What a take is meant to be: a melody and lyrics."""

import os
from dataclasses import dataclass
from pathlib import Path

from coach.errors import CoachError
from coach.reference import lyrics
from coach.reference.melody import Melody
from coach.reference.reading import load_melody

Source = str | os.PathLike[str]


@dataclass(frozen=True)
class Song:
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
            else lyrics.load_lyrics(Path(words), part if words == reference else None)
        )
        return cls(None if reference is None else load_melody(reference, part), same_key, text)


NO_SONG = Song()
