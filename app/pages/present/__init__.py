"""The talk."""
