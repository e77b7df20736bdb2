import assert from "node:assert/strict";
import test from "node:test";
import "./browser.mjs";
import { Along, musicLevel } from "../../app/widgets/web/along.js";
import { chirp, CHIRP_GAP_S, CHIRPS_HZ, chooseDelay, findDelay } from "../../app/widgets/web/delay.js";
import { FindMyRange, MatchANote } from "../../app/widgets/web/game_rules.js";
import { fitRows } from "../../app/widgets/web/pitch_view.js";
import { PitchTracker } from "../../app/widgets/web/tracker.js";
const HOP_S = 0.016;

function noise(count, level, seed = 1) {
  let state = seed;
  return Float32Array.from({ length: count }, () => {
    state = (state * 48271) % 2147483647;
    return level * (state / 2 ** 30 - 1);
  });
}

function tracked(sound, rate_hz) {
  const tracker = new PitchTracker(rate_hz);
  for (let at = 0; at < sound.length; at += 128) tracker.add(sound.subarray(at, at + 128));
  return tracker.pitch();
}

test("the tracker finds a bass's and a soprano's notes at any rate, even with a weak fundamental", () => {
  for (const rate_hz of [16000, 44100, 48000, 96000]) {
    for (let midi = 36.3; midi < 85; midi += 3.7) {
      const turn = (2 * Math.PI * 440 * 2 ** ((midi - 69) / 12)) / rate_hz;
      const sound = noise(rate_hz / 10, 0.01).map((hiss, at) => [0.05, 0.1, 0.07].reduce((sum, level, n) => sum + level * Math.sin((n + 1) * turn * at), hiss));
      assert.ok(Math.abs(tracked(sound, rate_hz) - midi) < 0.15, `${midi} at ${rate_hz}`);
    }
  }
});

test("silence, hiss and a steady offset have no pitch", () => {
  for (const sound of [noise(9600, 0), noise(9600, 0.3), noise(9600, 0).fill(0.2)]) assert.equal(tracked(sound, 48000), null);
});

test("the delay is found through noise and an echo, and never in noise or singing alone", () => {
  for (const [seed, rate_hz] of [[1, 44100], [2, 48000], [3, 16000]]) {
    const room = () => noise(rate_hz, 0.02, seed).map((hiss, at) => hiss + 0.05 * Math.sin((2 * Math.PI * 900 * at) / rate_hz));
    assert.equal(findDelay(room(), rate_hz), null);
    assert.equal(findDelay(noise(rate_hz, 0.1, seed), rate_hz), null);
    for (const delay_s of [0.012, 0.31, 0.55]) {
      const heard = room();
      for (const [index, sweep] of CHIRPS_HZ.entries()) {
        for (const [later_s, gain] of [[0, 0.2], [0.02, -0.22]]) {
          const first = Math.round((delay_s + later_s + index * CHIRP_GAP_S) * rate_hz);
          for (const [at, sample] of chirp(sweep, rate_hz).entries()) heard[first + at] += gain * sample;
        }
      }
      const found = findDelay(heard, rate_hz);
      assert.ok(Math.abs(found.delay_s - delay_s) < 0.002, `${delay_s} at ${rate_hz}`);
      assert.ok(Math.abs(found.gain - Math.hypot(0.2, 0.22)) < 0.05, `with its echo, not ${found.gain}`);
    }
  }
  assert.equal(findDelay(new Float32Array(48000), 48000), null);
});

test("unheard chirps leave the last measurement, unless the speaker has changed", () => {
  assert.deepEqual(chooseDelay(null, 0.15), { delay_s: 0.15, gain: 0, source: "browser" });
  assert.deepEqual(chooseDelay({ delay_s: 0.28, gain: 1 }, 0.15), { delay_s: 0.28, gain: 1, source: "measured" });
  assert.deepEqual(chooseDelay(null, 0.16), { delay_s: 0.28, gain: 0, source: "earlier" });
  assert.deepEqual(chooseDelay(null, 0.04), { delay_s: 0.04, gain: 0, source: "browser" });
});

test("the music's level covers a note's start and its ring, each time round a loop", () => {
  const music = new Float32Array(3000).fill(0.5, 1500, 2000);
  const heard = [-1, 1.3, 1.49, 2.1, 2.3, 3.7].map((at_s) => musicLevel(music, 1000, [1, 3], at_s) > 0.25);
  assert.deepEqual(heard, [false, false, true, true, false, true]);
});

const NOTES = [60, 62, 64].map((midi, at) => ({ start_s: 1 + at, end_s: 2 + at, midi, word: "la" }));

test("a note lights when it is held, in any octave, and not for a neighbour or a touch", () => {
  const along = new Along({ notes: NOTES, loop_s: null, end_s: 4 });
  for (let at_s = 1; at_s < 3.1; at_s += HOP_S) along.sing(at_s, [48.3, 63, 64][Math.floor(at_s) - 1], HOP_S);
  assert.deepEqual(along.between(0, 9).map((note) => note.hit), [true, false, false]);
  assert.equal(along.sing(1.5, 73, HOP_S), 61);
});

test("a loop's notes come round again, unlit", () => {
  const along = new Along({ notes: NOTES, loop_s: [2, 3.5], end_s: 4 });
  along.sing(2.5, 62, 1);
  assert.deepEqual(along.between(0, 4.9).map(({ start_s, end_s, midi, hit }) => [start_s, end_s, midi, hit]), [
    [1, 2, 60, false], [2, 3, 62, true], [3, 3.5, 64, false], [3.5, 4.5, 62, false], [4.5, 5, 64, false],
  ]);
});

test("the rows stay still while the voice is in view, and follow it out", () => {
  assert.deepEqual(fitRows([50, 65], [60]), [50, 65]);
  assert.deepEqual(fitRows([50, 65], [64]), [51, 66]);
  assert.deepEqual(fitRows([50, 65], [40]), [32.5, 47.5]);
  assert.deepEqual(fitRows([50, 65], [48, 70]), [46, 72]);
});

function player(game) {
  let now_s = 0;
  return (duration_s, from, to = from) => {
    for (let at_s = 0; at_s < duration_s; at_s += HOP_S) {
      now_s += HOP_S;
      game.hear(now_s, from && from + ((to - from) * at_s) / duration_s + 0.4 * Math.sin(35 * now_s));
    }
    return game.cue;
  };
}

test("Match a note starts from the singer's own, says which way, and does not hear its own tone", () => {
  const played = [];
  const game = new MatchANote((midi) => played.push(midi), { low_midi: 40, high_midi: 47 });
  const sing = player(game);
  sing(0.7, 45.2);
  assert.equal(sing(1.5, 45), "Listen");
  assert.equal(sing(1, null), "Your turn");
  assert.equal(sing(1, 42), "↑ Higher");
  assert.equal(sing(1, 53), "↓ Lower");
  assert.equal(game.matched, 0);
  for (let tries = 0; tries < 200 && !game.done; tries++) sing(0.1, game.target.midi + 12);
  assert.deepEqual([game.cue, played], ["Well done", [45, 47, 45, 43, 47]]);
});

test("Find my range takes the notes that were held last, not a slide's furthest", () => {
  let found;
  const game = new FindMyRange((range) => { found = range; });
  const sing = player(game);
  sing(2, 55, 38);
  assert.equal(game.action, "");
  for (const midi of [40, 43, null]) sing(1, midi);
  assert.equal(game.action, "G2 is my lowest");
  game.act();
  sing(1, 44);
  assert.equal(game.action, "");
  sing(1, 62);
  sing(0.2, 74);
  game.act();
  assert.deepEqual(found, { low_midi: 43, high_midi: 62 });
});
