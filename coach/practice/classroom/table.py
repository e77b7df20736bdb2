"""The class as rows, and as a spreadsheet."""

import codecs
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from coach.practice.classroom.edits import Edits
from coach.practice.classroom.names import file_stems
from coach.practice.classroom.passages import Passage, SungPhrase, hardest, passages
from coach.practice.classroom.sheet import Sheet, State
from coach.practice.journal.class_lists import Phone
from coach.schema import Review
from coach.taxonomy import Category
from coach.textfiles import to_csv

AREAS = [each.area for each in Category]
_OTHER_SONG = "The coach could not follow this song in it."
_UNLISTED = "Not matched to the class list."
_BEHIND = ", with an earlier set-up"


@dataclass(frozen=True)
class Row:
    """A file's review, or why there is none. What was not measured is None."""

    student: str
    file: str
    review: Review | None = None
    phrases: Sequence[SungPhrase] = ()
    edits: Edits = field(default_factory=Edits)
    score_before: float | None = None  # the student's last
    song_before: str = ""  # if that was for another assignment, and any change of settings
    error: str = ""
    entry_id: str = ""  # in the journal
    sheet: Sheet = field(default_factory=Sheet)
    state: State | Literal["", "not handed in"] = ""
    is_unlisted: bool = False

    @property
    def is_by_code(self) -> bool:
        return Phone.is_sender(self.sheet.sender)

    @property
    def would_differ(self) -> bool:
        return bool(self.sheet.differences)

    @property
    def came(self) -> str:
        if not self.is_by_code:
            return self.file
        return f"Typed at the shared code: “{self.sheet.handed_in_as.partition('/')[0]}”"

    @property
    def seen(self) -> str:
        """Changes with anything on its page but the note, which is saved as she types."""
        parts = self.review and self.review.model_dump_json(), self.sheet.demonstration
        text = repr((*parts, self.edits.model_dump_json(exclude={"note"})))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    @property
    def score(self) -> float | None:
        return _rounded(self.review.score) if self.review else None

    @property
    def change(self) -> float | None:
        before = _rounded(self.score_before)
        if self.score is None or before is None or self.is_other_song:
            return None
        return round(self.score - before, 1)

    @property
    def marks(self) -> list[float | None]:
        """For each of `AREAS`."""
        areas = self.review.areas if self.review else {}
        return [areas[each].rating if each in areas else None for each in Category]

    @property
    def notes_hit_percent(self) -> int | None:
        grade = self.review.melody if self.review else None
        return round(100 * grade.notes_hit) if grade and grade.same_song else None

    @property
    def is_other_song(self) -> bool:
        return bool(self.review and self.review.melody and not self.review.melody.same_song)

    @property
    def first_fix(self) -> str:
        cards = self.edits.cards(self.review) if self.review else []
        return cards[0].heading if cards else ""

    @property
    def problem(self) -> str:
        remarks = (self.error or _OTHER_SONG * self.is_other_song, _UNLISTED * self.is_unlisted)
        return " ".join(filter(None, remarks))


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 1)


def unnamed(review: Review) -> Review:
    """Without the name of the melody's file, which may be that of the student who sang it best."""
    if not ((grade := review.melody) and grade.reference):
        return review
    name = re.compile(rf"(?<!\w){re.escape(grade.reference)}(?!\w)")

    def cleared(warnings: Sequence[str]) -> list[str]:
        return [name.sub("the melody", each) for each in warnings]

    melody = grade.model_copy(update={"reference": "", "warnings": cleared(grade.warnings)})
    return review.model_copy(update={"melody": melody, "warnings": cleared(review.warnings)})


def in_order(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row.student.casefold())


def page_names(rows: Sequence[Row]) -> list[str]:
    """Empty for a row with no review."""
    stems = iter(file_stems([row.student for row in rows if row.review]))
    return [f"{next(stems)}.html" if row.review else "" for row in rows]


def class_passages(rows: Sequence[Row]) -> list[Passage]:
    return passages({row.student: row.phrases for row in rows if row.review})


def spreadsheet(rows: Sequence[Row], pages: Sequence[str]) -> bytes:
    """`pages` has the name of each row's page, or "" if it has none."""
    hard = hardest(class_passages(rows))
    header = ["student", "file", "score", "change", *map(str.lower, AREAS)]
    header += ["notes_hit_percent", "first_to_fix", "hard_passages", "note", "page", "error"]
    header += ["state"]
    lines = (
        [
            *(row.student, row.file, row.score, row.change, *row.marks, row.notes_hit_percent),
            row.first_fix,
            "; ".join(each.name for each in hard if row.student in each.wrong),
            row.edits.note or _OTHER_SONG * row.is_other_song,
            page,
            row.error,
            "not on the list" if row.is_unlisted else row.state + _BEHIND * row.would_differ,
        ]
        for row, page in zip(rows, pages, strict=True)
    )
    return codecs.BOM_UTF8 + to_csv([header, *lines])  # without the mark, Excel garbles accents
