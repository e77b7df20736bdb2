"""Phrases that start with a bump. No detector: ours found 7 of 11, and took a "b" for one."""

from coach.issues.definition import Issue

ISSUE = Issue("Hard onsets", "Gentler starts")
