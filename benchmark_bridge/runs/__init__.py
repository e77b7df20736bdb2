"""Benchmark runs: `needed_calls` lists the calls, `runner` makes them, `folder` keeps replies."""
