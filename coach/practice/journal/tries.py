"""What is kept of practice: each try's result, and the day that a song is wanted by."""

from datetime import date, datetime, timedelta
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from coach.practice.journal.export_format import FIRST_YEAR, LAST_YEAR, Moment
from coach.reference.melody import MAX_NOTES

MINUTES = range(5, 31)  # a day; heuristic, after the advice to practise briefly
_DAY_BEGINS = timedelta(hours=4)  # heuristic: a sitting that runs past midnight is on one day
Guide = Literal["voice", "note", "none"]  # what sounded of the tune while she sang
# "low" and "high" are other notes; "flat" and "sharp" are the right one, inexactly.
Status = Literal["right", "flat", "sharp", "low", "high", "missed", "early", "late", "unsure"]


def day_of(moment: datetime) -> date:
    """The day of practice, in that moment's time zone."""
    return (moment - _DAY_BEGINS).date()


class Mark(NamedTuple):
    """One note that was asked for. Its time and pitch are as written, so they name it."""

    at_s: FiniteFloat
    midi: FiniteFloat
    status: Status


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    made_at: Moment  # in her own time zone

    @property
    def day(self) -> date:
        return day_of(self.made_at)


class Try(_Record):
    """At some of a song's notes."""

    kind: Literal["try"] = "try"
    marks: tuple[Mark, ...] = Field(max_length=MAX_NOTES)
    guide: Guide = "none"
    slow: bool = False
    spent_s: float = Field(default=0, ge=0)
    is_whole: bool = False  # a run-through, or a kept take


class ExerciseTry(_Record):
    kind: Literal["exercise"] = "exercise"
    issue: str
    level: int = Field(ge=0)
    passed: bool | None  # None if it could not be judged
    spent_s: float = Field(default=0, ge=0)


class Goal(_Record):
    """A song's latest is the one that counts."""

    kind: Literal["goal"] = "goal"
    due_on: date | None = Field(default=None, ge=date(FIRST_YEAR, 1, 1), le=date(LAST_YEAR, 1, 1))
    minutes: int = Field(default=10, ge=MINUTES[0], le=MINUTES[-1])


Record = Annotated[Try | ExerciseTry | Goal, Field(discriminator="kind")]


class Practised(BaseModel):
    """A row of the table `practice`, and a line of an export."""

    id: str = Field(pattern=r"^[\w-]{1,64}$")
    singer: str
    song: str
    take: str | None = None  # the id that a run-through has, if it is kept as a take too
    sound: str | None = None  # names a row of `files`
    record: Record
