"""Getting better: ranking takes, retakes, guide tones, "hear it fixed" and the journal."""
