import assert from "node:assert/strict";
import { test } from "node:test";
import "./browser.mjs";
import { cueAt, isOver } from "../../app/widgets/web/turn.js";

const TURN = { notes: [{ start_s: 6, end_s: 10 }], count_s: 4.5, music: { end_s: 10 } };

test("a turn says when to listen, and when to sing", () => {
  assert.deepEqual([1, 5, 5.8].map((at_s) => cueAt(TURN, at_s)), ["Listen", "Ready…", "Sing"]);
  assert.equal(cueAt({ ...TURN, count_s: 0.4 }, 0.2), "Ready…");
});

test("a turn waits for a slower singer, but not for one who never stops", () => {
  assert.equal(isOver(TURN, 9, 7), false);
  assert.equal(isOver(TURN, 10.3, -Infinity), true);
  assert.equal(isOver(TURN, 11, 10.9), false);
  assert.equal(isOver(TURN, 13, 13), true);
});
