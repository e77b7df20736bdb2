"""High notes that sound forced.

No detector: we have no recordings on which one could be shown to work.
"""

from coach.issues.definition import Issue

ISSUE = Issue("Strained high notes", "Easier high notes")
