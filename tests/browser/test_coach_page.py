import re

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

import coach
from coach.audio.decoding import load_take
from tests.browser.actions import (
    assert_plays,
    click,
    download,
    downloaded_review,
    earliest,
    listen,
    press,
    reviewed,
    unfold,
    upload,
)
from tests.support import write_wav

MARKUP = "<script>x<img src=x onerror=y()> ![a](b) :red[c].wav"


def has_light_ink(page):
    ink = page.locator(".claim").first.evaluate("node => getComputedStyle(node).color")
    return int(re.search(r"\d+", ink)[0]) > 128


def assert_loops_slowly_at_the_same_pitch(page, region):
    press(page, "Loop")
    press(page, "0.5\N{MULTIPLICATION SIGN}")
    listen(page)
    page.locator(".region:not(.spare)").first.click()
    page.wait_for_function("() => heard.length >= 3")
    events = page.evaluate("heard")
    assert {name for name, _ in events} == {"seeking"}
    assert [at_s for _, at_s in events] == pytest.approx(
        [region["start_s"]] * len(events), abs=0.03
    )
    audio = page.locator(".timeline audio")
    assert audio.evaluate("a => [a.playbackRate, a.preservesPitch]") == [0.5, True]


def test_a_real_take_is_reviewed_and_played_and_nothing_is_written(
    visit, server, singing, real_take, tmp_path
):
    talk = load_take(singing / "gtsinger" / "EN-Alto-2_register_speech.flac").samples
    lesson = np.r_[load_take(real_take).samples, talk]
    path = write_wav(tmp_path / "lesson.wav", lesson, subtype="FLOAT")
    assert path.stat().st_size > 2**20  # past this, Starlette would use a file
    page = visit()
    upload(page, path, MARKUP)
    reviewed(page, MARKUP)
    review = downloaded_review(page)
    as_on_disk = review | {"take": review["take"] | {"name": path.name}}
    assert coach.Review.model_validate(as_on_disk) == coach.review(path)
    expect(page.locator(".card:not(.strength) .claim")).to_have_text(
        [diagnosis["plain"] for diagnosis in review["diagnoses"]]
    )
    expect(page.locator(".card:not(.strength) .measured")).to_have_text(
        [diagnosis["text"] for diagnosis in review["diagnoses"]]
    )
    expect(page.locator(".excluded").first).to_have_text("talk, not coached")
    assert not has_light_ink(page)

    first, second = earliest(review["diagnoses"][0]), review["diagnoses"][1]["regions"][0]
    assert_plays(page, page.locator(".region:not(.spare)").first, first)
    page.locator(".others summary").first.click()
    assert_plays(page, page.locator(".others .hear").first, second)
    assert_plays(page, page.locator(".first h3"), review["diagnoses"][0]["regions"][0])
    audio = page.locator(".timeline audio")
    assert audio.evaluate("a => a.duration") == pytest.approx(
        review["take"]["duration_s"], abs=0.01
    )

    download(page, "Download report").save_as(tmp_path / "report.html")
    report = visit((tmp_path / "report.html").as_uri())
    reviewed(report, MARKUP)
    assert page.locator(".review img").count() == report.locator("img").count() == 0
    assert server.written.read_text() == ""


def test_a_part_is_looped_then_dragged_or_typed_and_reviewed_alone(visit, tmp_path):
    page = visit()
    press(page, "Flat notes")
    reviewed(page, "Synthetic example")
    playhead = page.locator(".playhead")
    before = playhead.bounding_box()["x"]
    assert_loops_slowly_at_the_same_pitch(page, earliest(downloaded_review(page)["diagnoses"][0]))
    assert playhead.bounding_box()["x"] > before + 50
    press(page, "Loop")
    press(page, "1\N{MULTIPLICATION SIGN}")

    page.locator(".review").evaluate("node => node.dataset.seen = 'yes'")
    click(page.get_by_role("button", name="Review a part"))
    page.get_by_label("From (m:ss)").fill("soon")
    press(page, "Review this part")
    expect(page.get_by_text("Write times as m:ss")).to_be_in_viewport()
    expect(page.locator(".review")).to_have_attribute("data-seen", "yes")  # not drawn again
    page.get_by_label("From (m:ss)").fill("0.10")
    press(page, "Review this part")
    reviewed(page, "0:10.0\N{EN DASH}0:20")
    expect(page.get_by_label("From (m:ss)")).to_be_hidden()
    press(page, "Back to the whole take")
    expect(page.locator(".review h2")).not_to_contain_text(" of ")

    surface = page.locator(".surface")
    width = surface.bounding_box()["width"]
    surface.drag_to(
        surface,
        source_position={"x": 0.25 * width, "y": 50},
        target_position={"x": 0.75 * width, "y": 50},
    )
    press(page, "Review only this")
    reviewed(page, " of 0:20")
    review = downloaded_review(page)
    span, region = review["take"]["span"], earliest(review["diagnoses"][0])
    assert list(span.values()) == pytest.approx([5.15, 15.45], abs=0.1)
    assert_plays(page, page.locator(".region:not(.spare)").first, region)

    download(page, "Download report").save_as(tmp_path / "report.html")
    report = visit((tmp_path / "report.html").as_uri(), offline=True)
    assert_plays(report, report.locator(".region:not(.spare)").first, region, span["start_s"])


def test_on_a_dark_phone_the_review_fits_and_outlasts_a_bad_file_and_a_reload(visit, tmp_path):
    page = visit(viewport={"width": 360, "height": 664}, color_scheme="dark")
    press(page, "Scooping")
    reviewed(page, "Synthetic example")
    edges = "all => all.map(node => node.getBoundingClientRect().right)"
    assert max(page.locator(".review :is(article, button, canvas)").evaluate_all(edges)) <= 360
    assert has_light_ink(page)

    unfold(page, "Melody, lyrics and style")
    quiet = write_wav(tmp_path / "quiet.wav", np.zeros(99_000))
    upload(page, quiet, into="Or your own melody")
    expect(page.get_by_text("That file could not be used")).to_be_in_viewport()
    upload(page, quiet)
    expect(page.get_by_text("That file could not be used")).to_have_count(0)
    expect(page.get_by_role("alert")).to_contain_text("The recording is silent")
    reviewed(page, "Synthetic example")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.99)
    page.reload()
    reviewed(page, "Synthetic example")
    assert page.request.get(page.locator(".st-key-take_sound audio").get_attribute("src")).ok

    # One sound plays at a time, and none into the microphone.
    press(page, "Loop")
    press(page, "Play")
    page.locator(".card.strength .time").click()
    playing = "all => all.filter(audio => !audio.paused).length"
    assert page.locator("audio").evaluate_all(playing) == 1
    press(page, "Record")
    assert page.locator("audio").evaluate_all(playing) == 0


def test_the_server_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert [tuple(s.laddr) for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", server.port)]
