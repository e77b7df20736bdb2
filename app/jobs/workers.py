"""Processes that do the work on a user's file. A thread cannot be stopped; one of these is killed
when it passes a limit or its work is cancelled, and a decoder that crashes takes only it along."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any, NamedTuple, TypeVar, cast

import psutil

from coach.errors import CoachError, WorkerLostError

T = TypeVar("T")
STOPPED = "It was cancelled."
_WATCH_S = 0.05  # heuristic: a process can fill about 100 MB in this time
_CLOCK_PER_CPU = 10  # heuristic: so much slower than its own CPU time, work is stuck
_CRASHED = (
    "The work stopped without warning. The machine may be short of memory, or the file damaged."
)
_NOT_STARTED = "The work could not be started. The machine may be short of memory."


class Limits(NamedTuple):
    cpu_s: float  # not the clock's, so that a busy machine refuses no good file
    memory_mb: float


class Workers:
    """Up to `n_kept` wait for more work, with their imports done, unless they outgrow `kept_mb`."""

    def __init__(self, n_kept: int, kept_mb: int) -> None:
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue(n_kept)
        self._kept_mb = kept_mb

    def run(
        self,
        job: Callable[..., T],
        limits: Limits,
        stop: threading.Event,
        **callbacks: Callable[..., None],
    ) -> T:
        """`job(**callbacks)`. It and its result must pickle; the callbacks run in this thread."""
        worker = self._take()
        try:
            outcome = worker.run(job, limits, stop, callbacks)
        except BaseException:
            worker.close()
            raise
        try:
            if worker.is_fit(self._kept_mb):
                self._idle.put_nowait(worker)
            else:
                worker.close()
        except queue.Full:
            worker.close()
        if isinstance(outcome, Exception):
            raise outcome
        return cast(T, outcome)

    def rest(self) -> None:
        """End those that wait, to give their memory back."""
        with suppress(queue.Empty):
            while True:
                self._idle.get_nowait().close()

    def _take(self) -> "_Worker":
        with suppress(queue.Empty):
            while not (worker := self._idle.get_nowait()).is_fit(self._kept_mb):
                worker.close()
            return worker
        return _Worker()


class _Worker:
    """Not `multiprocessing`: that imports `__main__` again, which Streamlit makes the page."""

    def __init__(self) -> None:
        flags = ["-P", *["-B"] * sys.dont_write_bytecode]
        try:
            self._started = subprocess.Popen(
                [sys.executable, *flags, "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        except OSError:
            raise WorkerLostError(_NOT_STARTED) from None
        assert self._started.stdin and self._started.stdout
        self._jobs, self._answers = self._started.stdin, self._started.stdout
        try:
            # On Windows, what was started is only a virtual environment's launcher.
            self._process = psutil.Process(pickle.load(self._answers))
        except (EOFError, pickle.UnpicklingError, psutil.Error):
            self._started.kill()
            self._started.communicate()
            raise WorkerLostError(_NOT_STARTED) from None
        self._killed_for = ""

    def run(
        self,
        job: Callable[..., object],
        limits: Limits,
        stop: threading.Event,
        callbacks: dict[str, Callable[..., None]],
    ) -> object:
        done = threading.Event()
        watch = threading.Thread(target=self._watch, args=(limits, stop, done), daemon=True)
        watch.start()
        try:
            _send(self._jobs, (job, list(callbacks)))
            while (answer := pickle.load(self._answers))[0]:
                callbacks[answer[0]](*answer[1])
            return answer[1]
        except (EOFError, OSError, pickle.UnpicklingError):
            cause = self._killed_for
            raise (CoachError(cause) if cause else WorkerLostError(_CRASHED)) from None
        finally:
            done.set()
            watch.join()

    def _watch(self, limits: Limits, stop: threading.Event, done: threading.Event) -> None:
        with suppress(psutil.Error):
            began_s, began_cpu_s = time.monotonic(), self._cpu_s()
            while not self._killed_for:
                if done.wait(_WATCH_S):
                    return
                clock_s = (time.monotonic() - began_s) / _CLOCK_PER_CPU
                if stop.is_set():
                    self._killed_for = STOPPED
                elif self._memory_mb() > limits.memory_mb:
                    self._killed_for = _over(f"{limits.memory_mb:,.0f} MB of memory")
                elif max(self._cpu_s() - began_cpu_s, clock_s) > limits.cpu_s:
                    self._killed_for = _over(f"{limits.cpu_s:,.0f} seconds of work")
            self._process.kill()

    def _cpu_s(self) -> float:
        return float(sum(self._process.cpu_times()[:2]))

    def _memory_mb(self) -> float:
        return float(self._process.memory_info().rss / 2**20)

    def is_fit(self, most_mb: int) -> bool:
        with suppress(psutil.Error):
            alive = not self._killed_for and self._started.poll() is None
            return alive and self._memory_mb() <= most_mb
        return False

    def close(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()
        self._started.wait()
        for pipe in (self._jobs, self._answers):
            with suppress(OSError):
                pipe.close()


def _over(limit: str) -> str:
    return f"It needed more than the limit of {limit}. Try a shorter or simpler file."


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """The worker's side."""
    answers, jobs = os.fdopen(os.dup(1), "wb"), queue.SimpleQueue[Any]()
    # On Windows, loading a library can hang while another thread reads the standard input itself.
    source = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a library prints is no answer
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def answer(callback: str, *values: object) -> None:
        _send(answers, (callback, values))

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(source))
        except EOFError:  # the server has gone, perhaps in the middle of a job
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)

    def do(job: Callable[..., object], callbacks: list[str]) -> object:
        try:
            return job(**{name: partial(answer, name) for name in callbacks})
        except CoachError as error:
            return error
        except MemoryError:
            return WorkerLostError("It needed more memory than this machine has free.")
        except Exception:
            return RuntimeError(traceback.format_exc())

    _send(answers, os.getpid())
    threading.Thread(target=listen, daemon=True).start()
    while True:
        _send(answers, ("", do(*jobs.get())))


if __name__ == "__main__":
    _serve()
