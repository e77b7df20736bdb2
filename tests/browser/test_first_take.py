"""A beginner's whole way, from a first take to a kept retake."""

import numpy as np
import pytest
from playwright.sync_api import expect

from coach.audio.decoding import load_take
from coach.pipeline import Request, run
from coach.practice.journal.store import Journal
from coach.reference.reading import tunes
from coach.reference.song import Song
from examples.voice import sing
from tests.browser.actions import choose, click, keep, reviewed, upload
from tests.support import changed, performed, span_of, write_wav
from visualizers.report import build_report
from visualizers.view import build_tracks, build_view

SUNG = performed(tunes()["amazing-grace"], shift=-12)[:16]
FLAT = 13  # in the second line
SCREENS = {"phone": (390, 664), "laptop": (1280, 680)}  # without the browser's own bars
# Keeps each sound that the page starts, and tells the strongest pitch at a time in the last one.
EAR = """
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  window.sounding = this;
  return play.call(this);
};
window.midiAt = async (at_s) => {
  const file = await (await fetch(sounding.src)).arrayBuffer();
  const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(file);
  const samples = sound.getChannelData(0).subarray(at_s * 16000).subarray(0, 3200);
  let best = [0, 0];
  for (let midi = 52; midi < 63.9; midi += 0.05) {
    const turn = (2 * Math.PI * 440 * 2 ** ((midi - 69) / 12)) / 16000;
    const sum = (wave) => samples.reduce((all, each, n) => all + each * wave(turn * n), 0);
    const strength = Math.hypot(sum(Math.sin), sum(Math.cos));
    if (strength > best[0]) best = [strength, midi];
  }
  return best[1];
};
"""
# Keeps what a screen reader is told.
READER = """
window.spoken = [];
const attach = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attach.call(this, options);
  const read = () => spoken.push(root.querySelector("[aria-live]")?.textContent ?? "");
  if (options.mode === "closed") {
    new MutationObserver(read).observe(root, { childList: true, subtree: true });
  }
  return root;
};
"""


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    flat = changed(SUNG, [FLAT], midi=SUNG[FLAT].midi - 0.6)
    sounds = {"flat.wav": sing(flat), "again.wav": sing(SUNG), "quiet.wav": np.zeros(99_000)}
    return [write_wav(folder / name, samples) for name, samples in sounds.items()]


