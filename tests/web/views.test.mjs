import assert from "node:assert/strict";
import test from "node:test";
import { textOf } from "./browser.mjs";
import { moments, spansOf } from "../../visualizers/web/cards.js";
import { Chart } from "../../visualizers/web/chart.js";
import { agreementGrid } from "../../visualizers/web/comparison.js";
import { clock, el, unpack } from "../../visualizers/web/dom.js";
import { wordLane } from "../../visualizers/web/melody.js";
import { Player } from "../../visualizers/web/player.js";
import { midiOf, prose } from "../../visualizers/web/prose.js";
import { Timeline, tuningNote, unheard } from "../../visualizers/web/timeline.js";

const span = (start_s, end_s) => ({ start_s, end_s });
const card = (regions, fields) => ({ regions, number: 1, heading: "Flat", category: "PITCH", severity: "major", ...fields });

function tracks(cents = [6000]) {
  const pitch = Buffer.from(Uint16Array.from(cents).buffer).toString("base64");
  return { ...span(10, 70), hop_s: 0.01, waveform: "", pitch_start_s: 10, pitch, tuning_cents: 20 };
}

function player(offset_s = 0) {
  return new Player({ url: () => "sound", offset_s }, span(10, 70), () => {});
}

function timeline(lanes = []) {
  return new Timeline({ tracks: tracks() }, lanes, [], player(), null);
}

test("a clock rounds down, and never shows 60 seconds", () => {
  assert.deepEqual([clock(0), clock(59.99), clock(59.99, 1), clock(60.3, 1), clock(3600)], ["0:00", "0:59", "0:59.9", "1:00.3", "60:00"]);
  for (let tenths = 0; tenths < 7000; tenths++) {
    const [, minutes, seconds] = clock(tenths / 10, 1).match(/^(\d+):([0-5]\d\.\d)$/);
    assert.equal(Math.round(600 * minutes + 10 * seconds), tenths);
  }
});

test("every byte survives base64", () => {
  const bytes = Uint8Array.from({ length: 256 }, (_, index) => index);
  assert.deepEqual(unpack(Buffer.from(bytes).toString("base64")), bytes);
});

test("an element leaves out what is absent, and keeps markup as text", () => {
  const node = el("p", { title: null, open: false, hidden: "", min: 0 }, "<b>", null, [false, ["0"]]);
  assert.deepEqual(node.attributes, { hidden: "", min: "0" });
  assert.deepEqual(node.children, ["<b>", "0"]);
});

test("a claim's own regions come before the ones we measured", () => {
  const check = { regions: [span(3, 4)] };
  assert.deepEqual(spansOf(card([span(1, 2)], { check })), [span(1, 2)]);
  assert.deepEqual(spansOf(card([], { check })), [span(3, 4)]);
  assert.deepEqual(spansOf(card([])), []);
});

test("what a model did not hear is the take's two ends, unless they are slivers", () => {
  assert.deepEqual(unheard([span(10.01, 30), span(30, 40)], span(10, 70)), [{ ...span(40, 70), heard: "unheard" }]);
  assert.deepEqual(unheard(null, span(10, 70)), []);
});

test("the tuning is given with its direction, or not at all if it was not measured", () => {
  assert.match(tuningNote(-12), /12 cents below A440/);
  assert.match(tuningNote(1), /which is A440/);
  assert.equal(tuningNote(null), "");
});

test("the chart's range ignores silence and a stray frame, and holds the melody", () => {
  const chart = new Chart(tracks([...Array(500).fill(6000), 0, 9000]), [{ midi: 72 }]);
  assert.deepEqual(chart.noteRange(0, 502, []), [56.5, 63.5]);
  assert.deepEqual(chart.noteRange(500, 501, []), [56.5, 63.5]);
  assert.equal(chart.targets[0].midi, 71.8);
  assert.deepEqual(chart.noteRange(0, 502, chart.targets), [59.5, 72.5]);
  assert.deepEqual(chart.inView({ from_s: 0, to_s: 99 }, 10, 502), [0, 502]);
});

test("zooming keeps its centre still, and the view inside the take", () => {
  const view = timeline();
  view.zoom(0.5, 25);
  assert.deepEqual([view.from_s, view.to_s, view.percent(25)], [17.5, 47.5, 25]);
  view.zoom(0);
  assert.equal(view.length_s, 1.5);
  view.show(500, 20);
  assert.deepEqual([view.from_s, view.to_s], [50, 70]);
  view.zoom(Infinity);
  assert.deepEqual([view.from_s, view.to_s], [10, 70]);
});

test("regions that overlap go on separate rows", () => {
  const lane = timeline().buildLane({ cards: [card([span(20, 25), span(11, 14), span(12, 15)])] }, []);
  assert.deepEqual(lane.children.map((row) => row.children.length), [2, 1]);
});

test("a tap plays the fault under it, or else plays on from there", () => {
  const view = timeline([{ cards: [card([span(20, 25)]), card([span(30, 35)], { severity: "polish" })] }]);
  view.tap(22);
  assert.deepEqual([view.player.span, view.player.time_s], [span(20, 25), 20]);
  view.tap(32);
  assert.deepEqual([view.player.span, view.player.time_s], [span(10, 70), 32]);
});

