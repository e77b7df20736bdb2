"""What an export holds beside each take's FLAC and review. `docs/review-format.md` lays it out."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field, FiniteFloat

from coach.practice.journal.class_lists import ClassList
from coach.practice.journal.database import DEFAULT_SINGER
from coach.practice.journal.inbox import Waiting
from coach.practice.journal.setup import Settings
from coach.practice.sing_along.keys import MAX_SEMITONES

TABLE, CONTENTS, FILES = "measures.csv", "journal.json", "files/"
DAMAGED, PRACTICE = "damaged/", "practice.jsonl"
COLUMNS = ("song", "kept_at", "take", "file", "measure", "value")  # all that format 1 had

_Id = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]
# Heuristic: any clock's, and well within what time zones and charts can handle.
FIRST_YEAR, LAST_YEAR = 1970, 2200
Moment = Annotated[
    AwareDatetime,
    Field(ge=datetime(FIRST_YEAR, 1, 1, tzinfo=UTC), le=datetime(LAST_YEAR, 1, 1, tzinfo=UTC)),
]
_Midi = Annotated[int, Field(ge=24, le=96)]


class StoredFile(BaseModel):
    name: str
    sha256: str


class StoredSetup(BaseModel):
    settings: Settings
    melody: StoredFile | None
    backing: StoredFile | None


class StoredSong(BaseModel):
    singer: str
    name: str
    setup: StoredSetup
    added_from: str = Field(default="", pattern="^([0-9a-f]{64})?$")  # so it needs no take


class StoredAssignment(BaseModel):
    id: _Id
    name: str
    made_at: Moment
    setup: StoredSetup


class StoredWaiting(BaseModel):
    assignment: _Id
    file: Waiting
    sha256: str  # empty if its sound could not be read


class Contents(BaseModel):
    format: Literal[2, 3] = 3
    ranges_midi: dict[str, tuple[_Midi, _Midi]] = {}  # by singer
    songs: list[StoredSong] = []
    assignments: list[StoredAssignment] = []
    classes: dict[_Id, ClassList] = {}  # by assignment
    waiting: list[StoredWaiting] = []


class StoredMusic(BaseModel):
    sha256: str
    semitones: int = Field(ge=-MAX_SEMITONES, le=MAX_SEMITONES)
    in_step: bool


class Kept(BaseModel):
    """The key `journal` of a take's review."""

    format: Literal[2, 3] = 3
    id: _Id
    singer: str = DEFAULT_SINGER
    song: str
    kept_at: Moment
    assignment: _Id | None = None
    edits: dict[str, Any] = {}
    measures: dict[str, FiniteFloat] = {}
    sung_to: StoredMusic | None = None
    tracks: str = ""
