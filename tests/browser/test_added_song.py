import re

import soundfile
from playwright.sync_api import expect

from benchmarks.clips import data_folder
from coach.practice.journal.added_songs import kept_chart
from coach.practice.journal.store import Journal
from coach.reference.song_chart import read_song_chart
from examples.voice import sing
from tests.browser.actions import click, press, reviewed, upload
from tests.browser.test_sing_along import SPEAKER
from tests.support import performed, write_wav

EXCERPT_S = 17.2, 30.6  # three lines


def test_a_song_goes_from_its_file_to_a_review_on_a_phone(
    visit, own_server, own_microphone, singing, tmp_path
):
    mix, rate_hz = soundfile.read(data_folder() / "songs" / "mixes" / "song1.mp3")
    first, stop = (round(at_s * rate_hz) for at_s in EXCERPT_S)
    file = write_wav(tmp_path / "Fantasma (_live_ &amp; loud).wav", mix[first:stop], rate_hz)
    journal = Journal(tmp_path / "home" / "journal.sqlite")

    def chart():
        return read_song_chart(kept_chart(journal, ("Me", file.stem)), "")

    phone = {"viewport": {"width": 390, "height": 780}, "permissions": ["microphone"]}
    page = visit(own_server().url, SPEAKER, **phone)
    upload(page, file, into="Add your song")
    page.get_by_text("the music starts").wait_for(timeout=180_000)  # librosa may have to compile
    expect(page.get_by_role("button", name="Record", exact=True)).to_be_in_viewport()
    expect(page.get_by_role("heading", name=file.stem)).to_be_visible()
    found = chart()

    press(page, "Check the tune")
    click(page.locator(".bar").first)
    page.get_by_role("button", name="Higher").click(click_count=3)  # quicker than the server
    page.get_by_role("button", name="Lower").click()
    page.get_by_role("textbox", name="The words of this line").fill("soy un <b>fantasma</b>")
    press(page, "With the singer")
    page.locator(".head").wait_for()
    press(page, "Next line")
    page.get_by_text("Line 2 of").wait_for()
    assert round(chart().notes[0].midi - found.notes[0].midi, 2) == 2

    # The page behind the window runs again, as it does when a model's server comes or goes.
    click(page.locator(".bar").first)
    editor = page.locator(".tune").element_handle()
    page.locator("button", has_text="Check the tune").first.evaluate("button => button.click()")
    page.wait_for_function("editor => !editor.isConnected", arg=editor)
    expect(page.get_by_text("The music is not ready yet.")).to_have_count(0)
    page.locator("[data-test-script-state=notRunning]").wait_for()
    page.get_by_role("button", name="Lower").click(trial=True)  # her note is still chosen
    press(page, "Done")

    write_wav(own_microphone, sing(performed(found.melody(), -12), lead_s=5))
    page.locator(".st-key-song_settings", has_text="Other lyrics").wait_for()
    page.get_by_text("the music starts").wait_for()
    press(page, "Record")
    page.locator(".lyrics b", has_text="soy un <b>fantasma</b>").wait_for()
    expect(page.locator(".st-key-song_settings")).to_have_attribute("inert", "")
    page.locator(".elapsed", has_text=re.compile("0:1[1-9]")).wait_for()
    press(page, "Stop and review")
    reviewed(page, "Your recording")
    press(page, "Go through it line by line")
    expect(page.locator(".line-words")).to_have_text("soy un <b>fantasma</b>")
    page.get_by_role("button", name="The original").wait_for()
