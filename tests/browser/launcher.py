"""Imports the app once, and forks a new server for each line of JSON that it reads.

A server's imports would cost as much as a short test. Given an argument, it is that one server.
"""

import json
import os
import signal
import stat
import sys
from datetime import timedelta
from importlib import import_module
from pathlib import Path

from app.cli import main
from app.state import clock

# With what Streamlit and the pages import only when they first need it.
IMPORTS = ("app.server.start", "app.server.menu", "coach.coaches.openai_backend", "pandas")


def log_writes(path):
    """Each file that this process opens for writing."""
    sys.dont_write_bytecode = True
    log = os.open(path, os.O_WRONLY | os.O_CREAT)

    def audit(event, given):
        if event == "open" and given[2] & (os.O_WRONLY | os.O_RDWR) and given[0] != os.devnull:
            opened = given[0]  # a worker process is started through a pipe
            if not (isinstance(opened, int) and stat.S_ISFIFO(os.fstat(opened).st_mode)):
                os.write(log, f"{opened}\n".encode())

    sys.addaudithook(audit)


def serve(folder, environment, arguments, written):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    if written:
        log_writes(written)
    if (days_ago := Path("days_ago")).exists():  # a test sets the clock by writing to it
        clock.now = lambda real=clock.now: real() - timedelta(int(days_ago.read_text()))
    sys.argv[1:] = arguments
    main()


if __name__ == "__main__":
    if sys.argv[1:]:
        serve(**json.loads(sys.argv[1]))
    for name in IMPORTS:
        import_module(name)
    signal.signal(signal.SIGCHLD, lambda *_: os.waitpid(-1, os.WNOHANG))
    for line in sys.stdin:
        if not (pid := os.fork()):
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.dup2(2, 1)
            serve(**json.loads(line))
        print(pid, flush=True)
