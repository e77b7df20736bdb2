import re

from playwright.sync_api import expect

from tests.browser.actions import click, press, reviewed, upload

PROJECTOR = {"width": 1280, "height": 720}
JARGON = re.compile("coarse|kappa|IoU|macro|__", re.IGNORECASE)


def step(page, title, point, lowest, key="ArrowRight"):
    """Goes there, and checks that it makes its point, within the screen and in plain words."""
    page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text(title)
    expect(page.locator(".st-key-finding")).to_contain_text(point)
    expect(lowest).to_be_in_viewport(ratio=0.99)
    shown = page.locator(".review").all_inner_texts()
    assert not JARGON.search(" ".join(shown))


def one_round(page):
    step(
        page,
        "The best model scores 33.5%; not listening, 32.7%",
        "10 of the 13 models",
        page.get_by_text("as published on"),
    )
    expect(page.locator(".js-plotly-plot")).to_contain_text("Guessing (our figure): 42.9%")
    step(
        page,
        "Can you hear it?",
        "differ in one note",
        page.get_by_text("One round proves little"),
        "PageDown",
    )
    expect(page.locator(".changed")).to_have_count(0)
    for name in ("Play A", "Play B"):
        press(page, name)
        expect(page.locator(".sound.playing")).to_have_text(name)
    assert len(set(page.locator(".sound audio").evaluate_all("all => all.map(a => a.src)"))) == 2
    step(
        page,
        "Who else heard it?",
        "no language model has been asked yet",
        page.get_by_role("button", name="Ask a language model"),
    )
    letter = page.locator(".changed button").inner_text()[-1]
    expect(page.locator(".big")).to_contain_text(f"In {letter}, ")
    expect(page.locator(".heard > p > b")).to_have_text(
        ["Built-in coach", "Language models", "No-audio baseline"]
    )


def test_the_talk_with_no_network_and_then_with_the_download(
    visit, own_server, mirror, vcb, sample_release, synthetic_take
):
    page = visit(own_server("--present").url, viewport=PROJECTOR)
    download = page.get_by_role("button", name="Download the benchmark").first
    reviewed(page, "Synthetic example: flat notes")
    step(page, "Hear a take", "21 seconds with one fault", download, "ArrowLeft")
    press(page, "Play")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    step(
        page, "What was planted", "should say “flat notes”", page.get_by_text("No trainer heard it")
    )
    step(page, "Who found it?", "names the planted fault itself", page.locator(".legend"))
    expect(page.locator(".who b")).to_have_text(
        ["Planted fault", "Built-in coach", "No-audio baseline"]
    )
    expect(page.locator(".row .found")).to_have_text(["Yes", "Area only"])
    expect(download).to_be_in_viewport()
    one_round(page)
    expect(page.locator(".heard > p").first).to_contain_text("Heard it.")
    step(page, "Your turn", "a voice you know", page.get_by_role("button", name="Record"))
    upload(page, synthetic_take, into="No microphone? Upload a take")
    expect(page.locator(".panel h3").first).to_contain_text("Your strength")
    expect(page.get_by_role("button", name="Next singer").first).to_be_in_viewport()
    assert mirror.asked == []

    mirror.fill(vcb, sample_release)
    page.goto(page.url.partition("?")[0])
    click(download)
    reviewed(page, "Hello")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_in_viewport()
    step(
        page,
        "What the trainers said",
        "Even professionals disagree",
        page.get_by_text("These trainers share 1 of their"),
    )
    expect(page.locator(".brief h3")).to_contain_text(["Trainer 13", "Trainer 14"])
    step(
        page,
        "What the models said",
        "but a review meant for another singer",
        page.locator(".legend"),
    )
    page.reload()
    expect(page.locator(".who small", has_text="published reply")).to_have_count(3)
    expect(page.locator(".row .scored")).to_have_text(
        ["not scored", "32.3%", "33.5%", "23.3%", "32.7%"]
    )
    one_round(page)
    step(
        page, "Your turn", "a voice you know", page.get_by_role("button", name="Next singer").first
    )

    page.goto(f"{page.url.partition('?')[0]}experts")
    expect(page.locator(".row")).to_have_count(6)
    expect(page.locator(".legend")).to_be_in_viewport(ratio=0.99)
