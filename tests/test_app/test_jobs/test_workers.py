import os
import subprocess
import sys
import threading
from functools import partial

import psutil
import pytest

from app.jobs.workers import Limits, Workers
from coach import CoachError
from tests.test_app import costly

AMPLE, NEVER = Limits(cpu_s=60, memory_mb=2_000), threading.Event()
SERVER = """
import threading
from app.jobs.workers import Limits
from app.jobs.workers import Workers
from tests.test_app import costly
Workers(1, 1).run(costly.spin, Limits(60, 999), threading.Event(), began=print)
"""


@pytest.fixture(scope="module")
def workers():
    return Workers(n_kept=1, kept_mb=500)


@pytest.mark.parametrize(
    ("job", "limits", "cause"),
    [
        (costly.spin, Limits(1, 2_000), "limit of 1 seconds"),
        (costly.hang, Limits(0.05, 2_000), "seconds of work"),
        (costly.hoard, Limits(60, 200), "limit of 200 MB"),
        (partial(os._exit, 9), AMPLE, "stopped without warning"),
    ],
)
def test_past_a_limit_the_worker_is_killed(workers, job, limits, cause):
    first = workers.run(costly.chatter, AMPLE, NEVER)
    with pytest.raises(CoachError, match=cause):
        workers.run(job, limits, NEVER)
    assert not psutil.pid_exists(first)


def test_a_worker_is_used_again_even_after_a_fault_of_ours(workers):
    first = workers.run(os.getpid, AMPLE, NEVER)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        workers.run(partial(divmod, 1, 0), AMPLE, NEVER)
    assert workers.run(os.getpid, AMPLE, NEVER) == first != os.getpid()


def test_cancelling_kills_the_worker(workers):
    stop, pids = threading.Event(), []
    with pytest.raises(CoachError, match="cancelled"):
        workers.run(costly.spin, AMPLE, stop, began=lambda pid: (pids.append(pid), stop.set()))
    assert not psutil.pid_exists(*pids)


def test_a_busy_worker_ends_with_its_server():
    with subprocess.Popen(
        [sys.executable, "-u", "-c", SERVER], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as server:
        assert int(server.stdout.readline()) != server.pid
        server.kill()
        assert server.communicate(timeout=30) == (b"", b"")  # the worker holds this pipe too


@pytest.mark.parametrize("program", ["false", "no-such-program"])
def test_a_worker_that_cannot_start_is_an_error_in_words(monkeypatch, program):
    monkeypatch.setattr(sys, "executable", program)
    with pytest.raises(CoachError, match="could not be started"):
        Workers(1, 100).run(os.getpid, AMPLE, NEVER)
