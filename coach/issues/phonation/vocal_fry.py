"""A low creak. No detector: a measure of low, rough sound failed on unseen singers."""

from coach.issues.definition import Issue

ISSUE = Issue("Vocal fry", "Cleaner low notes")
