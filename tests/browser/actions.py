"""What a visitor does, and what their speakers do in answer."""

import json

import pytest
from playwright.sync_api import expect

_LISTEN = """audio => {
  for (const name of window.heard ? [] : ["seeking", "pause"]) {
    audio.addEventListener(name, () => heard.push([name, audio.currentTime]));
  }
  window.heard = [];
}"""


def upload(page, path, name=None):
    file = {"name": name or path.name, "mimeType": "application/octet-stream"}
    page.locator("input[type=file]").first.set_input_files({**file, "buffer": path.read_bytes()})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def reviewed(page, name):
    expect(page.locator(".review h2")).to_contain_text(name)


def download(page, label):
    with page.expect_download() as started:
        press(page, label)
    return started.value


def downloaded_review(page):
    return json.loads(download(page, "Download JSON").path().read_text(encoding="utf-8"))


def earliest(diagnosis):
    """A lane's regions stand in order of time."""
    return min(diagnosis["regions"], key=lambda region: region["start_s"])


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
    page.get_by_role("combobox", name=label).click()
    page.keyboard.type(name)
    page.get_by_role("option", name=name).click()
    page.keyboard.press("Escape")
