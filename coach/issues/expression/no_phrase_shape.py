"""Phrases with no peak. No detector: ours found 11 of 30 that were squashed flat."""

from coach.issues.definition import Issue

ISSUE = Issue("Shapeless phrases", "Shaping phrases")
