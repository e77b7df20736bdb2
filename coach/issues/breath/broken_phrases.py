"""A breath inside a word. No detector: ours found 10 of 17, and a repeated word fooled it."""

from coach.issues.definition import Issue

ISSUE = Issue("Broken phrases", "Placing breaths")
