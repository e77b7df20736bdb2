import assert from "node:assert/strict";
import test from "node:test";
import "./browser.mjs";
import { Microphone } from "../../app/widgets/web/microphone.js";
const settled = () => new Promise(setImmediate);

function phone(allowed = true) {
  const seen = { locks: 0, lost: [], track: { getSettings: () => ({}), stop() {} } };
  Object.assign(navigator, {
    wakeLock: { async request() { seen.locks++; return { release: () => seen.locks-- }; } },
    mediaDevices: { getUserMedia: async () => (allowed ? { getAudioTracks: () => [seen.track] } : Promise.reject(new Error("no"))) },
  });
  document.querySelectorAll = () => [];
  Object.assign(globalThis, {
    AudioWorkletNode: class { port = {}; },
    AudioContext: class {
      audioWorklet = { async addModule() {} };
      createMediaStreamSource = () => ({ connect() {} });
      async resume() { this.become("running"); }
      close() { this.become("closed"); }
      become(state) {
        this.state = state;
        this.onstatechange?.();
      }
    },
  });
  return Object.assign(seen, { open: () => Microphone.open((interrupted) => seen.lost.push(interrupted)) });
}

test("the screen is kept awake from within the tap, and until the microphone closes", async () => {
  const seen = phone();
  const opening = seen.open();
  assert.equal(seen.locks, 1);
  (await opening).close();
  await settled();
  assert.deepEqual([seen.locks, seen.lost], [0, []]);
});

test("a refused microphone lets the screen sleep", async () => {
  const seen = phone(false);
  await assert.rejects(seen.open());
  await settled();
  assert.equal(seen.locks, 0);
});

test("a halted context and a muted or ended track are interruptions, and another listener is not", async () => {
  for (const [happen, lost] of [
    [({ context }) => context.become("interrupted"), [true]],
    [({ context }) => context.become("suspended"), [true]],
    [({ context }) => context.become("running"), []],
    [({ track }) => track.onmute(), [true]],
    [({ track }) => track.onended(), [true]],
    [() => window.dispatchEvent(new CustomEvent("vocal-coach-microphone")), [false]],
  ]) {
    const seen = phone();
    const microphone = await seen.open();
    happen(microphone);
    assert.deepEqual(seen.lost, lost);
    microphone.close();
  }
});
