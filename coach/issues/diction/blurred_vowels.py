"""Vowels that cannot be told apart.

No detector: we have no recordings on which one could be shown to work.
"""

from coach.issues.definition import Issue

ISSUE = Issue("Blurred vowels", "More distinct vowels")
