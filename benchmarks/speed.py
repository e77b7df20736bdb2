"""Speed against librosa's pYIN, and peak memory, all in one run. Exits 1 if a target is missed."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import librosa
import numpy as np
import soundfile
import soxr

from benchmarks.clips import load_clips
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ

FILE_HZ = 44_100  # a CD's rate
PYIN_HZ = 16_000  # the rate that our pitch model hears
RUNS = 5  # of the three-minute review, whose median counts

# A fresh process, so that its peak memory is the review's alone.
_WARM_REVIEW = """
import json, sys, threading, time
import psutil, coach

peak_bytes = 0
def watch():
    global peak_bytes
    while True:
        peak_bytes = max(peak_bytes, psutil.Process().memory_info().rss)
        time.sleep(0.01)
threading.Thread(target=watch, daemon=True).start()
coach.review(sys.argv[1])
times_s = []
for _ in range(int(sys.argv[3])):
    began_s = time.perf_counter()
    coach.review(sys.argv[2])
    times_s.append(time.perf_counter() - began_s)
print(json.dumps([sorted(times_s)[len(times_s) // 2], peak_bytes / 1e6]))
"""


def write_take(path: Path, duration_s: int) -> Path:
    """Real solo songs end to end, as a stereo CD-rate file."""
    songs = [clip for clip in load_clips() if clip.kind == "solo" and clip.duration_s > 10]
    left = duration_s * FILE_HZ
    with soundfile.SoundFile(path, "w", FILE_HZ, 2) as file:
        for clip in cycle(songs):
            sound = soxr.resample(load_take(clip.path).samples, RATE_HZ, FILE_HZ)[:left]
            file.write(np.column_stack([0.7 * sound / np.abs(sound).max()] * 2))
            left -= len(sound)
            if not left:
                break
    return path


def pyin_s(path: Path, duration_s: int) -> float:
    sound = soxr.resample(load_take(path).span(0, duration_s).samples, RATE_HZ, PYIN_HZ)
    began_s = time.perf_counter()
    librosa.pyin(sound, sr=PYIN_HZ, hop_length=256, fmin=65, fmax=1047)
    return time.perf_counter() - began_s


def warm_review(warm_up: Path, path: Path, repeats: int) -> tuple[float, float]:
    command = [sys.executable, "-c", _WARM_REVIEW, str(warm_up), str(path), str(repeats)]
    time_s, peak_mb = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return time_s, peak_mb


def cold_review_s(path: Path) -> float:
    began_s = time.perf_counter()
    command = [sys.executable, "-m", "app", "review", str(path)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began_s


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        clip, song, lesson = (write_take(Path(folder, f"{s}.flac"), s) for s in (10, 180, 1800))
        pyin_s(clip, 2)  # compiles it
        pyin_30_s, pyin_180_s = pyin_s(song, 30), pyin_s(song, 180)
        cold_s = cold_review_s(clip)
        song_s, song_mb = warm_review(clip, song, RUNS)
        lesson_s, lesson_mb = warm_review(clip, lesson, 1)

    print(f"pYIN: {pyin_30_s:.1f} s for 30 s, {pyin_180_s:.1f} s for 3 minutes")
    print(f"Review: {cold_s:.2f} s cold, {song_s:.2f} s for 3 minutes, {lesson_s:.1f} s for 30")
    rows = [
        (f"pYIN / review, 3 minutes, median of {RUNS}", pyin_180_s / song_s, "at least", 15),
        ("peak MB, 3 minutes", song_mb, "at most", 600),
        ("30 minutes / 3 minutes", lesson_s / song_s, "at most", 12),
        ("peak MB, 30 minutes", lesson_mb, "at most", 1200),
        ("cold 10-second review / pYIN on 30 s", cold_s / pyin_30_s, "at most", 1),
    ]
    met = [v >= limit if side == "at least" else v <= limit for _, v, side, limit in rows]
    for (name, value, side, limit), ok in zip(rows, met, strict=True):
        print(f"{name:<40}{value:8.2f}  {side} {limit}: {'met' if ok else 'MISSED'}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
