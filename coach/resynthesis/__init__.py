"""A take with its pitch, timing or tone changed: planted faults, and "hear it fixed"."""
