"""The live pitch line, with real singing fed to the app through Chromium's fake microphone."""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from playwright.sync_api import sync_playwright
from scipy.ndimage import minimum_filter1d
from scipy.signal import correlate

from benchmarks.browser import chromium, free_port
from benchmarks.songs import KaraokeSong, load_karaoke
from coach.arrays import Floats
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ, peak
from coach.notation import hz_to_midi

_MARK_S = 3  # a pulse here, louder than any singing, ties the clocks together
_SONGS_FROM_S = 4
_SONG_S = 50  # so that ten minutes hold two songs of each singer
_BLOCK_S = 0.5  # of the recording, each looked for in what was fed
_SEARCH_S = 0.4  # heuristic: the most that one block may have slipped
_INTACT = 0.98  # heuristic: the correlation of a block that was only resampled

# A second reader of the microphone notes when each sample reached the browser. The worklet's
# messages give the pitch, and the stroke of the line gives the time at which it was drawn.
_SPY = """
window.log = { fed: [], heard: [] };
const markIn = (samples) => samples.findIndex((sample) => sample > 0.7);
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (asked) => {
  const stream = await open(asked);
  const [track] = stream.getAudioTracks();
  let count = 0;
  const write = (data) => {
    const samples = new Float32Array(data.numberOfFrames);
    data.copyTo(samples, { planeIndex: 0, format: "f32-planar" });
    if (!log.fed_mark_s && markIn(samples) >= 0) {
      log.fed_mark_s = (count + markIn(samples)) / data.sampleRate;
    }
    count += samples.length;
    log.fed.push([count / data.sampleRate, performance.now() / 1000]);
    data.close();
  };
  const reader = new MediaStreamTrackProcessor({ track, maxBufferSize: 1000 });
  reader.readable.pipeTo(new WritableStream({ write }));
  return stream;
};
const waiting = [];
window.AudioWorkletNode = class extends AudioWorkletNode {
  constructor(context, ...more) {
    super(context, ...more);
    this.port.addEventListener("message", ({ data: { samples, first, midi, sung_s } }) => {
      if (!log.heard_mark_s && markIn(samples) >= 0) {
        log.heard_mark_s = (first + markIn(samples)) / context.sampleRate;
      }
      waiting.push([sung_s, midi ?? 0]);
    });
  }
};
const { stroke } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.stroke = function () {
  stroke.call(this);
  for (const each of waiting.splice(0)) log.heard.push([...each, performance.now() / 1000]);
};
"""


def _in_turn(songs: list[KaraokeSong]) -> list[KaraokeSong]:
    singers = sorted({song.singer for song in songs})
    own = ([song for song in songs if song.singer == singer] for singer in singers)
    return [song for turn in zip_longest(*own) for song in turn if song]


def _programme(songs: list[KaraokeSong], length_s: float) -> tuple[Floats, Floats, list[str]]:
    """The sound to feed, its voiced labels as rows of time and MIDI number, and who sings each."""
    sound, labels, singers = np.zeros(_SONGS_FROM_S * RATE_HZ), [], []
    sound[_MARK_S * RATE_HZ :][:64] = 0.85
    for song in _in_turn(songs):
        if (at_s := len(sound) / RATE_HZ) > length_s:
            break
        voice = load_take(song.path).samples[: _SONG_S * RATE_HZ]
        path = song.path.with_name(song.path.name.replace("voice.opus", "f0.csv"))
        time_s, f0_hz = np.loadtxt(path, delimiter=",", skiprows=1).T
        used = (f0_hz > 0) & (time_s < min(_SONG_S, length_s - at_s - 1))
        labels.append(np.c_[at_s + time_s[used], hz_to_midi(f0_hz[used])])
        singers += [song.singer] * used.sum()
        sound = np.r_[sound, 0.5 * voice / peak(voice)]
    return sound, np.vstack(labels), singers


