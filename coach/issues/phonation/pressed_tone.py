"""A squeezed sound.

No detector: we have no singing labelled as pressed. Clinicians' ratings of strain are of spoken
vowels, where it goes with breathiness, and a belted note is not a fault.
"""

from coach.issues.definition import Issue

ISSUE = Issue("Pressed tone", "An easier tone")
