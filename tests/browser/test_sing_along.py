import re

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from coach.audio.take import RATE_HZ
from coach.practice.sing_along.arranging import Arrangement, Music, arrange
from coach.reference.reading import tunes
from examples.voice import Sung, sing
from tests.browser.actions import SPY, choose, click, press, reviewed
from tests.support import write_wav

# A speaker that the fake microphone hears faintly, and a quarter of a second late.
SPEAKER = """
const { createMediaStreamSource } = AudioContext.prototype;
AudioContext.prototype.createMediaStreamSource = function (stream) {
  this.room = new GainNode(this);
  return createMediaStreamSource.call(this, stream).connect(this.room);
};
const { connect } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.connect = function () {
  connect.call(this, new DelayNode(this.context, { delayTime: 0.25 }))
    .connect(new GainNode(this.context, { gain: 0.02 })).connect(this.context.room);
};
window.words = new Set();
const { fillText } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, ...at) {
  words.add(text);
  fillText.call(this, text, ...at);
};
"""
HAS_COLOURS = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const leads = (own, other) => data.some((_, at) =>
    at % 4 === 0 && data[at + 3] === 255 && data[at + own] > data[at + other] + 60);
  return leads(1, 2) && leads(2, 1); // a green note, and the blue line
}"""
BEFORE_MUSIC_S = 1.7  # the chirps, and the delay


def test_a_take_sung_to_a_tune_outlasts_a_call_and_the_loss_of_its_music(visit, own_microphone):
    along = arrange(Music("", melody=tunes()["twinkle"], guide=True), Arrangement())
    notes = [Sung(cue.midi - 12, cue.end_s - cue.start_s - 0.05, 0.05) for cue in along.notes[:14]]
    write_wav(own_microphone, sing(notes, lead_s=BEFORE_MUSIC_S + along.notes[0].start_s))

    page = visit(script=SPEAKER + SPY, permissions=["microphone"])
    click(page.get_by_text("Melody, lyrics and style"))
    choose(page, "Melody", "Twinkle")
    click(page.get_by_text("Music to sing to"))
    click(page.get_by_text("The melody, as a guide"))
    expect(page.locator(".recorder p")).to_contain_text("the music starts")
    press(page, "Record")
    expect(page.locator(".recorder small")).to_contain_text("delay of 250 ms")
    canvas = page.locator(".recorder canvas").element_handle()
    page.wait_for_function(HAS_COLOURS, arg=canvas, polling=500)
    expect(page.locator(".elapsed")).to_have_text(re.compile("0:1[2-9]"))
    page.route("**/recording/**", lambda route: route.abort())
    page.evaluate("track.dispatchEvent(new Event('mute'))")
    expect(page.locator(".recorder small")).to_contain_text("The take ends there, at 0:1")
    assert {"star,", "G4"} <= set(page.evaluate("[...words]"))

    # As after a restart, only the browser's storage has the take and its music.
    click(page.get_by_text("Nothing", exact=True))
    expect(page.get_by_text("Plays:")).to_be_hidden()
    page.reload()
    expect(page.locator(".recorder p")).to_contain_text("has not reached Vocal Coach yet")
    page.unroute_all()
    reviewed(page, "Your recording")
    expect(page.locator(".warning").first).to_contain_text("The microphone was interrupted")
    expect(page.get_by_role("button", name="With the music")).to_be_attached()
    expect(page.locator(".summary")).to_contain_text("100% of notes hit")
    with page.expect_download() as saved:
        page.get_by_text("Save the recording").click()
    recorded, rate_hz = soundfile.read(saved.value.path())
    tick_s = np.argmax(np.abs(recorded) > 0.001) / rate_hz
    played_s = np.argmax(np.abs(along.sound.samples) > 0.05) / RATE_HZ
    assert tick_s == pytest.approx(played_s, abs=0.005)
