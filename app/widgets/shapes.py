"""The data that the scripts in `web/` are sent.

`python -m tests.web.script_types` writes `web/data.d.ts` from it.
"""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from coach.practice.sing_along.playback import Cue, CueLine
from visualizers.shapes import (
    ClassTable,
    ClassTurns,
    ComparisonView,
    ExpertsView,
    LineClips,
    ReviewView,
    RewardView,
    RoundView,
)


class OtherSound(TypedDict):
    offset_s: float
    has_music: bool


class TimelineData(TypedDict):
    id: str
    identity: str
    view: ReviewView | ComparisonView | ExpertsView | RewardView | RoundView
    offset_s: float
    other: OtherSound | None
    clips: LineClips | None


class ProseData(TypedDict):
    text: str
    tuning_cents: int | None


class ClassData(TypedDict):
    id: str
    view: ClassTable | ClassTurns


class NoteData(TypedDict):
    take: str
    note: str
    url: str
    page_name: str
    max_chars: int
    is_finished: bool
    seen: str
    cards: list[str]  # their keys
    comments: list[str]


class Receipt(TypedDict):
    take: str
    arrived_s: float
    state: Literal["handed in", "failed", "released"]
    is_typed: bool


class HandInSong(TypedDict):
    words: str
    has_example: bool
    music: str  # its id, or empty


class HandInStatus(TypedDict):
    title: str
    name: str  # empty at the shared code
    place: str  # under which this link's recordings wait in the browser
    is_own_link: bool
    is_open: bool
    takes: list[Receipt]
    max_takes: int
    max_mb: int
    max_s: int
    piece_bytes: int


class Music(TypedDict):
    url: str | None
    notes: list[Cue]
    lines: NotRequired[list[CueLine]]
    loop_s: list[float] | None
    end_s: float


class TuneNote(TypedDict):
    start_s: float
    end_s: float
    midi: float
    sure: bool
    skipped: bool


class TuneData(TypedDict):
    line: int
    n_lines: int
    start_s: float
    end_s: float
    words: str
    why: str
    notes: list[TuneNote]
    with_singer: str
    can_undo: bool
    done_id: str
    problem: str


class DrillData(TypedDict):
    music: Music


class MapLine(TypedDict):
    name: str
    words: str
    state: str  # "new", "shaky", "secure", or "unjudged"
    remark: str
    notes: list[Cue]


class TrainerTurn(TypedDict):
    title: str
    how: str
    words: str
    music: Music
    notes: list[Cue]  # hers, and none if it is not listened to
    count_s: float


class TrainerVerdict(TypedDict):
    is_try: bool
    is_right: bool | None
    notes: list[bool | None]
    advice: str


class TrainerReply(TypedDict):
    id: str  # of what the page last sent
    turn: TrainerTurn | None
    verdict: TrainerVerdict | None
    ended: str


class TrainerData(TypedDict):
    subject: str
    url: str
    piece_bytes: int
    start: str  # the button's label, if there is something to start
    onward: str  # or else, of a button that leads on
    status: str
    tally: str
    lines: list[MapLine]
    reply: TrainerReply | None


class VoiceRange(TypedDict):
    low_midi: int | None
    high_midi: int | None


class RecorderData(TypedDict):
    key: str
    subject: str
    url: str
    piece_bytes: int
    confirmed_id: str
    is_visitor: bool
    max_s: int
    timed_s: int
    music: Music | None
    music_id: str
    music_semitones: int
    music_has_singer: bool
    takes_music: bool
