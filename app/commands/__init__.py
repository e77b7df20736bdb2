"""The commands. Heavy modules load inside each one, so `--help` is instant."""
