import json
import re
import threading

import pytest
from playwright.sync_api import expect

from benchmarks.provider import REVIEW, Play
from tests.browser.actions import (
    assert_plays,
    choose,
    click,
    download,
    press,
    reviewed,
    unfold,
    upload,
)

MARKUP = "![a](http://x.invalid/a.png) <img src=//x.invalid/b> [c](http://x.invalid) www.x.invalid"


@pytest.fixture
def three_models(visit, real_take):
    page = visit()
    upload(page, real_take)
    reviewed(page, real_take.name)
    click(page.get_by_role("link", name="Compare"))
    choose(page, "Two to four models", "GPT-Audio 1.5")
    expect(page.get_by_text("GPT-Audio 1.5: 12 seconds of audio")).to_be_visible()
    choose(page, "Two to four models", "Gemini 3")
    expect(page.get_by_text("Gemini 3 Flash Preview: 12 seconds of audio")).to_be_visible()
    return page


@pytest.mark.slow
def test_three_models_fill_in_turn_one_fails_and_the_file_opens(
    three_models, provider, visit, tmp_path
):
    page, gate = three_models, threading.Event()
    provider.plays["openai"] = [Play(gate=gate)]
    provider.plays["gemini"] = [Play(f"I can't hear audio. {MARKUP}")]
    assert provider.received == []
    press(page, "Compare")
    ours, slow, failed = (page.locator(".column").nth(index) for index in range(3))
    expect(failed).to_contain_text("could not hear the audio")
    expect(slow).to_contain_text("Listening")
    expect(ours.locator(".card:not(.strength)")).to_have_count(5)
    gate.set()
    expect(slow).to_contain_text("1,000 tokens in, 500 out · estimated cost $0.011")
    expect(page.locator(".grid tbody tr")).to_have_count(7)
    expect(page.locator(".grid tbody tr").first).to_contain_text("1. Flat notes")
    region = REVIEW["diagnoses"][0]["regions"][0]
    assert_plays(page, page.locator(".named").nth(1).locator(".region").first, region)

    path = tmp_path / "saved.json"
    download(page, "Save this comparison").save_as(path)
    assert "secret" not in path.read_text(encoding="utf-8")
    later = visit()
    click(later.get_by_role("link", name="Compare"))
    click(later.get_by_role("button", name="Open a saved comparison"))
    later.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(path)
    reviewed(later, "not a live run")
    later.keyboard.press("Escape")
    expect(later.locator(".column").nth(2).locator("pre")).to_contain_text(MARKUP)
    assert_plays(later, later.locator(".named").nth(1).locator(".region").first, region)
    assert len(provider.received) == 2


@pytest.mark.slow
def test_blind_names_appear_only_after_the_pick_which_is_kept(three_models, provider):
    page = three_models
    provider.plays["gemini"] = [Play(status=400, body={"error": {"message": "No"}})]
    choose(page, "Two to four models", "Kimi-Audio")  # its server is off, and holds up no other
    expect(page.get_by_text("left out for now: Kimi-Audio")).to_be_visible()
    click(page.get_by_text("Blind: hide the names"))
    press(page, "Compare")
    expect(page.locator(".pick")).to_have_count(2)
    assert not [
        w
        for w in ("GPT", "Gemini", "Built-in", "tokens")
        if w in page.locator(".review").inner_html()
    ]
    assert not re.search(r"\d (cents|dB|ms)", page.locator(".columns").inner_text())
    letter = page.locator(".pick").last.inner_text().removesuffix(" is the most useful")
    press(page, f"{letter} is the most useful")
    picked = page.locator(".column > h3", has_text="Your pick")
    expect(picked).to_contain_text(letter)
    expect(page.locator(".review")).to_contain_text("GPT-Audio 1.5")
    heading = picked.text_content()
    press(page, "Ask the failed ones again")
    expect(page.locator(".column", has_text="1,000 tokens in")).to_have_count(2)
    expect(picked).to_have_text(heading)
    saved = json.loads(download(page, "Save this comparison").path().read_text("utf-8"))
    (name,) = (entry["name"] for entry in saved["entries"] if entry["picked"])
    assert name in heading

    page.set_viewport_size({"width": 390, "height": 640})
    provider.plays["own"] = [Play(status=401, body={})]
    press(page, "Add a model")
    page.get_by_role("textbox", name="Name of the model").fill("mine")
    page.get_by_role("textbox", name="Address of its server").fill(provider.url("own"))
    click(page.get_by_role("button", name="Add", exact=True))
    expect(page.get_by_text("The key is missing")).to_be_in_viewport(ratio=0.99)


@pytest.mark.slow
def test_the_ear_test_waits_for_a_server_that_stopped_and_resumes(visit, server, provider):
    def stops(_):
        provider.plays["models"], provider.script = [Play(status=503, body={})], None
        return Play(status=404, body={"error": {"message": "Gone"}}, delay_s=4)

    provider.served_models.append("tencent/Covo-Audio-Chat")
    provider.plays["vllm-omni"], provider.script = [Play() for _ in range(3)], stops
    page = visit(f"{server.url}/ear-test", viewport={"width": 390, "height": 800})
    press(page, "Flat notes")
    choose(page, "Who listens", "Covo-Audio")
    click(page.get_by_text("Quick: one strength"))
    expect(page.get_by_text("Covo-Audio: 2")).to_be_visible()
    press(page, "Run the ear test")
    expect(page.get_by_text("stopped early, with 3 of")).to_contain_text("Gone")
    expect(page.get_by_test_id("stMetric").first).to_contain_text("score0 of 100")
    expect(page.get_by_role("button", name="Resume the test")).to_be_disabled()
    provider.plays["models"].clear()
    provider.plays["vllm-omni"] = [Play(), Play(), Play(status=404, body={})]
    press(page, "Resume the test")
    expect(page.get_by_text("stopped early, with 5 of")).to_be_visible()
    assert len(provider.received) == 7


@pytest.mark.slow
def test_one_model_is_cancelled_asked_again_and_shown_as_text(visit, provider):
    page, gate = visit(), threading.Event()
    reply = {"diagnoses": [{"text": f"Flat. {MARKUP}", "category": "<b>x</b>"}]}
    failure = Play(status=400, body={"error": {"message": MARKUP}})
    provider.plays["openai"] = [Play(gate=gate), failure, Play(json.dumps(reply))]
    press(page, "Flat notes")
    reviewed(page, "Synthetic")
    unfold(page, "Ask an AI model instead")
    choose(page, "Who listens", "GPT-Audio 1.5")
    press(page, "Ask this model")
    expect(page.get_by_text("Listening, 1 s")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_text("The call was cancelled.")).to_be_visible()
    gate.set()
    press(page, "Ask again")
    expect(page.get_by_text("rejected the request")).to_contain_text(MARKUP)
    assert page.locator("[href*=invalid], [src*=invalid]").count() == 0
    press(page, "Ask again")
    expect(page.locator(".card.first")).to_contain_text(MARKUP)
    expect(page.locator(".card.first")).to_contain_text("Our measurement agrees")
    expect(page.locator(".card.first")).to_contain_text("Our regions, not the model's")
    expect(page.locator(".card.open")).to_have_count(4)
    assert page.locator("[href*=invalid], [src*=invalid]").count() == 0
    press(page, "Practise this")
    expect(page.get_by_role("dialog")).to_contain_text("Hear it fixed")