def in_sight(target):
    """Wholly on the screen, with nothing over its middle."""
    expect(target).to_be_in_viewport(ratio=0.99)
    assert target.evaluate(
        """node => {
          const { x, y, width, height } = node.getBoundingClientRect();
          return node.contains(node.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def announced(page, words):
    page.wait_for_function("words => spoken.some((each) => each.includes(words))", arg=words)


def heard_midi(button, at_s):
    button.click()
    return button.page.evaluate("at_s => midiAt(at_s)", at_s)


def playable_s(audio):
    expect(audio).to_be_visible()
    return audio.evaluate("async a => { await a.play(); a.pause(); return a.duration; }")


def open_on(screen, visit, url):
    size = dict(zip(("width", "height"), SCREENS[screen], strict=True))
    return visit(url, EAR + READER, viewport=size)


def each_result_is_seen(page, takes, tmp_path):
    """From a refusal to a retake, whose window is left open."""
    upload(page, takes[2])
    expect(page.get_by_role("alert")).to_contain_text("The recording is silent")
    in_sight(page.get_by_role("alert"))
    announced(page, "The recording is silent")
    click(page.get_by_text("Melody, lyrics and style"))
    (tmp_path / "words.txt").write_text("Amazing grace, how sweet the sound")
    upload(page, tmp_path / "words.txt", into="Or your own melody")
    in_sight(page.get_by_text("No melody was found in words.txt"))
    choose(page, "Melody", "Amazing Grace")
    upload(page, takes[0])
    reviewed(page, "flat.wav")

    first = page.locator(".card.first")
    expect(page.locator(".summary")).to_contain_text("100% of notes hit")
    expect(page.locator(".summary")).not_to_contain_text("/ 5")
    expect(first.locator(".claim")).to_contain_text(
        "in your second line, a note is clearly too low"
    )
    page.wait_for_function(
        "root => Math.abs(root.getBoundingClientRect().top) < 30",
        arg=page.locator(".review").element_handle(),
    )
    near = [page.get_by_role("button", name=name) for name in ("Keep in my", "Download report")]
    for part in (
        page.locator(".verdict"),
        first.locator(".hear"),
        first.locator(".practise"),
        *near,
    ):
        in_sight(part)
    shown = page.locator(".stMain").inner_text() + page.locator(".review").inner_text()
    assert not [word for word in ("cents", "JSON", "Versions", "Who listens") if word in shown]
    first.get_by_text("The numbers").click()
    expect(first.locator(".measured")).to_contain_text("cents")
    first.get_by_role("button", name="cents").click()
    expect(first.locator(".meaning")).to_contain_text("piano key")
    meant = SUNG[FLAT].midi
    assert heard_midi(first.locator(".measured .note"), 0.3) == pytest.approx(meant, abs=0.1)
    expect(page.locator(".fold")).to_have_count(4)
    expect(page.locator(".fold .exercise").first).to_be_hidden()
    page.locator(".fold h3").first.click()
    expect(page.locator(".fold .exercise").first).to_be_visible()
    for part in near:
        in_sight(part)

    page.get_by_role("button", name="line by line").click()
    expect(page.locator(".stepper")).to_contain_text("No note here needs tuning")
    steady = page.locator(".plot canvas, .steps button, .stepper .sounds button")
    for part in steady.all()[1:]:
        in_sight(part)
    expect(steady.first).to_be_in_viewport(ratio=0.99)
    boxes = [each.bounding_box() for each in steady.all()]
    page.get_by_role("button", name="Next line").click()
    expect(page.locator(".stepper")).to_contain_text("is your own voice, tuned")
    expect(page.locator(".which")).to_have_text("Line 2 of 2")
    expect(page.locator(".line-words")).to_contain_text("That saved a wretch")
    assert [each.bounding_box() for each in steady.all()] == boxes
    you, fixed, tune = page.locator(".stepper .sounds button").all()
    at_s = span_of(SUNG, FLAT)[0] + 0.15
    in_line_s = at_s - span_of(SUNG, 9)[0] + 0.25
    assert heard_midi(fixed, in_line_s) == pytest.approx(meant, abs=0.15)
    assert heard_midi(tune, in_line_s) == pytest.approx(meant, abs=0.15)
    assert heard_midi(you, at_s) == pytest.approx(meant - 0.6, abs=0.15)

    changed_review = page.locator(".changed-review")
    first.get_by_role("button", name="It was on purpose").click()
    announced(page, "No longer named: flat notes.")
    in_sight(undo := changed_review.get_by_role("button", name="Undo"))
    undo.click()
    in_sight(changed_review.filter(has_text="Newly named: flat notes."))
    choose(page, "Style", "Pop")
    in_sight(changed_review.filter(has_text="style: pop"))

    first.locator(".practise").click()
    window = page.get_by_role("dialog").filter(has_text="Practise: Flat notes")
    expect(window.locator(".prose .note").first).to_be_visible()
    expect(window.locator(".st-key-mended audio")).to_have_count(2)
    assert playable_s(window.locator(".st-key-mended audio").last) > 3
    assert playable_s(window.locator(".st-key-drill audio")) > 5
    upload(page, takes[1], into="The line, or the whole take")
    expect(window.locator(".st-key-retake")).to_contain_text("Better: Flat notes")
    expect(window.get_by_text("Better: Flat notes")).to_be_in_viewport()


def another_song_is_noticed(page):
    page.keyboard.press("Escape")
    choose(page, "Melody", "Happy Birthday")
    in_sight(page.locator(".review .warning", has_text="it is a different song"))
    announced(page, "This does not sound like Happy Birthday")


def test_from_a_first_take_to_a_kept_retake_on_a_phone(visit, own_server, takes, tmp_path):
    page, journal = open_on("phone", visit, own_server().url), tmp_path / "home" / "journal.sqlite"
    each_result_is_seen(page, takes, tmp_path)
    assert not journal.exists()
    keep(page, "Keep the new take in my journal")
    another_song_is_noticed(page)
    keep(page, "Keep in my journal")
    assert {each.review.take.name for each in Journal(journal).entries()} == {
        "again.wav",
        "flat.wav",
    }


def test_each_result_is_seen_on_a_laptop(visit, server, takes, tmp_path):
    each_result_is_seen(page := open_on("laptop", visit, server.url), takes, tmp_path)
    another_song_is_noticed(page)


@pytest.mark.parametrize("screen", SCREENS)
def test_a_long_list_of_notes_can_be_read_to_its_end(screen, visit, takes, tmp_path):
    take = load_take(takes[0])
    result = run(Request(take, song=Song(tunes()["amazing-grace"])))
    view = build_view(build_tracks(take, result.performance), result.review)
    flat = view["melody"]["notes"][FLAT]
    view["melody"]["notes"] = [flat | {"label": f"Number {n + 1}."} for n in range(86)]
    (tmp_path / "report.html").write_text(build_report(take, view), encoding="utf-8")
    size = dict(zip(("width", "height"), SCREENS[screen], strict=True))
    page = visit((tmp_path / "report.html").as_uri(), viewport=size)
    page.get_by_text("Note by note: 86").click()
    page.get_by_role("button", name="Show the other 26").click()
    in_sight(page.get_by_text("Number 61."))
    expect(page.locator(".notes .time")).to_have_count(86)
