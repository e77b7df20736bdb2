import assert from "node:assert/strict";
import test from "node:test";
import "./browser.mjs";
import { steadyButton } from "../../app/widgets/web/microphone.js";
import { Recording, wavFile } from "../../app/widgets/web/recording.js";
import { sendTake } from "../../app/widgets/web/sending.js";
const RATE_HZ = 1000;

function recording(limits = {}, keep = () => {}) {
  return new Recording({ rate_hz: RATE_HZ, due_s: Infinity, max_s: 600, ...limits }, keep);
}

function hear(take, level, duration_s, pitched = false) {
  for (let at = 0; at < duration_s * RATE_HZ && !take.over; at += 20) take.add(new Float32Array(20).fill(level), pitched);
  return take;
}

async function samplesOf(wav) {
  return [...new Int16Array(await wav.slice(44).arrayBuffer())];
}

test("a recording is a mono 16-bit WAV file", async () => {
  const file = Buffer.from(await wavFile([Int16Array.of(1, -2), Int16Array.of(3)], 48000).arrayBuffer());
  assert.deepEqual([[0, 4], [8, 16], [36, 40]].map((at) => file.toString("ascii", ...at)), ["RIFF", "WAVEfmt ", "data"]);
  assert.deepEqual([4, 16, 24, 28, 40].map((at) => file.readUInt32LE(at)), [file.length - 8, 16, 48000, 96000, 6]);
  assert.deepEqual([20, 22, 32, 34, 44, 46, 48].map((at) => file.readInt16LE(at)), [1, 1, 2, 16, 1, -2, 3]);
});

test("of a loop, the lead-in and one time round are sent", async () => {
  const upTo = (count, round) => samplesOf(wavFile([Int16Array.from({ length: count }, (_, at) => at)], 1, [2, 5], round));
  assert.deepEqual(await upTo(13, 2), [0, 1, 8, 9, 10]);
  assert.deepEqual(await upTo(7, 0), [0, 1, 2, 3, 4]);
  assert.deepEqual(await upTo(7, 1), [0, 1, 5, 6]);
  assert.deepEqual(await upTo(1, 0), [0]);
});

test("that is the last round that was sung through", () => {
  // After a lead-in of 2 s, each round lasts 10 s. Singing and silence take turns.
  const roundOf = (...lengths_s) => lengths_s.reduce((take, each_s, at) => hear(take, 0.1, each_s, at % 2 === 1), recording({ loop_s: [2, 12] })).round;
  assert.equal(roundOf(2, 35), 2);
  assert.equal(roundOf(2, 20, 13), 1, "nobody sang in the last");
  assert.equal(roundOf(2, 23, 30), 1, "the third was given up");
  assert.equal(roundOf(12, 9), 1, "one was listened to, and the next stopped just short");
  assert.equal(roundOf(2, 9, 1, 9), 0, "a whole one comes first");
  assert.deepEqual([roundOf(1), roundOf(35)], [0, 2]);
});

test("each second is handed over for keeping, and a sample past full scale is clipped", () => {
  const kept = [];
  const take = hear(recording({}, (piece, index) => kept.push([index, piece.length])), 0.1, 2);
  take.add(Float32Array.of(1.5, -1.5, 0.5), false);
  take.flush();
  assert.deepEqual(kept, [[0, RATE_HZ], [1, RATE_HZ], [2, 3]]);
  assert.deepEqual([...take.pieces[2]], [32767, -32767, 16384]);
});

test("too loud is said for two seconds, and very quiet only after three", () => {
  const [loud, quiet] = [recording(), recording()];
  assert.match(hear(loud, 1, 1).warning, /Too loud/);
  assert.match(hear(loud, 0.1, 1).warning, /Too loud/);
  assert.equal(hear(loud, 0.1, 1.1).warning, "");
  assert.equal(hear(quiet, 0.001, 3).warning, "");
  assert.match(hear(quiet, 0.001, 1).warning, /Very quiet/);
});

test("a timed take waits for a slow singer, breaths and all, but not for ever", () => {
  const timed = () => recording({ due_s: 18, max_s: 45 });
  assert.equal(hear(hear(timed(), 0.1, 10, true), 0, 60).elapsed_s, 18);
  assert.equal(hear(hear(hear(hear(timed(), 0.1, 17, true), 0, 2), 0.1, 5, true), 0, 60).elapsed_s, 27);
  assert.equal(hear(timed(), 0.1, 60, true).elapsed_s, 45);
});

test("the second half of a double click does nothing", (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  let presses = 0;
  const stop = steadyButton("Stop", () => presses++);
  for (const wait_ms of [400, 400, 0]) {
    stop.onclick();
    context.mock.timers.tick(wait_ms);
  }
  assert.equal(presses, 2);
});

test("a take arrives whole, whichever requests, answers and messages are lost", async (context) => {
  const bytes = Uint8Array.from({ length: 95 }, (_, at) => at);
  for (let seed = 1; seed <= 40; seed++) {
    let [state, held, confirmed] = [seed, [], null];
    const unlucky = (chance) => {
      state = (state * 48271) % 2147483647;
      return (state % 1000) / 1000 < chance;
    };
    context.mock.method(globalThis, "fetch", async (url, { body }) => {
      if (unlucky(0.2)) throw new TypeError("dropped");
      if (unlucky(0.03)) held = []; // the server restarted
      assert.ok(body.size <= 10);
      if (Number(url.split("/").at(-1)) === held.length) held.push(...new Uint8Array(await body.arrayBuffer()));
      return { ok: !unlucky(0.2), json: async () => ({ held_bytes: held.length, confirmed: !!confirmed }) };
    });
    const line = {
      address: () => ({ url: "", piece_bytes: 10 }), wanted: () => true, wait: async () => {}, progress() {},
      announce() { if (!unlucky(0.5)) confirmed = [...held]; },
    };
    assert.equal(await sendTake("id", () => new Blob([bytes]), line), true);
    assert.deepEqual(confirmed, [...bytes]);
  }
});
