"""Singing to a melody: reading one, aligning a take with it, and grading the result."""
