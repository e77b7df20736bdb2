"""`python -m app` is the `vocal-coach` command."""

from app.cli import main

main()
