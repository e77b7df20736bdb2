"""Leaps that land off the note. No detector: ours found none of seven that were planted.

Flat or sharp notes that gather after leaps are named as a pattern instead.
"""

from coach.issues.definition import Issue

ISSUE = Issue("Missed leaps", "Landing leaps")
