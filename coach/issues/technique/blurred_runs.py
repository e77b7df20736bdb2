"""Quick notes that smear. No detector: the length of slides did not tell them from controls."""

from coach.issues.definition import Issue

ISSUE = Issue("Blurred runs", "Cleaner runs")
