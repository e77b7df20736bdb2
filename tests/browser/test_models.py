import json
import re
import threading

from playwright.sync_api import expect

from benchmarks.provider import REVIEW, Play
from coach.coaches.catalogue import find_model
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


def test_three_models_fill_in_turn_one_fails_and_then_they_are_judged_blind(
    visit, server, provider, real_take, tmp_path
):
    page, gate = visit(f"{server.url}/compare"), threading.Event()
    upload(page, real_take)
    choose(page, "Two to four models", "GPT-Audio 1.5")
    expect(page.get_by_text("GPT-Audio 1.5: 12 seconds of audio")).to_be_visible()
    choose(page, "Two to four models", "Gemini 3")
    expect(page.get_by_text("Gemini 3 Flash Preview: 12 seconds of audio")).to_be_visible()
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
    later = visit(f"{server.url}/compare")
    expect(later.get_by_text("Bring a take and choose")).to_be_visible()  # not the first visitor's
    click(later.get_by_role("button", name="Open a saved comparison"))
    later.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(path)
    reviewed(later, "not a live run")
    later.keyboard.press("Escape")
    expect(later.locator(".column").nth(2).locator("pre")).to_contain_text(MARKUP)
    assert_plays(later, later.locator(".named").nth(1).locator(".region").first, region)
    assert len(provider.received) == 2
    later.close()

    click(page.get_by_text("Blind: hide the names"))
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


def test_a_server_is_noticed_when_it_starts_and_a_refusal_is_in_view(visit, server, provider):
    page = visit(f"{server.url}/compare", viewport={"width": 390, "height": 640})
    choose(page, "Two to four models", "Kimi-Audio")
    expect(page.get_by_text("Start its server")).to_be_visible()
    provider.served_models.append(find_model("kimi-audio").model)
    expect(page.get_by_text("Start its server")).to_have_count(0)

    provider.plays["own"] = [Play(status=401, body={})]
    press(page, "Add a model")
    page.get_by_role("textbox", name="Name of the model").fill("mine")
    page.get_by_role("textbox", name="Address of its server").fill(provider.url("own"))
    click(page.get_by_role("button", name="Add", exact=True))
    expect(page.get_by_text("The key is missing")).to_be_in_viewport(ratio=0.99)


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
    expect(page.get_by_text(re.compile(r"Listening, [1-9]\d* s"))).to_be_visible()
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
