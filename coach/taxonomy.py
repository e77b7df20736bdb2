"""The seven categories. Their issues are the modules of `coach.issues`."""

from enum import StrEnum


class Category(StrEnum):
    """VocalCoachBench's categories; its files call PHONATION "VOCALIZATION"."""

    PITCH = "PITCH"
    RHYTHM = "RHYTHM"
    DICTION = "DICTION"
    BREATH = "BREATH"
    PHONATION = "PHONATION"
    TECHNIQUE = "TECHNIQUE"
    EXPRESSION = "EXPRESSION"

    @property
    def area(self) -> str:
        """Its name for a singer."""
        return {"DICTION": "Words", "PHONATION": "Tone"}.get(self, self.title())
