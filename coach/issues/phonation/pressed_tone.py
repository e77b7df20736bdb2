"""A squeezed sound.

No detector: we have no recordings on which one could be shown to work.
"""

from coach.issues.definition import Issue

ISSUE = Issue("Pressed tone", "An easier tone")
