"""Three days of practice on a phone, with a real student's singing at the microphone."""

from datetime import timedelta

import numpy as np
from playwright.sync_api import expect

from app.state import clock
from benchmarks.verdict_delay import COME_IN, singer
from coach.audio.decoding import load_take
from coach.audio.take import RATE_HZ
from coach.practice.journal.practice import practised
from coach.practice.journal.store import Journal
from coach.practice.journal.tries import day_of
from tests.browser.actions import click, press, unfold, upload
from tests.browser.conftest import serving
from tests.support import take_of

# One line and its repeat, as that student sang it from 16.5 s on. A tick is 50 ms.
NOTES = ("0 9 2 Sing", "9 10 0 me", "19 8 2 a", "27 10 4 new", "37 14 5 song")
CHART = "#TITLE:New song\n#BPM:300\n#GAP:0\n" + "- 55\n".join(
    "".join(f": {first + int(note[:2])} {note[2:].strip()} \n" for note in NOTES)
    for first in (0, 60)
)
PHONE = {"width": 390, "height": 740}


def set_day(page, day):
    click(page.locator(".st-key-due_on").get_by_role("spinbutton").first)
    page.keyboard.type(f"{day:%Y%m%d}")
    page.keyboard.press("Escape")
    click(page.get_by_role("heading", name="Practice"))


def practise(page, *asked):
    page.locator(".trainer .cue").evaluate(COME_IN)
    page.get_by_role("button", name="Start").dblclick()
    expect(page.locator(".sitting h3")).to_have_text("Warm up")
    press(page, "Skip")
    for how in asked:
        page.locator(".sitting .how", has_text=how).wait_for()
        page.locator(".verdict .right").nth(len(NOTES) - 1).wait_for()
        expect(page.locator(".verdict")).to_be_in_viewport()


def test_from_an_empty_map_to_a_run_through(visit, tmp_path, singing):
    line = load_take(singing.parent / "songs" / "sight-singing" / "68308.opus").span(16.45, 19.1)
    twice = np.tile(np.pad(line.samples, (0, 3 * RATE_HZ - len(line.samples))), 2)
    voice = singer(take_of(twice), {"Line 1": (0, 2.65), "Lines 1 and 2": (0, 0)})
    (chart := tmp_path / "New song.txt").write_text(CHART + "E\n")

    today = day_of(clock.now())
    (days_ago := tmp_path / "days_ago").write_text("2")
    with serving(tmp_path) as server:
        page = visit(f"{server.url}/practice", voice, viewport=PHONE)
        upload(page, chart, into="Or sheet music")
        expect(page.locator(".tile")).to_contain_text(["○ newSing me a new song"] * 2)
        set_day(page, today - timedelta(9))
        expect(refusal := page.get_by_text("from today to a year ahead")).to_be_visible()
        set_day(page, today + timedelta(1))
        expect(refusal).to_be_hidden()
        expect(page.locator(".st-key-today")).to_contain_text("Three days to go")
        practise(page, "With the guide.", "You get only the first note.", "On your own.")
        page.close()

    days_ago.write_text("1")
    with serving(tmp_path) as server:
        page = visit(f"{server.url}/practice", voice, viewport=PHONE)
        expect(page.locator(".tile.shaky")).to_have_count(2)
        practise(page, "On your own.")
        expect(page.locator(".tile.secure")).to_have_count(2)
        page.locator(".sitting .how", has_text="Join them.").wait_for()

        days_ago.write_text("0")
        page.reload()
        expect(page.locator(".st-key-today")).to_contain_text("One day to goSing it through.")
        unfold(page, "The whole song")
        press(page, "Record")
        expect(page.locator(".recorder")).to_contain_text("Recording.")
        page.evaluate("sing([0, 5.65])")
        page.wait_for_function("() => performance.now() > ends_ms + 300", polling=100)
        press(page, "Stop and review")
        expect(page.get_by_text("Lines right: 2 of 2.")).to_be_in_viewport()
        page.close()

    kept = practised(journal := Journal(tmp_path / "home" / "journal.sqlite"))[0]
    days = [(today - each.record.day).days for each in kept if each.record.kind == "try"]
    assert days == [2, 2, 2, 1, 0]
    assert not journal.entries() and not any(each.sound for each in kept)
