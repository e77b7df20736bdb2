"""High notes that sound forced.

No detector: we have no high notes labelled as strained. See `pressed_tone`.
"""

from coach.issues.definition import Issue

ISSUE = Issue("Strained high notes", "Easier high notes")
