"""What a song or an assignment remembers: its melody, words, backing and settings."""

from dataclasses import dataclass, field
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from coach.issues import ISSUES
from coach.issues.preferences import DEFAULTS, STRICTNESS, STYLES, Preferences
from coach.practice.sing_along.arranging import SLOWEST
from coach.practice.sing_along.keys import MAX_SEMITONES
from coach.reference.reading import read_melody, tunes
from coach.reference.song import Song


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class SungTo:
    """Exactly what was played for a take, and how far its key was moved."""

    flac: bytes = field(repr=False)
    semitones: int = 0
    in_step: bool = False  # as `Take.in_step`


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    tune: str = ""  # one of ours, where there is no melody file
    part: str = ""  # or else each take chooses
    same_key: bool = False
    lyrics: str = ""
    style: str = DEFAULTS.style
    strictness: str = DEFAULTS.strictness
    on_purpose: tuple[str, ...] = ()
    # How the music is played to the singer:
    source: str = ""
    melody_is_timed: bool = False
    with_guide: bool = False
    semitones: int = Field(default=0, ge=-MAX_SEMITONES, le=MAX_SEMITONES)
    tempo_percent: int = Field(default=100, ge=round(100 * SLOWEST), le=100)
    count_in: bool = True
    singer_percent: int = Field(default=50, ge=0, le=100)  # of a released song's own singer

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        if self.style not in STYLES or self.strictness not in STRICTNESS:
            raise ValueError("unknown style or strictness")
        return self

    @property
    def preferences(self) -> Preferences:
        return Preferences(self.style, self.strictness, frozenset(ISSUES.keys() & self.on_purpose))


@dataclass(frozen=True)
class Setup:
    """Files are held as they were given, so that a better reader can read them again."""

    settings: Settings = field(default_factory=Settings)
    melody: File | None = None  # a score, or a demonstration
    backing: File | None = None

    def song(self) -> Song:
        """Reads the melody, so the app calls it in a worker."""
        melody, given = tunes().get(self.settings.tune), self.settings
        if self.melody:
            melody = read_melody(self.melody.data, self.melody.name, given.part or None)
        return Song(melody, given.same_key and bool(melody), given.lyrics.strip())
