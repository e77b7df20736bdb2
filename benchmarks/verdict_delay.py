"""From the end of a sung line to its verdict on the page, in Chromium. For `benchmarks.lessons`."""

import base64
import json
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.browser import chromium
from benchmarks.live import serving
from benchmarks.songs import KaraokeSong
from coach.audio.decoding import load_take
from coach.audio.take import Take
from coach.practice.journal.practice import begin_song
from coach.practice.journal.setup import File, Settings, Setup
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import MINUTES, Goal
from coach.practice.lessons.lines import song_lines
from visualizers.playback import to_wav

_SINGER = """
navigator.mediaDevices.getUserMedia = async () => {
  const context = new AudioContext({ sampleRate: 16000 });
  const bytes = Uint8Array.from(atob(VOICE), (each) => each.charCodeAt(0));
  const buffer = await context.decodeAudioData(bytes.buffer);
  const microphone = context.createMediaStreamDestination();
  window.sing = ([start_s, end_s]) => {
    const voice = new AudioBufferSourceNode(context, { buffer });
    voice.connect(microphone);
    voice.start(context.currentTime + 0.2, start_s, end_s - start_s);
    window.ends_ms = performance.now() + 1000 * (0.2 + end_s - start_s);
  };
  return microphone.stream;
};
"""
# For the trainer's cue. She comes in when it says so, and notes how long each verdict takes.
COME_IN = """cue => new MutationObserver(() => {
  if (cue.textContent === "Sing") sing(SPANS[cue.parentElement.querySelector("h3").textContent]);
  if (/Right|Not yet/.test(cue.textContent)) delays_s.push((performance.now() - ends_ms) / 1000);
}).observe(cue, { childList: true })"""


def singer(voice: Take, spans_s: Mapping[str, tuple[float, float]]) -> str:
    """A script that puts her at the microphone. She sings a span for each task's title."""
    given = {"VOICE": base64.b64encode(to_wav(voice)).decode(), "SPANS": spans_s, "delays_s": []}
    return f"Object.assign(window, {json.dumps(given)});{_SINGER}"


def delays_s(song: KaraokeSong, n_turns: int) -> list[float]:
    """With the song's backing in her headphones. The first turn only warms the server up."""
    backing = song.path.with_name(song.path.name.replace("voice", "backing"))
    files = (File(path.name, path.read_bytes()) for path in (song.path, backing))
    setup = Setup(Settings(melody_is_timed=True), *files)
    melody = setup.song().melody
    assert melody
    spans_s = {ln.name: (ln.notes[0].start_s, ln.notes[-1].end_s) for ln in song_lines(melody)}
    with tempfile.TemporaryDirectory() as home, serving(home) as url, sync_playwright() as driver:
        goal = Goal(made_at=datetime.now(UTC), minutes=MINUTES[-1])
        begin_song(Journal(Path(home, "journal.sqlite")), "Me", "Song", setup, goal)
        page = chromium(driver).new_page(viewport={"width": 390, "height": 740})
        page.add_init_script(singer(load_take(song.path), spans_s))
        page.goto(f"{url}/practice")
        page.locator(".trainer .cue").evaluate(COME_IN)
        page.locator(".tile").first.click()
        page.wait_for_function(
            f"delays_s.length > {n_turns}", timeout=60_000 * n_turns, polling=500
        )
        return list(page.evaluate("delays_s.slice(1)"))
