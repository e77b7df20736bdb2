"""What a visitor does, and what their speakers do in answer."""

import json
import re

import pytest
from playwright.sync_api import Error, expect

SPY = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (asked) => {
  const stream = await open(asked);
  window.track = stream.getAudioTracks()[0];
  window.settings = track.getSettings();
  return stream;
};
"""
_LISTEN = """audio => {
  for (const name of audio.isHeard ? [] : ["seeking", "pause"]) {
    audio.addEventListener(name, () => heard.push([name, audio.currentTime]));
  }
  audio.isHeard = true;
  window.heard = [];
}"""
_SETTLED = """() =>
  document.fonts.status === "loaded" && !document.querySelector("[data-testid=stSkeleton]")"""


def upload(page, path, name=None, into="Audio or video file"):
    """Uploaders mount in any order, so each is found by its label."""
    file = {"name": name or path.name, "mimeType": "application/octet-stream"}
    field = page.get_by_role("region", name=into).locator("input[type=file]")
    field.set_input_files({**file, "buffer": path.read_bytes()})


def click(target):
    """Widgets and fonts load late and shift the page, which can split a press from its release."""
    target.wait_for()
    target.page.wait_for_function(_SETTLED)
    target.click()


def press(page, name):
    click(page.get_by_role("button", name=name, exact=True))


def reviewed(page, name):
    """Not with `expect`, which describes the whole page each time that it looks in vain."""
    page.locator(".review h2", has_text=re.compile(re.escape(name))).wait_for(state="attached")


def download(page, label):
    with page.expect_download() as started:
        press(page, label)
    return started.value


def unfold(page, label):
    summary = page.locator("summary", has_text=label)
    if not summary.evaluate("node => node.parentElement.open"):
        click(summary)


def downloaded_review(page):
    unfold(page, "For researchers")
    return json.loads(download(page, "Download JSON").path().read_text(encoding="utf-8"))


def keep(page, label):
    click(page.get_by_role("button", name=label))
    click(page.get_by_role("button", name="Keep", exact=True).locator("visible=true"))
    expect(page.get_by_text("Kept. See the Journal page.").locator("visible=true")).to_be_visible()
    page.keyboard.press("Escape")


def earliest(diagnosis):
    """A lane shows the worst two regions, in order of time."""
    return min(diagnosis["regions"][:2], key=lambda region: region["start_s"])


def listen(page):
    page.locator(".timeline audio").evaluate(_LISTEN)


def assert_plays(page, target, region, offset_s=0):
    """Clicking `target` plays from the region's start and stops at its end."""
    listen(page)
    target.click()
    page.wait_for_function("() => heard.some(([name]) => name === 'pause')")
    (_, from_s), *_, (_, to_s) = page.evaluate("heard")
    assert from_s + offset_s == pytest.approx(region["start_s"], abs=0.03)
    assert to_s + offset_s == pytest.approx(region["end_s"], abs=0.12)


def choose(page, label, name):
    """A list closes if the page scrolls or shifts under it, so it may need opening again."""
    field = page.get_by_role("combobox", name=label).element_handle()
    for tries_left in reversed(range(6)):
        field.click()
        field.fill(name)
        try:
            page.get_by_role("option", name=name).click(timeout=5_000)
            break
        except Error:
            if not tries_left:
                raise
            field.evaluate("field => field.blur()")
    field.evaluate("field => field.blur()")
