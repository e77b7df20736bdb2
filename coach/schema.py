"""The review format. `docs/review-format.md` describes each field."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from coach.taxonomy import Category

N_SLOTS = 5

Severity = Literal["major", "minor", "polish"]
PatternName = Literal[
    "high_notes", "low_notes", "long_notes", "after_a_leap", "phrase_ends", "late_in_the_song"
]
NoteStatus = Literal[
    "in_tune", "flat", "sharp", "wrong", "early", "late", "cut_short", "missed", "extra"
]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Region(_Record):
    """A stretch of time on the file's own clock."""

    start_s: float = Field(ge=0)
    end_s: float

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end_s <= self.start_s:
            raise ValueError("a region must end after it starts")
        return self


class Excluded(Region):
    """A stretch that was not coached, and what was heard there."""

    heard: Literal["speech", "instrument", "noise"]


class Phrase(Region):
    """One line of the song as it was sung, with its words where they are known."""

    words: str = ""


class Evidence(_Record):
    name: str
    value: float
    unit: str


class TakeInfo(_Record):
    """`duration_s` is the whole file's; `span` is set when only part of it was reviewed."""

    name: str
    duration_s: float
    span: Region | None = None


class Check(_Record):
    """Our measurement beside a language model's diagnosis. `regions` are ours, not the model's."""

    mark: Literal["agrees", "differs", "not_measured"]
    text: str
    evidence: list[Evidence] = []
    regions: list[Region] = []


class Usage(_Record):
    """Tokens are None where the server gave no count, and the cost where no price is known."""

    elapsed_s: float
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class Diagnosis(_Record):
    id: str
    category: Category | None
    issue: str | None
    severity: Severity | None
    text: str
    plain: str | None = None  # the same for a beginner, with no measurement
    confidence: float | None = Field(default=None, ge=0, le=1)
    evidence: list[Evidence] = []
    regions: list[Region] = []
    check: Check | None = None
    pattern: PatternName | None = None  # the kind of place where it gathers


class Correction(_Record):
    id: str
    diagnosis_id: str
    text: str


class Strength(_Record):
    category: Category | None
    text: str
    plain: str | None = None
    evidence: list[Evidence] = []
    regions: list[Region] = []


class NoteResult(_Record):
    """A target note, placed in the take's time and key; or an extra note, with no `number`."""

    number: int | None
    status: NoteStatus  # the worst of `faults`
    faults: list[NoteStatus]
    on_purpose: list[NoteStatus] = []  # would be faults, had the singer not meant them
    name: str
    midi: float
    start_s: float
    end_s: float
    error_cents: float | None
    late_ms: float | None
    word: str | None = None  # that the reference has on this note


class Grade(_Record):
    """A take against a melody. Pass or fail was fitted on exercises, so songs show `notes_hit`."""

    reference: str
    part: str | None
    scale: Literal["exercise", "song"]
    same_song: bool
    score: float = Field(ge=0, le=100)
    grade: int = Field(ge=1, le=4)
    passed: bool
    pitch: float
    rhythm: float
    notes_hit: float
    key_semitones: int  # the singer's key against the melody's, without octaves
    octaves: int
    notes: list[NoteResult]
    warnings: list[str]


class Word(_Record):
    """A word of the lyrics. One that was not `heard` is placed between its neighbours."""

    text: str
    heard: bool
    start_s: float
    end_s: float


class Area(_Record):
    """One category in brief. It has no rating where nothing in it could be measured."""

    rating: float | None = Field(ge=0, le=5)
    text: str


class Review(_Record):
    """One coach's verdict on one take."""

    format: Literal[1] = 1
    model: str
    take: TakeInfo
    diagnoses: list[Diagnosis] = Field(max_length=N_SLOTS)
    corrections: list[Correction] = Field(max_length=N_SLOTS)
    strengths: list[Strength]
    top3: list[Category] = Field(max_length=3)
    score: float | None = Field(ge=0, le=5)
    verdict: str | None = None
    areas: dict[Category, Area] = {}
    warnings: list[str] = []
    excluded: list[Excluded] = []
    heard: list[Region] = []
    raw_replies: list[str] = []
    usage: Usage | None = None
    given_measurements: bool = False
    style: str = "none"
    strictness: str = "normal"
    on_purpose: list[str] = []
    versions: dict[str, str] = {}
    melody: Grade | None = None
    words: list[Word] = []
    phrases: list[Phrase] = []

    @model_validator(mode="after")
    def _corrections_are_linked(self) -> Self:
        ids = {diagnosis.id for diagnosis in self.diagnoses}
        for correction in self.corrections:
            if correction.diagnosis_id not in ids:
                raise ValueError(f"correction {correction.id} names no diagnosis of this review")
        return self
