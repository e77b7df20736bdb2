"""Recordings arrive, long or interrupted, and a deletion takes only what it names."""

import re
import zipfile
from base64 import b64encode

import pytest
import soxr
from playwright.sync_api import expect

from coach.audio.take import RATE_HZ
from coach.pipeline import Request, run
from coach.practice.journal.measures import measures_of
from coach.practice.journal.store import Journal
from examples.takes import EXAMPLES
from tests.browser.actions import click, downloaded_review, press, reviewed
from visualizers.playback import to_flac
from visualizers.view import build_tracks

# A microphone of 96 kHz whose samples the test hands over itself, faster than time passes.
MICROPHONE = """
const settings = MediaStreamTrack.prototype.getSettings;
MediaStreamTrack.prototype.getSettings = function () {
  return { ...settings.call(this), sampleRate: 96000 };
};
window.AudioWorkletNode = class extends GainNode {
  constructor(context) { super(context); window.tap = this.port = {}; }
};
window.feed = (silent_s, base64) => {
  const sung = new Float32Array(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)).buffer);
  let first = 0;
  for (const samples of [...Array(silent_s).fill(new Float32Array(96000)), sung]) {
    tap.onmessage({ data: { samples, first, midi: null, sung_s: first / 96000 } });
    first += samples.length;
  }
};
"""
SUNG_S = 6


def record(page, silent_s=0):
    sung = soxr.resample(EXAMPLES[0].take().samples, RATE_HZ, 96_000)[: SUNG_S * 96_000]
    press(page, "Record")
    expect(page.get_by_role("button", name="Stop and review")).to_be_visible()
    page.evaluate("given => feed(...given)", [silent_s, b64encode(sung.tobytes()).decode()])


def test_a_recording_of_ten_minutes_arrives_whole(visit):
    page = visit(script=MICROPHONE, permissions=["microphone"])
    record(page, 600 - SUNG_S)  # it stops by itself
    reviewed(page, "Your recording")
    review = downloaded_review(page)
    assert review["take"]["duration_s"] == pytest.approx(600, abs=0.01)
    assert review["diagnoses"][0]["regions"][0]["start_s"] > 599 - SUNG_S


def test_a_recording_outlasts_a_dropped_connection_and_a_reload(visit):
    page = visit(script=MICROPHONE, permissions=["microphone"])
    press(page, EXAMPLES[0].title)
    expect(page.locator(".review")).to_be_visible()
    # The first piece arrives, and the rest do not.
    page.route(re.compile(r"/recording/.*/[1-9]\d*$"), lambda route: route.abort())
    record(page)
    page.get_by_role("button", name="Stop and review").dblclick()
    expect(page.locator(".review")).to_be_hidden(timeout=400)
    expect(page.get_by_role("button", name="Download report")).to_be_hidden()
    expect(page.locator(".recorder p")).to_contain_text("It is kept in this browser")
    expect(page.get_by_text("Save the recording")).to_be_visible()
    expect(page.get_by_role("button", name="Record", exact=True)).to_be_disabled()

    page.reload()
    expect(page.locator(".recorder p")).to_contain_text("has not reached Vocal Coach yet")
    expect(page.locator(".review")).to_be_hidden()
    page.unroute_all()
    reviewed(page, "Your recording")
    expect(page.locator(".review")).to_be_visible()
    assert downloaded_review(page)["take"]["duration_s"] == SUNG_S
    page.wait_for_function("() => !Object.values(sessionStorage).includes('ours')")

    record(page)  # and this time the page goes in the middle of the song
    page.wait_for_function("() => Object.values(sessionStorage).includes('ours')")
    page.wait_for_timeout(300)
    page.reload()
    reviewed(page, "Your recording 2")


def test_a_double_click_deletes_one_take_and_undo_brings_it_back(visit, own_server, tmp_path):
    journal, take = Journal(tmp_path / "home" / "journal.sqlite"), EXAMPLES[0].take().span(0, 6)
    result = run(Request(take))
    review, tracks = result.review, build_tracks(take, result.performance)
    for song in ("First", "Second", "Third"):
        own = review.model_copy(update={"warnings": [song]})
        journal.keep(
            song, own, measures_of(own, result.performance), tracks.model_dump_json(), to_flac(take)
        )
    kept = journal.entries()

    page = visit(f"{own_server().url}/journal", viewport={"width": 390, "height": 664})
    with page.expect_download() as export:
        click(page.get_by_role("link", name="Export everything"))
    names = zipfile.ZipFile(export.value.path()).namelist()
    assert sum(name.endswith(".flac") for name in names) == 3
    for left, gap_ms in ((2, 0), (1, 400)):
        click(page.get_by_role("button", name="Delete this take"))
        expect(page.get_by_text(f"Delete take 1 of {kept[left].song}")).to_be_visible()
        page.get_by_role("button", name="Yes, delete it").hover()
        for _ in range(2):
            page.mouse.down()
            page.mouse.up()
            page.wait_for_timeout(gap_ms)
        expect(page.get_by_text(f"Deleted take 1 of {kept[left].song}")).to_be_in_viewport()
        expect(page.get_by_role("button", name="Yes, delete it")).to_be_hidden()
        assert journal.entries() == kept[:left]

    click(page.get_by_role("button", name="Delete everything"))
    press(page, "Yes, delete everything")
    expect(page.get_by_text("No take is kept yet")).to_be_visible()
    for deleted in ("Deleted everything", "Deleted take 1 of Second", "Deleted take 1 of Third"):
        expect(page.get_by_text(deleted)).to_be_in_viewport()
        page.get_by_role("button", name="Undo", exact=True).hover()
        for _ in range(2):  # the second click must not undo the deletion before
            page.mouse.down()
            page.mouse.up()
            expect(page.get_by_text(deleted)).to_have_count(0)
    expect(page.get_by_text("You can undo")).to_have_count(0)
    assert journal.entries() == kept
