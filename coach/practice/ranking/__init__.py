"""Takes of one song, in order."""
