import re

import numpy as np
import psutil
import pytest
import soundfile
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


@pytest.fixture
def example(visit):
    page = visit()
    press(page, "Flat notes")
    reviewed(page, "Synthetic example")
    return page


def test_a_real_take_is_reviewed_and_its_regions_and_cards_play(visit, real_take):
    page = visit()
    upload(page, real_take)
    reviewed(page, real_take.name)
    review = downloaded_review(page)
    assert coach.Review.model_validate(review) == coach.review(real_take)
    expect(page.locator(".card:not(.strength) .claim")).to_have_text(
        [diagnosis["plain"] for diagnosis in review["diagnoses"]]
    )
    expect(page.locator(".card:not(.strength) .measured")).to_have_text(
        [diagnosis["text"] for diagnosis in review["diagnoses"]]
    )
    first, second = earliest(review["diagnoses"][0]), review["diagnoses"][1]["regions"][0]
    assert_plays(page, page.locator(".region:not(.spare)").first, first)
    page.locator(".others summary").first.click()
    assert_plays(page, page.locator(".others .hear").first, second)
    assert_plays(page, page.locator(".first h3"), review["diagnoses"][0]["regions"][0])
    audio = page.locator(".timeline audio")
    assert audio.evaluate("a => a.duration") == pytest.approx(
        review["take"]["duration_s"], abs=0.01
    )


@pytest.mark.slow
def test_a_region_loops_slowly_at_the_same_pitch_under_a_moving_playhead(example):
    region = earliest(downloaded_review(example)["diagnoses"][0])
    playhead = example.locator(".playhead")
    before = playhead.bounding_box()["x"]
    press(example, "Loop")
    press(example, "0.5\N{MULTIPLICATION SIGN}")
    listen(example)
    example.locator(".region:not(.spare)").first.click()
    example.wait_for_function("() => heard.length >= 3")
    events = example.evaluate("heard")
    assert {name for name, _ in events} == {"seeking"}
    assert [at_s for _, at_s in events] == pytest.approx(
        [region["start_s"]] * len(events), abs=0.03
    )
    audio = example.locator(".timeline audio")
    assert audio.evaluate("a => [a.playbackRate, a.preservesPitch]") == [0.5, True]
    assert playhead.bounding_box()["x"] > before + 50


def test_one_sound_plays_at_a_time(example):
    press(example, "Loop")
    press(example, "Play")
    example.locator(".card.strength .time").click()
    playing = "all => all.filter(audio => !audio.paused).length"
    assert example.locator("audio").evaluate_all(playing) == 1
    press(example, "Record")
    assert example.locator("audio").evaluate_all(playing) == 0


@pytest.mark.slow
def test_a_rerun_keeps_the_review_that_is_on_screen(example):
    example.locator(".review").evaluate("node => node.dataset.seen = 'yes'")
    click(example.get_by_role("button", name="Review a part"))
    example.get_by_label("From (m:ss)").fill("soon")
    press(example, "Review this part")
    expect(example.get_by_text("Write times as m:ss")).to_be_in_viewport()
    expect(example.locator(".review")).to_have_attribute("data-seen", "yes")
    example.get_by_label("From (m:ss)").fill("0.10")
    press(example, "Review this part")
    reviewed(example, "0:10.0\N{EN DASH}0:20")
    expect(example.get_by_label("From (m:ss)")).to_be_hidden()


@pytest.mark.slow
def test_a_dragged_span_is_reviewed_alone_and_its_report_plays(example, visit, tmp_path):
    surface = example.locator(".surface")
    width = surface.bounding_box()["width"]
    surface.drag_to(
        surface,
        source_position={"x": 0.25 * width, "y": 50},
        target_position={"x": 0.75 * width, "y": 50},
    )
    press(example, "Review only this")
    reviewed(example, " of 0:20")
    review = downloaded_review(example)
    span, region = review["take"]["span"], earliest(review["diagnoses"][0])
    assert list(span.values()) == pytest.approx([5.15, 15.45], abs=0.1)
    assert_plays(example, example.locator(".region:not(.spare)").first, region)

    download(example, "Download report").save_as(tmp_path / "report.html")
    report = visit((tmp_path / "report.html").as_uri(), offline=True)
    assert_plays(report, report.locator(".region:not(.spare)").first, region, span["start_s"])

    press(example, "Back to the whole take")
    expect(example.locator(".review h2")).not_to_contain_text(" of ")


def test_talk_is_greyed_out(visit, singing, real_take, tmp_path):
    talk = load_take(singing / "gtsinger" / "EN-Alto-2_register_speech.flac").samples
    page = visit()
    upload(page, write_wav(tmp_path / "lesson.wav", np.r_[talk, load_take(real_take).samples]))
    expect(page.locator(".excluded").first).to_have_text("talk, not coached")


def test_a_bad_file_gets_its_cause_and_the_review_outlasts_that_and_a_reload(example, tmp_path):
    example.set_viewport_size({"width": 390, "height": 664})
    unfold(example, "Melody, lyrics and style")
    quiet = write_wav(tmp_path / "quiet.wav", np.zeros(99_000))
    upload(example, quiet, into="Or your own melody")
    expect(example.get_by_text("That file could not be used")).to_be_in_viewport()
    upload(example, quiet)
    expect(example.get_by_text("That file could not be used")).to_have_count(0)
    expect(example.get_by_role("alert")).to_contain_text("The recording is silent")
    reviewed(example, "Synthetic example")
    expect(example.get_by_role("alert")).to_be_in_viewport(ratio=0.99)
    example.reload()
    reviewed(example, "Synthetic example")
    assert example.request.get(example.locator(".st-key-take_sound audio").get_attribute("src")).ok


def test_a_files_name_stays_text(visit, synthetic_take, tmp_path):
    name = "<script>x<img src=x onerror=y()> ![a](b) :red[c].wav"
    page = visit()
    upload(page, synthetic_take, name)
    reviewed(page, name)
    download(page, "Download report").save_as(tmp_path / "report.html")
    report = visit((tmp_path / "report.html").as_uri())
    reviewed(report, name)
    assert page.locator(".review img").count() == report.locator("img").count() == 0


@pytest.mark.slow
def test_five_visitors_each_get_their_own_review_and_nothing_is_written(
    visit, server, synthetic_take, tmp_path
):
    pages = [visit() for _ in range(5)]
    samples, rate_hz = soundfile.read(synthetic_take)
    for index, page in enumerate(pages):
        path = write_wav(tmp_path / "take.wav", samples[: (20 - index) * rate_hz])
        assert path.stat().st_size > 1_000_000  # about where Starlette would use a file
        upload(page, path)
    for index, page in enumerate(pages):
        reviewed(page, f"take.wav0:{20 - index}")
    latecomer = visit()
    expect(latecomer.get_by_role("button", name="Record")).to_be_visible()
    assert latecomer.locator(".review").count() == 0
    assert server.written.read_text() == ""


def test_the_server_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert [tuple(s.laddr) for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", server.port)]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.slow
def test_it_fits_a_phone_in_either_theme(visit, scheme):
    page = visit(viewport={"width": 360, "height": 740}, color_scheme=scheme)
    press(page, "Scooping")
    reviewed(page, "Synthetic example")
    edges = "all => all.map(node => node.getBoundingClientRect().right)"
    assert max(page.locator(".review :is(article, button, canvas)").evaluate_all(edges)) <= 360
    ink = page.locator(".claim").first.evaluate("node => getComputedStyle(node).color")
    assert (int(re.search(r"\d+", ink)[0]) > 128) == (scheme == "dark")
