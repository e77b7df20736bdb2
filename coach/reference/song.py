"""What a take is meant to be: a melody and lyrics."""

from dataclasses import dataclass

from coach.reference.melody import Melody


@dataclass(frozen=True)
class Song:
    melody: Melody | None = None
    same_key: bool = False
    lyrics: str = ""


NO_SONG = Song()