test("a word has room until the next on its row", () => {
  const view = timeline();
  wordLane([11, 12, 13, 14].map((start_s) => ({ start_s, text: "la" })), view);
  assert.deepEqual(view.placed.map(([, at]) => at), [span(11, 14), span(14, 70), span(12, 70), span(13, 70)]);
});

test("a span plays on the take's clock, and stops or loops at its end", () => {
  for (const loop of [false, true]) {
    const playing = Object.assign(player(10), { loop });
    playing.play(span(20, 25));
    assert.equal(playing.audio.currentTime, 10);
    playing.audio.currentTime = 15;
    playing.watchEnd();
    assert.deepEqual([playing.playing, playing.time_s], loop ? [true, 20] : [false, 25]);
  }
});

test("a sound stops when it is pressed again, or another starts", () => {
  const [one, other, part] = [player(), player(), span(20, 25)];
  one.press(part, null);
  other.press(part, null);
  assert.deepEqual([one.playing, other.playing], [false, true]);
  other.press(part, null);
  assert.equal(other.playing, false);
});

test("agreement counts neither polish nor a model that gave no answer", () => {
  const columns = [[card([])], [card([], { severity: "polish" })], []].map((cards) => ({ name: "M", cards }));
  const [pitch, rhythm] = agreementGrid(columns).children[0].children[2].children;
  assert.deepEqual(pitch.children.map(textOf), ["Pitch", "1. Flat", "1. Flat", "–", "1 of 2"]);
  assert.equal(textOf(rhythm.children.at(-1)), "");
});

test("the music is switched off and on at the same moment of the take", () => {
  const other = { url: () => "voice", offset_s: 10, has_music: false };
  const both = new Player({ url: () => "sound", offset_s: 0, other }, span(10, 70), () => {});
  both.play(span(30, 35));
  assert.deepEqual([player().hasMusic, both.hasMusic], [null, true]);
  both.switchMix();
  assert.deepEqual([both.hasMusic, both.audio.src, both.audio.currentTime, both.playing, both.span.end_s], [false, "voice", 20, true, 35]);
  both.audio.pause();
  both.switchMix();
  assert.deepEqual([both.hasMusic, both.audio.src, both.audio.currentTime, both.playing], [true, "sound", 30, false]);
});

test("notes and terms become buttons once, and the sentence stays whole", () => {
  const text = "Lip-trill F♯3, then lip trill B♭4 on “flat A4”, at 0:12. A 4 or a4 is no note.";
  const parts = prose(text);
  assert.equal(parts.map(textOf).join(""), text);
  assert.deepEqual(parts.filter((part) => part.attributes).map((part) => [part.attributes.class, textOf(part)]),
    [["term", "Lip-trill"], ["note", "F♯3"], ["note", "B♭4"]]);
  assert.deepEqual(["C4", "F♯3", "Bb4", "B4", "Cb4"].map(midiOf), [60, 54, 70, 71, 59]);
  assert.deepEqual(prose("a centred keyboard"), ["a centred keyboard"]);
});

test("a card shows its worst two moments, and offers the rest", () => {
  const row = moments(card([span(20, 21), span(11, 12), span(30, 31), span(40, 41)]), () => {});
  assert.deepEqual(row.children.filter((each) => !("hidden" in each.attributes)).map(textOf), ["Hear it 0:20", "0:11", "2 more"]);
});

test("a clip stands in for its span, round a loop too, until something else is played", () => {
  const playing = Object.assign(player(), { loop: true });
  playing.press(span(20, 25), null, { url: () => "fixed", offset_s: 20 });
  playing.finish();
  assert.deepEqual([playing.audio.src, playing.audio.currentTime, playing.time_s], ["fixed", 0, 20]);
  playing.press(span(20, 25), null);
  assert.deepEqual([playing.audio.src, playing.audio.currentTime], ["sound", 20]);
});

test("a sound is given its time only once it has loaded, and the playhead is there meanwhile", () => {
  const loading = player(10);
  loading.audio.readyState = 0;
  loading.seek(25);
  assert.deepEqual([loading.audio.currentTime, loading.time_s], [0, 25]);
  loading.audio.onloadedmetadata();
  assert.equal(loading.audio.currentTime, 15);
  loading.audio.currentTime = 16;
  assert.equal(loading.time_s, 26);
});

test("the chart stays on a line that has played out, and turns its page for a sound that goes on", () => {
  for (const [end_s, from_s] of [[25, 20], [70, 25.05]]) {
    const view = timeline();
    view.show(20, 5);
    view.player.play(span(20, end_s));
    view.update();
    view.player.audio.currentTime = 25.05;
    view.update();
    assert.equal(view.from_s, from_s);
  }
});

test("a term keeps its possessive, so that no line begins with it", () => {
  assert.deepEqual(prose("above the melody's key").map(textOf), ["above the ", "melody's", " ", "key", ""]);
});
