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
