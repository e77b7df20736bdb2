import zipfile

import pytest
from playwright.sync_api import expect

from coach.reference.reading import tunes
from examples.takes import EXAMPLES
from examples.voice import sing
from tests.browser.actions import (
    SPY,
    choose,
    click,
    downloaded_review,
    keep,
    press,
    reviewed,
    upload,
)
from tests.support import changed, performed, write_wav
from tests.test_coach.test_reference.test_reading import BAND, midi_file

SUNG = performed(tunes()["amazing-grace"], shift=-12)[:16]


@pytest.fixture
def takes(tmp_path):
    flat = changed(SUNG, [4], midi=SUNG[4].midi - 0.5)
    return [
        write_wav(tmp_path / name, sing(notes))
        for name, notes in (("flat.wav", flat), ("again.wav", SUNG))
    ]


def playable_s(audio):
    expect(audio).to_be_visible()
    return audio.evaluate("async a => { await a.play(); a.pause(); return a.duration; }")


@pytest.mark.slow
def test_from_take_to_drill_to_retake_to_journal(visit, own_server, takes, tmp_path):
    server = own_server()
    page = visit(server.url)
    click(page.get_by_text("Melody, lyrics and style"))
    choose(page, "Melody", "Amazing Grace")
    upload(page, takes[0])
    reviewed(page, "flat.wav")
    expect(page.locator(".summary")).to_contain_text("100% of notes hit")
    expect(page.locator(".summary")).not_to_contain_text("/ 5")
    expect(page.locator(".notes .times p")).to_contain_text(["B3: 5"])
    assert not (tmp_path / "home" / "journal.sqlite").exists()
    keep(page, "Keep in my journal")

    page.locator(".card.first").get_by_role("button", name="Practise this").click()
    window = page.get_by_role("dialog").filter(has_text="Practise: Flat notes")
    expect(window.locator(".st-key-mended audio")).to_have_count(2)
    assert playable_s(window.locator(".st-key-mended audio").last) > 3
    assert playable_s(window.locator(".st-key-drill audio")) > 5
    upload(page, takes[1], into="The line, or the whole take")
    expect(window.locator(".st-key-retake")).to_contain_text("Better: Flat notes")
    keep(page, "Keep the new take in my journal")

    page = visit(f"{server.url}/journal")
    reviewed(page, "again.wav")
    expect(page.locator(".js-plotly-plot").first.locator(".point")).to_have_count(2)
    with page.expect_download() as export:
        click(page.get_by_role("link", name="Export everything"))
    assert len(zipfile.ZipFile(export.value.path()).namelist()) == 6
    click(page.get_by_role("button", name="Delete this take"))
    press(page, "Yes, delete it")
    reviewed(page, "flat.wav")


@pytest.mark.slow
def test_a_scores_part_a_style_and_on_purpose(visit, tmp_path):
    page = visit()
    press(page, EXAMPLES[2].title)
    expect(page.locator(".card.first h3")).to_have_text("Scooping")
    press(page, "It was on purpose")
    expect(page.locator(".review h2")).to_contain_text("on purpose: scooping")
    expect(page.locator(".card h3", has_text="Scooping")).to_have_count(0)
    press(page, "On purpose: scooping. Undo")
    expect(page.locator(".card.first h3")).to_have_text("Scooping")
    click(page.get_by_text("Melody, lyrics and style"))
    choose(page, "Style", "Pop")
    expect(page.locator(".review h2")).to_contain_text("style: pop")
    (tmp_path / "band.mid").write_bytes(midi_file(BAND))
    upload(page, tmp_path / "band.mid", into="Or your own melody")
    choose(page, "Part", "Part 1")
    expect(page.locator(".review")).to_contain_text("does not sound like band.mid (Part 1)")
    assert downloaded_review(page)["melody"]["part"] == "Part 1"


@pytest.mark.slow
def test_ranking_takes(visit, server, takes):
    page = visit(f"{server.url}/compare")
    click(page.get_by_text("Takes", exact=True))
    expect(page.get_by_text("Add the first take.")).to_be_visible()
    upload(page, takes[0])
    expect(page.get_by_text("Add another take.")).to_be_visible()
    upload(page, takes[1])
    rows = page.locator(".st-key-ranking [data-testid=stText]")
    expect(rows.first).to_contain_text("again.wav (score")
    expect(rows.nth(1)).to_contain_text("Flat notes")


@pytest.mark.slow
def test_the_ear_test(visit, server, real_take):
    page = visit(f"{server.url}/ear-test")
    upload(page, real_take)
    click(page.get_by_text("Quick: one strength"))
    expect(page.get_by_text("no paid calls")).to_contain_text("Built-in coach: 2")
    press(page, "Run the ear test")
    expect(page.get_by_test_id("stMetric").first).to_contain_text("of 100")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("Named when planted")
    sounds = page.locator(".st-key-trial_sounds audio")
    expect(sounds).to_have_count(2)
    assert playable_s(sounds.first) > 1
    assert sounds.first.get_attribute("src") != sounds.last.get_attribute("src")


def goes_within(page, url, patience_s):
    for _ in range(2 * patience_s):
        if not page.request.get(url).ok:
            return True
        page.wait_for_timeout(500)
    return False


@pytest.mark.slow
def test_the_booth_records_for_a_time_and_forgets(visit, own_server, synthetic_take, tmp_path):
    server = own_server("--booth")
    phone = {"width": 360, "height": 740}
    page = visit(server.url, SPY, permissions=["microphone"], viewport=phone)
    expect(page.get_by_text("how sweet the sound")).to_be_visible()
    expect(page.get_by_role("link", name="Journal")).to_have_count(0)
    press(page, "Record")
    for part in (".record", "meter", ".elapsed", ".stage"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".recorder p")).to_contain_text("Take your time")  # still singing
    page.evaluate("track.enabled = false")
    reviewed(page, "Your recording")  # it stops by itself
    expect(page.get_by_role("button", name="Keep in my journal")).to_have_count(0)
    sound = page.locator(".st-key-take_sound audio").first.get_attribute("src")
    assert page.request.get(sound).ok
    press(page, "Next singer")
    expect(page.get_by_role("button", name="Record")).to_be_visible()
    expect(page.locator(".review")).to_have_count(0)
    assert goes_within(page, sound, 4)

    upload(page, synthetic_take, into="No microphone? Upload a take")
    reviewed(page, synthetic_take.name)
    expect(page.locator(".panel h3").first).to_have_text("★ Your strength")
    expect(page.locator(".review")).not_to_contain_text("Major")
    press(page, "Fixed")
    expect(page.locator(".sound.playing")).to_have_text("Fixed")
    sounds = page.locator(".st-key-take_sound audio").evaluate_all("all => all.map(a => a.src)")
    press(page, "Make my report")
    press(page, "Open it here")
    expect(page.frame_locator("iframe").locator(".review h2")).to_contain_text(synthetic_take.name)
    home = server.url + page.locator("iframe").get_attribute("src").partition("?")[0]
    assert page.context.pages == [page]
    page.reload()
    expect(page.get_by_role("button", name="Record")).to_be_visible()
    assert len(sounds) == 2 and all(goes_within(page, sound, 30) for sound in sounds)
    page.goto(home)
    page.get_by_role("link", name="Open it now").click()
    reviewed(page, synthetic_take.name)
    assert not (tmp_path / "home").exists()
