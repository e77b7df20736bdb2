"""The document that the journal holds beside a class's take."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, FiniteFloat, model_validator

from coach.practice.classroom.edits import Edits
from coach.practice.classroom.passages import SungPhrase
from coach.schema import Region

State = Literal["to check", "finished", "released"]
_HER_WORK = ("written", "order", "rejected", "note")


class Sheet(BaseModel):
    edits: Edits = Edits()
    phrases: list[SungPhrase] = []
    measured_with: str = ""
    demonstration: str = ""  # the SHA-256 of the MP3 that its page plays
    demonstrated: list[Region | None] = []  # where in that each of the review's lines is
    # As it waited in the inbox:
    handed_in_as: str = ""  # the take itself can be renamed
    arrival: str = ""
    arrived_s: FiniteFloat = 0.0
    sender: str = ""
    in_step_with: str = ""

    state: State = "to check"
    released_to: str = ""  # a student's id, so that a take that is moved opens for nobody else
    # Since it was finished:
    title: str = ""  # its assignment's name, if that has changed
    is_behind: bool = False  # it was measured again, and its review left as it was
    differences: list[str] = []  # of that measuring

    @model_validator(mode="before")
    @classmethod
    def _from_format_2(cls, stored: Any) -> Any:
        """It had no states. A review that she had worked on may have been sent, so it is finished.
        Each is measured again, which finds its lines in the demonstration."""
        if not isinstance(stored, dict) or "state" in stored:
            return stored
        edits = stored.get("edits")
        is_hers = isinstance(edits, dict) and any(map(edits.get, _HER_WORK))
        return stored | {"state": "finished" if is_hers else "to check", "measured_with": ""}

    @property
    def is_finished(self) -> bool:
        return self.state != "to check"

    def having(self, **changes: object) -> "Sheet":
        return self.model_copy(update=changes)

    def reopened(self) -> "Sheet":
        measured_with = "" if self.is_behind else self.measured_with
        fresh = self.having(title="", is_behind=False, differences=[], measured_with=measured_with)
        return fresh.having(state="to check", released_to="")


def sheet_of(stored: Mapping[str, Any] | str | bytes) -> Sheet | None:
    """None if it is damaged."""
    try:
        if isinstance(stored, str | bytes):
            return Sheet.model_validate_json(stored)
        return Sheet.model_validate(stored)
    except ValueError:
        return None
