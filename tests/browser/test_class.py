"""Four of the rated singers, from their teacher's assignment to their own pages."""

import csv
import re
import zipfile

import pytest
import soundfile
from playwright.sync_api import expect

from benchmarks.songs import songs_folder
from tests.browser.actions import choose, click, download, press, upload

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
EXCERPT_S = 18
SINGERS = ("teacher", "kenn", "mich", "kari", "zhiy")
NOTE = "<b>Well done</b>, =keep going"
RESEARCH = re.compile(r"benchmark|scorecard|baseline|model|acoustic|versions:|\bF1\b", re.I)


@pytest.fixture
def takes(singing, tmp_path):
    """The teacher's first. Each begins at the start of the song."""
    (folder := tmp_path / "takes").mkdir()
    for path in (paths := [songs_folder() / "rated" / f"{name}.flac" for name in SINGERS]):
        samples, rate_hz = soundfile.read(path)
        soundfile.write(folder / path.name, samples[: round(EXCERPT_S * rate_hz)], rate_hz)
    (folder / "notes.m4a").write_text("not a recording")
    return [folder / path.name for path in paths] + [folder / "notes.m4a"]


def section(page, name):
    click(page.get_by_role("radio", name=name))


def fits(page):
    widest = "root => root.scrollWidth <= root.clientWidth"
    return page.locator("[data-testid=stMain], html").last.evaluate(widest)


def test_a_class_from_its_assignment_to_its_pages(visit, own_server, takes, tmp_path):
    url = f"{own_server().url}/class"
    laptop = visit(url)
    laptop.get_by_role("textbox", name="Song").fill("Autumn term")
    upload(laptop, takes[0], into="Your demonstration, or sheet music")
    expect(laptop.get_by_role("button", name="Remove teacher.flac")).to_be_visible()
    press(laptop, "Save the assignment")
    field = laptop.get_by_role("region", name="Your students' takes").locator("input[type=file]")
    field.set_input_files(takes[1:])
    expect(laptop.get_by_text(re.compile(r"Reviewed \d+ of 5"))).to_be_visible()
    rows = laptop.locator(".class tbody tr")
    expect(rows).to_have_count(5)
    expect(rows.locator(".student button")).to_have_count(4)
    expect(laptop.get_by_text("notes.m4a: The file is corrupt")).to_be_visible()
    expect(laptop.get_by_text(re.compile(r"Reviewed \d+ of 5"))).to_have_count(0)
    expect(rows.filter(has_text="The file is corrupt").locator(".student")).to_have_text("Notes")
    press(laptop, "Score")
    scores = rows.locator("[data-title=Score]").all_inner_texts()
    assert scores[:4] == sorted(scores[:4]) and scores[0] < scores[3]

    click(laptop.get_by_text("Correct names"))
    laptop.get_by_role("textbox", name="Student who sang kenn.flac").fill("=Kenn <i>")
    press(laptop, "Save the names")
    press(laptop, "=Kenn <i>")
    cards = laptop.locator(".review .card:not(.strength)")
    expect(laptop.locator(".review h2")).to_contain_text("=Kenn <i>")
    rejected, second = cards.locator("h3").all_text_contents()[:2]
    click(laptop.get_by_role("button", name="Reject").first)
    expect(cards.locator("h3").first).to_have_text(second)
    click(laptop.get_by_role("button", name="Reword").first)
    laptop.get_by_role("textbox", name="What you hear").fill("In my words.")
    press(laptop, "Save this card")
    expect(cards.first).to_contain_text("In my words.")
    press(laptop, "Coach's words")
    expect(cards.first).not_to_contain_text("In my words.")
    press(laptop, "Undo")
    expect(cards.first).to_contain_text("In my words.")
    # She never leaves the box: not before a reload that the note cannot outrun, nor a download.
    note = laptop.get_by_role("textbox", name="Your note")
    laptop.route("**/class-pages/**", lambda route: route.abort())
    note.fill("Half a thought")
    expect(laptop.get_by_text("This browser keeps the note")).to_be_visible()
    laptop.reload()
    expect(note).to_have_value("Half a thought")
    section(laptop, "Set-up")
    expect(note).to_have_count(0)
    laptop.unroute("**/class-pages/**")
    with laptop.expect_response("**/class-pages/**") as sent_late:
        section(laptop, "Table")
    assert sent_late.value.json() == {"note": "Half a thought"}
    expect(laptop.locator("th[aria-sort]")).to_have_text("Score")
    press(laptop, "=Kenn <i>")
    note.fill(NOTE)
    assert "=keep going" in download(laptop, "Download this page").path().read_text("utf-8")
    expect(laptop.locator(".review .teacher")).to_contain_text(NOTE)

    phone = visit(url, **PHONE)
    expect(phone.locator(".class tbody tr")).to_have_count(5)
    assert fits(phone)
    section(phone, "Listen")
    turns = phone.locator(".turns button")
    press(phone, "Play everyone in turn")
    expect(turns.first).to_have_attribute("aria-pressed", "true")
    expect(turns.first).to_have_text("You")
    turns.filter(has_text="Mich").click()
    expect(phone.locator(".turns [aria-pressed=true]")).to_contain_text("Mich")
    phone.wait_for_function(
        "audio => audio.played.length == 2", arg=phone.locator(".class audio").element_handle()
    )
    section(phone, "Reviews")
    choose(phone, "Student", "=Kenn")
    expect(phone.locator(".review .teacher")).to_contain_text(NOTE)
    press(phone, "Add your own card")
    phone.get_by_role("textbox", name="Heading").fill("Breathe here")
    phone.get_by_role("textbox", name="From (m:ss)").fill("9:00")
    press(phone, "Save this card")
    expect(phone.get_by_text("Choose an earlier moment")).to_be_in_viewport()
    phone.get_by_role("textbox", name="From (m:ss)").fill("0:05")
    press(phone, "Save this card")
    expect(phone.locator(".review .card h3").filter(has_text="Breathe here")).to_have_count(1)
    assert fits(phone)
    alone = download(phone, "Download this page").path().read_text("utf-8")

    section(laptop, "Table")
    with laptop.expect_download() as started:
        click(laptop.get_by_role("link", name="Download every page"))
    zipfile.ZipFile(started.value.path()).extractall(sent := tmp_path / "sent")
    with (sent / "class.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    assert [row["file"] for row in lines if row["error"]] == ["notes.m4a"]
    kenn, *others = table = [row for row in lines if row["page"]]
    assert (kenn["student"], kenn["note"], len(table)) == ("'=Kenn <i>", NOTE, 4)
    assert (sent / kenn["page"]).read_text("utf-8") == alone
    page = visit((sent / kenn["page"]).as_uri(), **PHONE)
    hers = page.locator(".card").filter(has_text="From your teacher").locator("h3")
    expect(hers).to_have_text([second, "Breathe here"])
    expect(page.locator(".teacher")).to_contain_text(NOTE)
    assert rejected not in page.locator(".review").text_content()
    names = {row["student"] for row in others} | {"Kenn"}
    for number, row in enumerate(table):
        page.set_viewport_size({"width": (390, 1280)[number % 2], "height": 844})
        page.goto((sent / row["page"]).as_uri())
        page.get_by_role("button", name="Hear it").first.click()
        page.wait_for_function("() => document.querySelector('audio').played.length")
        words = page.locator(".review").text_content()
        assert [name for name in names if name in words] == [
            row["student"].strip("'= <i>") if row is kenn else row["student"]
        ]
        assert fits(page) and not RESEARCH.search(words)