@contextmanager
def serving(folder: str) -> Iterator[str]:
    port = free_port()
    command = [sys.executable, "-m", "app", "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, env=os.environ | {"VOCAL_COACH_HOME": folder}) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _record(sound: Floats, length_s: float) -> tuple[Floats, dict[str, Any]]:
    """What the recorder saved, and the spy's log."""
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(folder) as url,
        sync_playwright() as driver,
    ):
        soundfile.write(fed := Path(folder, "fed.wav"), sound, RATE_HZ)
        page = chromium(
            driver,
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream",
            f"--use-file-for-fake-audio-capture={fed}%noloop",
        ).new_page(permissions=["microphone"])
        page.add_init_script(_SPY)
        page.route("**/recording/**", lambda route: route.abort())  # no review is needed
        page.goto(url)
        page.wait_for_timeout(5000)
        page.get_by_role("button", name="Record", exact=True).click()
        page.wait_for_timeout(1000 * (length_s - 1))
        page.get_by_role("button", name="Stop and review").click()
        with page.expect_download() as saved:
            page.get_by_text("Save the recording").click()
        recorded, rate_hz = soundfile.read(saved.value.path())
        return soxr.resample(recorded, rate_hz, RATE_HZ), page.evaluate("log")


def _follow(recorded: Floats, sound: Floats) -> Floats:
    """For each block with singing: its time, how late it is against `sound`, and its likeness."""
    size, reach = round(_BLOCK_S * RATE_HZ), round(_SEARCH_S * RATE_HZ)
    rows, late = [], 0
    for first in range(_SONGS_FROM_S * RATE_HZ, len(recorded) - size, size):
        block = recorded[first : first + size]
        near = sound[first - late - reach : first - late + size + reach]
        if len(near) < size + 2 * reach or near[reach:-reach].std() < 0.003:
            continue
        power = np.cumsum(np.r_[0, near**2])
        scale = np.sqrt((power[size:] - power[:-size]).clip(0) * (block @ block)) + 1e-9
        likeness = correlate(near, block, "valid", "fft") / scale
        if likeness.max() > _INTACT:
            late += reach - int(likeness.argmax())
        rows.append((first / RATE_HZ, late / RATE_HZ, likeness.max()))
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--tuning", action="store_true", help="use singers who are not held out")
    options = parser.parse_args()
    length_s = 60 * min(options.minutes, 10)
    songs = [song for song in load_karaoke() if song.held_out != options.tuning]
    sound, labels, singers = _programme(songs, length_s)
    recorded, log = _record(sound, length_s)

    # From here, every time is on the clock of what was fed.
    recorded = np.r_[np.zeros(_MARK_S * RATE_HZ), recorded[np.argmax(recorded > 0.7) :]]
    block_s, late_s, likeness = _follow(recorded, sound).T
    sung_s, midi, drawn_s = np.array(log["heard"]).T
    sung_s += _MARK_S - log["heard_mark_s"]
    sung_s -= np.interp(sung_s, block_s, late_s)
    fed_s, arrived_s = np.array(log["fed"]).T
    fed_s += _MARK_S - log["fed_mark_s"]
    # The promptest delivery within a second shows when the sound was really there.
    sounded_s = sung_s + np.interp(sung_s, fed_s, minimum_filter1d(arrived_s - fed_s, 200))
    lag_ms = 1000 * (drawn_s - sounded_s)[midi > 0]
    nearest = np.rint(np.interp(labels[:, 0], sung_s, np.arange(len(midi)))).astype(int)
    right = np.abs(midi[nearest] - labels[:, 1]) <= 0.5
    own = [right[np.array(singers) == singer].mean() for singer in set(singers)]
    slips_ms = 1000 * np.diff(np.r_[0, late_s])

    print(f"{len(recorded) / RATE_HZ:.0f} s by {len(own)} singers; load {os.getloadavg()[1]:.1f}")
    print(
        f"Drawn after the sound: median {np.median(lag_ms):.0f} ms, 95% within "
        f"{np.percentile(lag_ms, 95):.0f} ms, {np.mean(lag_ms < 100):.1%} under 100 ms"
    )
    print(
        f"Within 50 cents: {right.mean():.1%} of {len(right)} voiced frames; "
        f"singers from {min(own):.1%} to {max(own):.1%}"
    )
    print(
        f"Audio dropped: {abs(slips_ms[slips_ms < -1].sum()):.0f} ms; silence put in: "
        f"{slips_ms[slips_ms > 1].sum():.0f} ms; half seconds not intact: "
        f"{np.sum(likeness <= _INTACT)} of {len(likeness)}"
    )


if __name__ == "__main__":
    main()
