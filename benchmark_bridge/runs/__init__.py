"""Benchmark runs: `plan` lists the calls, `runner` makes them, `folder` keeps the replies."""
