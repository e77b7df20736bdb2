import re

import pytest
from playwright.sync_api import expect

from benchmark_bridge.judges.offline import OfflineJudge
from tests.browser.actions import assert_plays, choose, click, press, reviewed, upload
from tests.command_line import lines


@pytest.mark.slow
def test_from_one_click_to_verdicts(
    visit, own_server, mirror, vcb, sample_release, embedder, real_take
):
    page = visit(f"{own_server().url}/experts")
    press(page, "Download the benchmark")
    expect(page.get_by_text("Not everything could be downloaded")).to_be_visible()
    mirror.fill(vcb, sample_release)
    press(page, "Download the benchmark")
    # The demo arrives, and the sample annotations fail the real hashes.
    expect(page.get_by_text("does not match its published hash")).to_be_visible()
    reviewed(page, "Hello")
    opened = page.locator(".row[open]")
    click(page.locator(".trainers summary"))
    expect(opened.locator("h3")).to_have_text(["Trainer 13", "Trainer 14"])
    expect(page.get_by_text("These trainers share 1 of their top three")).to_be_visible()
    click(page.locator("summary .who", has_text="GPT-Audio 1.5"))
    expect(opened.locator("tbody tr")).to_have_count(16)
    expect(opened.locator("thead th").last).to_contain_text("by the official judge")
    expect(page.locator("td.CONTRADICT:nth-child(3)")).to_have_count(2)
    expect(page.locator("td.STRICT_HIT:nth-child(3)").first).to_contain_text("slightly off-key")
    press(page, "Play")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()

    click(page.get_by_text("Run models on this recording"))
    choose(page, "Models", "GPT-Audio 1.5")
    press(page, "Ask these models")
    ours = page.locator(".row", has_text="asked by you")
    expect(ours.locator(".who b")).to_have_text("GPT-Audio 1.5")
    expect(ours.locator(".control")).to_have_text(re.compile(r"^\d+ of 16"))
    expect(ours.locator("thead th").last).to_contain_text("by area only")
    expect(ours).to_contain_text(OfflineJudge().caveat)

    choose(page, "Recording", "Untitled song from URSing")
    expect(page.get_by_text("They made 21 points")).to_be_visible()

    click(page.get_by_role("link", name="Coach"))
    upload(page, real_take)
    reviewed(page, real_take.name)
    similar = page.locator(".similar").first
    similar.locator("summary").click()
    expect(similar).to_contain_text("About other recordings")
    expect(similar.locator("blockquote").first).to_be_visible()
    click(page.get_by_role("button", name="Real singers"))
    press(page, "Sparks Fly")
    reviewed(page, "Sparks Fly (MRSSing via VocalCoachBench, CC BY 4.0)")


@pytest.mark.slow
def test_a_local_copy_and_the_leaderboard(visit, own_server, sample_release, home):
    lines("bench", "run", "--release", sample_release, "--tasks", "top3")
    lines("bench", "score", "acoustic")
    page = visit(f"{own_server().url}/experts")
    click(page.get_by_role("button", name="Local copies"))
    page.get_by_label("Folder of a copy of the benchmark").fill(str(sample_release))
    press(page, "Use these")
    reviewed(page, "Hello")
    page.keyboard.press("Escape")
    region = page.get_by_role("button", name=re.compile("Play Both trainers"))
    assert_plays(page, region, {"start_s": 10, "end_s": 14})

    click(page.get_by_role("link", name="Leaderboard"))
    expect(page.get_by_text("Showing 13 of 13 models")).to_be_visible()
    expect(page.locator(".js-plotly-plot").first).to_contain_text("Not listening: 32.7%")
    click(page.get_by_text("Prose", exact=True))
    expect(page.get_by_text("Showing 3 of 13 models")).to_be_visible()
    choose(page, "What is scored", "Picks the better of two takes")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("N/A")
    click(page.get_by_text("Maker's servers", exact=True))
    expect(page.get_by_text("No model on the leaderboard fits")).to_be_visible()
    expect(page.locator(".st-key-run_1")).to_contain_text("not a benchmark score")
