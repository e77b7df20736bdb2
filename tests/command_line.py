"""Runs `vocal-coach`."""

import json
import os
import subprocess
import sys

from typer.testing import CliRunner

from app.cli import cli


def run(*arguments):
    return CliRunner().invoke(cli, [str(argument) for argument in arguments])


def run_process(*arguments, **environment):
    command = [sys.executable, "-m", "app", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, timeout=120)


def lines(*arguments):
    """The JSON lines of a command that must succeed."""
    done = run(*arguments, "--json")
    assert done.exit_code == 0, (done.stderr, done.exception)
    return [json.loads(line) for line in done.stdout.splitlines()]
