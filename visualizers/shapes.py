"""The data that the scripts in `web/` are sent.

`python -m tests.web.script_types` writes `web/data.d.ts` from it.
"""

import warnings
from functools import cache
from typing import Any, Literal, NotRequired

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypedDict  # the only one that pydantic reads on Python 3.11

from benchmark_bridge.scorecard import Section
from coach.schema import (
    Area,
    Check,
    Evidence,
    NoteResult,
    PatternName,
    Phrase,
    Severity,
    TakeInfo,
    Word,
)
from coach.taxonomy import Category
from visualizers.view import Tracks


def check(shape: Any, data: object) -> None:
    """A mismatch fails the tests. It only warns, so that a singer still gets their page."""
    try:
        _adapter(shape).validate_python(data)
    except ValidationError as error:
        faults = error.errors(include_input=False, include_url=False)
        said = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in faults)
        warnings.warn(f"Not what the script expects. {said}", stacklevel=2)


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


class Span(TypedDict):
    start_s: float
    end_s: float


class Excluded(Span):
    heard: str


class Target(NoteResult):
    label: str


class Melody(TypedDict):
    title: str
    headline: str
    detail: str
    notes: list[Target]


class Claim(TypedDict):
    text: str
    kind: str
    categories: list[str]
    by: str
    about: str
    prescribed: list[str]


class Placed(TypedDict):
    category: Category | None
    regions: list[Span]
    check: NotRequired[Check | None]


class Item(Placed):
    text: str
    plain: NotRequired[str | None]
    evidence: NotRequired[list[Evidence]]
    confidence: NotRequired[float | None]


class Mark(Placed):
    """What the timeline needs of a card. The script numbers them."""

    heading: str
    severity: Severity | None
    number: NotRequired[int]


class Card(Item, Mark):
    exercise: str | None
    issue: NotRequired[str | None]
    pattern: NotRequired[PatternName | None]
    by_teacher: NotRequired[bool]
    actions: NotRequired[dict[str, str]]
    similar: NotRequired[list[Claim]]


class Lane(TypedDict):
    cards: list[Mark]
    label: NotRequired[str]
    heard: NotRequired[list[Span]]
    shown: NotRequired[int]


class Staged(TypedDict):
    tracks: Tracks
    melody: NotRequired[Melody | None]
    words: NotRequired[list[Word]]


class Cautions(TypedDict):
    cautions: list[str]
    caveat: NotRequired[str | None]
    made_by: NotRequired[str | None]
    similar_credit: NotRequired[str]


class Review(TypedDict):
    """A blind comparison and a student's page each leave much of it out."""

    cards: list[Card]
    strengths: NotRequired[list[Item]]
    heard: NotRequired[list[Span]]
    score: NotRequired[float | None]
    spent: NotRequired[str | None]
    scorecard: NotRequired[list[Section] | None]
    warnings: NotRequired[list[str]]
    raw_replies: NotRequired[list[str]]
    given_measurements: NotRequired[bool]


class ReviewView(Review, Staged, Cautions):
    kind: NotRequired[Literal["kept"]]
    take: TakeInfo
    preferences: str
    on_purpose: list[str]
    other_song: str | None  # the one of the warnings that must be read first
    verdict: str | None
    areas: dict[str, Area]
    excluded: list[Excluded]
    phrases: list[Phrase]
    slots: int
    model: NotRequired[str]
    top3: NotRequired[list[Category]]
    teacher_note: NotRequired[str]
    demonstrated: NotRequired[list[Span | None]]  # each line, in the teacher's demonstration


class ReportView(ReviewView):
    other_has_music: bool | None


class LineClips(TypedDict):
    """Sounds for one line, as MP3 in base64."""

    line: int
    fixed: str | None
    reference: str | None
    reference_s: float


class Column(Review):
    name: str
    picked: bool
    caveat: NotRequired[str | None]
    error: NotRequired[str | None]
    stage: NotRequired[str]


class ComparisonView(Staged, Cautions):
    kind: Literal["comparison"]
    take: TakeInfo
    columns: list[Column]
    slots: int
    blind: bool
    saved_on: str | None


class Trainer(TypedDict):
    name: str
    top3: list[str]
    quotes: list[str]
    claims: list[Claim]


class Verdict(TypedDict):
    label: str
    reason: str
    matched: list[str]


class Judged(TypedDict):
    by: str
    hits: int
    cells: list[Verdict | None]


class Advice(TypedDict):
    text: str
    label: NotRequired[str]
    reason: NotRequired[str]


class BoardClaim(TypedDict):
    text: str
    category: str | None
    regions: list[Span]
    advice: list[Advice]


class Control(TypedDict):
    hits: float
    sentence: str


class BoardRow(TypedDict):
    name: str
    kind: str
    about: str
    top3: list[str]
    ours: Judged
    second: Judged | None
    control: Control | None
    leaderboard: str | None
    claims: list[BoardClaim]
    raw_replies: list[str]


class ExpertsView(TypedDict):
    kind: Literal["experts"]
    part: Literal["take", "trainers", "models"]
    title: str
    audio_id: str
    planted: bool
    credit: str
    tracks: Tracks | None
    lanes: list[Lane]
    agreement: str
    trainers: list[Trainer]
    issues: list[Claim]
    rows: list[BoardRow]
    caveat: str


class Praise(TypedDict):
    heading: str
    text: str
    span: Span | None


class NextStep(TypedDict):
    category: Category | None
    heading: str
    exercise: str


class RewardView(TypedDict):
    kind: Literal["reward"]
    take: TakeInfo
    tracks: Tracks
    excluded: list[Excluded]
    warnings: list[str]
    cautions: list[str]
    strength: Praise
    fixed: Span | None
    next: NextStep | None


class Outcome(TypedDict):
    name: str
    outcome: str
    detail: str | None
    right: bool


class Answer(TypedDict):
    index: int
    text: str
    rows: list[Outcome]


class RoundView(TypedDict):
    kind: Literal["round"]
    length_s: float
    question: str
    about: str
    answer: Answer | None


class ClassRow(TypedDict):
    take: str
    student: str
    score: float | None
    change: float | None
    is_ordinary: bool
    since: str
    marks: list[float | None]
    notes_hit: float | None
    first_fix: str
    problem: str
    is_edited: bool
    state: str
    would_differ: bool


class ClassTable(TypedDict):
    kind: Literal["table"]
    areas: list[str]
    rows: list[ClassRow]
    notes: dict[str, str]  # each take's address for its note


class Turn(Span):
    name: str
    is_wrong: bool


class ClassTurns(TypedDict):
    kind: Literal["turns"]
    turns: list[Turn]
