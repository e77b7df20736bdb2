"""How long the timeline takes to redraw for 30 minutes, against 3, in Chromium."""

import io
import shutil
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from playwright.sync_api import sync_playwright

from app.cli.review import review
from benchmarks.speed import write_take

# Zoom all the way in and out again, waiting for each drawing to reach the screen.
_ZOOM = """async () => {
  const times_ms = [];
  for (const name of [...Array(8).fill("Zoom in"), ...Array(8).fill("Zoom out")]) {
    await new Promise(requestAnimationFrame);
    const began_ms = performance.now();
    document.querySelector(`[aria-label="${name}"]`).click();
    await new Promise(requestAnimationFrame);
    times_ms.push(performance.now() - began_ms);
  }
  return Math.max(...times_ms);
}"""


def main() -> None:
    slowest_ms = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        for duration_s in (180, 1800):
            report = Path(folder, f"{duration_s}.html")
            with redirect_stdout(io.StringIO()):
                review([write_take(Path(folder, "take.flac"), duration_s)], report=report)
            page.goto(report.as_uri())
            slowest_ms.append(page.evaluate(_ZOOM))
    short_ms, long_ms = slowest_ms
    print(f"Slowest zoom: {short_ms:.0f} ms for 3 minutes, {long_ms:.0f} ms for 30")
    print(f"Ratio: {long_ms / short_ms:.1f}")


if __name__ == "__main__":
    main()
