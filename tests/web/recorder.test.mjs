import assert from "node:assert/strict";
import test from "node:test";
import { load } from "./scripts.mjs";

const { Recorder, wavFile } = load("app/web/recorder.js");
const RATE_HZ = 2400; // so that 24 blocks of 100 samples, after which the meter moves, are a second

function recording(max_s = 600) {
  const recorder = new Recorder(document.createElement("div"), { max_s, timed: true });
  return Object.assign(recorder, { context: { sampleRate: RATE_HZ, close() {} }, send() {} });
}

function hear(recorder, level, duration_s) {
  for (let block = 0; block < 24 * duration_s; block++) recorder.hear(new Float32Array(100).fill(level));
  return recorder.status.textContent;
}

test("a recording is a mono 16-bit WAV file", async () => {
  const file = Buffer.from(await wavFile([Int16Array.of(1, -2), Int16Array.of(3)], 3, 48000).arrayBuffer());
  assert.deepEqual([[0, 4], [8, 16], [36, 40]].map((at) => file.toString("ascii", ...at)), ["RIFF", "WAVEfmt ", "data"]);
  assert.deepEqual([4, 16, 24, 28, 40].map((at) => file.readUInt32LE(at)), [file.length - 8, 16, 48000, 96000, 6]);
  assert.deepEqual([20, 22, 32, 34, 44, 46, 48].map((at) => file.readInt16LE(at)), [1, 1, 2, 16, 1, -2, 3]);
});

test("a sample past full scale is clipped, not wrapped", () => {
  const recorder = recording();
  recorder.hear(Float32Array.of(1.5, -1.5, 0.5));
  assert.deepEqual([...recorder.blocks[0]], [32767, -32767, 16384]);
});

test("too loud is said for two seconds, and very quiet only after three", () => {
  const [loud, quiet] = [recording(), recording()];
  assert.match(hear(loud, 1, 1), /Too loud/);
  assert.match(hear(loud, 0.1, 1), /Too loud/);
  assert.match(hear(loud, 0.1, 1), /stops by itself at 10:00/);
  assert.match(hear(quiet, 0.001, 3), /^Recording/);
  assert.match(hear(quiet, 0.001, 1), /Very quiet/);
});

test("it counts down, stops at its limit and keeps all up to there", () => {
  const recorder = recording(3);
  hear(recorder, 0.1, 1);
  assert.equal(recorder.time.textContent, "0:02");
  hear(recorder, 0.1, 4);
  assert.equal(recorder.wav.size, 44 + 2 * 3 * RATE_HZ);
});
