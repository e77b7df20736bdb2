"""Recording and reviewing in Firefox, and in WebKit, which is also Safari's engine."""

import re
from base64 import b64encode

import pytest

from coach.pipeline import Request, run
from examples.takes import EXAMPLES
from tests.browser.other_browsers import firefox, until, webkit
from visualizers.report import build_report
from visualizers.view import build_tracks, build_view

# Each browser's fake microphone only beeps, so the singing takes its place once it is open.
SINGER = """(async () => {
  window.problems = [];
  addEventListener("error", (event) => problems.push(event.message));
  addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
  window.find = (selector) => [...document.querySelectorAll("*")]
    .map((each) => each.shadowRoot?.querySelector(selector)).find(Boolean);
  const wav = Uint8Array.from(atob("%s"), (each) => each.charCodeAt(0)).buffer;
  const buffer = await new OfflineAudioContext(1, 1, 44100).decodeAudioData(wav);
  const { createMediaStreamSource } = AudioContext.prototype;
  AudioContext.prototype.createMediaStreamSource = function (stream) {
    const room = createMediaStreamSource.call(this, stream)
      .connect(new GainNode(this, { gain: 0 })).connect(new GainNode(this));
    const singer = new AudioBufferSourceNode(this, { buffer });
    singer.connect(room);
    singer.start();
    return room;
  };
})()"""
MIDDLE = """(() => {
  const found = find("%s");
  found?.scrollIntoView({ block: "center", behavior: "instant" });
  const box = found?.getBoundingClientRect();
  return box && [box.x + box.width / 2, box.y + box.height / 2];
})()"""
LISTEN = """["seeking", "pause"].forEach((name) => {
  window.heard = {};
  find(".timeline audio").addEventListener(name, ({ target }) => heard[name] = target.currentTime);
})"""
KIND_OF_SOUND = """fetch(find(".timeline audio").src).then((reply) => reply.blob())
  .then((file) => file.slice(0, 4).text())"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    take = EXAMPLES[0].take().span(0, 6)
    result = run(Request(take))
    view = build_view(build_tracks(take, result.performance), result.review)
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(build_report(take, view), encoding="utf-8")
    return path


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium, of its own call
@pytest.mark.parametrize("start", [firefox, webkit])
def test_a_take_is_recorded_reviewed_and_played(
    start, server, synthetic_take, report, tmp_path, missing
):
    def wait(expression):
        return until(lambda: page.evaluate(expression), expression)

    def press(selector):
        """Once the page has stopped shifting."""
        seen = [None]
        until(lambda: seen.append(wait(MIDDLE % selector)) or seen[-4:] == seen[-1:] * 4, selector)
        page.click(*seen[-1])

    with start(tmp_path, missing) as page:
        page.open(server.url)
        page.evaluate(SINGER % b64encode(synthetic_take.read_bytes()).decode())
        press(".record")
        wait('find(".elapsed").textContent >= "0:05"')
        press(".record")
        assert "Your recording" in wait('find(".review h2")?.textContent')
        assert "interrupted" not in page.evaluate('find(".review").textContent')

        page.evaluate(LISTEN)
        press(".hear")
        played_s = wait("heard.pause && [heard.seeking, heard.pause]")
        named_s = re.findall(r"0:([\d.]+)", page.evaluate('find(".hear").ariaLabel'))
        assert played_s == pytest.approx([float(each) for each in named_s], abs=0.3)
        assert page.evaluate(KIND_OF_SOUND) == "RIFF"
        assert page.evaluate("problems") == []

        page.open(report.as_uri())
        assert "Synthetic example" in wait('document.querySelector(".review h2")?.textContent')
        assert wait('!document.querySelector("#plain")')
