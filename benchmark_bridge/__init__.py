"""The bridge to VocalCoachBench, and our own ear test. Private: use the command line."""
