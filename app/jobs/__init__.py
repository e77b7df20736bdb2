"""Background work, its workers and limits, and the takes in memory."""
