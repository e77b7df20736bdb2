"""`vocal-coach class` on many takes against two: its peak memory, and how busy it keeps the cores.

Memory is that of the command and its workers together. Exits 1 if a target is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.speed import write_take

_MORE_MEMORY = 1.15  # heuristic: two runs of the same work differ by about this much
_BUSY_SHARE = 0.8  # heuristic: of the cores; the start and the last take leave some idle
_LOOK_S = 0.05


class Cost(NamedTuple):
    peak_mb: float
    clock_s: float
    busy_share: float  # of all the cores' time
    others_share: float  # taken by other programs


def cost_of(take: Path, n_takes: int, folder: Path) -> Cost:
    (takes := folder / f"takes-{n_takes}").mkdir()
    for number in range(n_takes):
        shutil.copy(take, takes / f"student {number}.flac")
    command = [sys.executable, "-m", "app", "class", takes, "--reference", take]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    psutil.cpu_percent()
    began_s, peak_bytes, cpu_s = time.perf_counter(), 0, dict[int, float]()
    run = psutil.Popen([*command, "--out", folder / f"out-{n_takes}"], **quiet)
    while run.poll() is None:
        with suppress(psutil.Error):
            family = [run, *run.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(each.memory_info().rss for each in family))
            cpu_s |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        time.sleep(_LOOK_S)
    if run.returncode:
        sys.exit("A take could not be reviewed.")
    clock_s = time.perf_counter() - began_s
    busy = sum(cpu_s.values()) / clock_s / (os.cpu_count() or 1)
    return Cost(peak_bytes / 1e6, clock_s, busy, max(psutil.cpu_percent() / 100 - busy, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--takes", type=int, default=40)
    parser.add_argument("--seconds", type=int, default=180)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        take = write_take(Path(folder, "song.flac"), asked.seconds)
        two, many = (cost_of(take, count, Path(folder)) for count in (2, asked.takes))
    for count, cost in ((2, two), (asked.takes, many)):
        print(
            f"{count} takes of {asked.seconds} s: {cost.peak_mb:.0f} MB, {cost.clock_s:.0f} s, "
            f"{cost.busy_share:.0%} of {os.cpu_count()} cores (others {cost.others_share:.0%})"
        )
    ratio = many.peak_mb / two.peak_mb
    print(f"Memory against two takes {ratio:.2f}, at most {_MORE_MEMORY}")
    print(f"Share of the cores {many.busy_share:.2f}, at least {_BUSY_SHARE}")
    sys.exit(0 if ratio <= _MORE_MEMORY and many.busy_share >= _BUSY_SHARE else 1)


if __name__ == "__main__":
    main()
