"""An evening's practice on a phone, from a kept take to a plan that has moved on."""

from playwright.sync_api import expect

from coach.audio.decoding import load_take
from coach.pipeline import Request, run
from coach.practice.journal.measures import measures_of
from coach.practice.journal.setup import Settings, Setup
from coach.practice.journal.store import Journal
from coach.reference.reading import tunes
from examples.voice import sing
from tests.browser.actions import click, press, reviewed, upload
from tests.support import changed, performed, write_wav
from visualizers.playback import to_flac
from visualizers.view import build_tracks

SUNG = performed(tunes()["amazing-grace"], shift=-12)[:16]


def test_ten_minutes_and_the_plan_moves_on(visit, own_server, tmp_path):
    flat = SUNG
    for n in (1, 4, 6, 8, 11, 13):
        flat = changed(flat, [n], midi=SUNG[n].midi - 0.62)
    take = load_take(write_wav(tmp_path / "flat.wav", sing(flat)))
    mended = write_wav(tmp_path / "mended.wav", sing(SUNG))
    journal, setup = (
        Journal(tmp_path / "home" / "journal.sqlite"),
        Setup(Settings(tune="amazing-grace")),
    )
    result = run(Request(take, song=setup.song()))
    tracks = build_tracks(take, result.performance).model_dump_json()
    measures = measures_of(result.review, result.performance)
    journal.keep("Grace", result.review, measures, tracks, to_flac(take), setup=setup)

    phone = {"width": 390, "height": 740}
    page = visit(f"{own_server().url}/journal", viewport=phone, permissions=["microphone"])
    tonight = page.locator(".st-key-tonight")
    expect(tonight.get_by_text("Ten minutes on: flat notes")).to_be_in_viewport()
    expect(page.locator(".st-key-ahead")).to_contain_text("rest")
    press(page, "Next")
    press(page, "Sing the exercise")
    expect(tonight).to_contain_text("The line is your voice")
    press(page, "Next")
    expect(page.locator(".st-key-weak_phrase audio")).to_have_count(3)
    page.wait_for_function(
        "step => Math.abs(step.getBoundingClientRect().top) < 30",
        arg=page.locator(".st-key-tonight_2").element_handle(),
    )
    for name, said in (("tuesday.wav", "One more like it"), ("friday.wav", "plan has moved on")):
        click(page.get_by_text("4. Sing it again"))
        upload(page, mended, name, into="The line, or the whole take")
        expect(page.locator(".st-key-retake")).to_contain_text("Better: Flat notes")
        press(page, "Keep this take")
        expect(tonight.get_by_text(said)).to_be_in_viewport()
        reviewed(page, name)
    expect(page.locator(".st-key-progress")).to_contain_text("100%. Better than when you began")
    expect(page.locator(".js-plotly-plot").first.locator(".point")).to_have_count(3)

    click(page.get_by_role("button", name="Rename or move this song"))
    page.get_by_label("Song's name").locator("visible=true").fill("For *Ann*")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Save").locator("visible=true")).to_have_count(0)
    press(page, "Sing this song")
    upload(page, mended)
    expect(page.locator(".review")).to_contain_text("Amazing Grace")
    assert journal.places() == [("Me", "For *Ann*")]

    click(page.get_by_role("link", name="Journal"))
    press(page, "Sing this song")  # the take on the Coach page was not kept
    press(page, "Go back to it")
    reviewed(page, "mended.wav")
