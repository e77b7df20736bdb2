import re

from playwright.sync_api import expect

from benchmark_bridge.judges.offline import OfflineJudge
from benchmark_bridge.library import downloaded_demo
from tests.browser.actions import assert_plays, choose, click, press, reviewed


def test_from_a_local_copy_to_verdicts(visit, own_server, vcb, sample_release, embedder, home):
    (demo := downloaded_demo()).parent.mkdir(parents=True)
    demo.write_bytes((vcb / "demo_sample" / "data.js").read_bytes())
    page = visit(f"{own_server().url}/experts")
    click(page.get_by_role("button", name="Local copies"))
    page.get_by_label("Folder of a copy of the benchmark").fill(str(sample_release))
    press(page, "Use these")
    region = page.get_by_role("button", name=re.compile("Play Both trainers"))
    region.wait_for()
    expect(page.locator(".row")).to_have_count(6)
    page.keyboard.press("Escape")
    assert_plays(page, region, {"start_s": 10, "end_s": 14})

    expect(page.get_by_text("They made 16 points")).to_be_visible()
    opened = page.locator(".row[open]")
    click(page.locator(".trainers summary"))
    expect(opened.locator("h3")).to_have_text(["Trainer 13", "Trainer 14"])
    expect(page.get_by_text("These trainers share 1 of their top three")).to_be_visible()
    click(page.locator("summary .who", has_text="GPT-Audio 1.5"))
    expect(opened.locator("tbody tr")).to_have_count(16)
    expect(opened.locator("thead th").last).to_contain_text("by the official judge")
    expect(page.locator("td.CONTRADICT:nth-child(3)")).to_have_count(2)
    expect(page.locator("td.STRICT_HIT:nth-child(3)").first).to_contain_text("slightly off-key")

    click(page.get_by_text("Run models on this recording"))
    choose(page, "Models", "GPT-Audio 1.5")
    press(page, "Ask these models")
    ours = page.locator(".row", has_text="asked by you")
    expect(ours.locator(".who b")).to_have_text("GPT-Audio 1.5")
    expect(ours.locator(".control")).to_have_text(re.compile(r"^\d+ of 16"))
    expect(ours.locator("thead th").last).to_contain_text("by area only")
    expect(ours).to_contain_text(OfflineJudge().caveat)

    click(page.get_by_role("link", name="Coach"))
    click(page.get_by_role("button", name="Real singers"))
    press(page, "Sparks Fly")
    reviewed(page, "Sparks Fly (MRSSing via VocalCoachBench, CC BY 4.0)")
    expect(page.locator(".similar:has(blockquote)").first).to_contain_text("About other recordings")
