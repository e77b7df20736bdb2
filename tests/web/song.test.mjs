import assert from "node:assert/strict";
import test from "node:test";
import "./browser.mjs";
import { Along } from "../../app/widgets/web/along.js";
import { Asking } from "../../app/widgets/web/asking.js";

test("quick edits reach the server one at a time, and one that is lost is sent again", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const [asking, sent] = [new Asking(), []];
  const send = (event) => sent.push(event);
  assert.ok(asking.answered("", send));
  for (const step of [1, 2]) asking.ask({ step });
  assert.ok(!asking.answered("an earlier one", send));
  t.mock.timers.tick(4000);
  assert.ok(!asking.answered(sent[0].id, send));
  assert.ok(asking.answered(sent[2].id, send));
  t.mock.timers.tick(9000);
  assert.deepEqual(sent.map((event) => event.step), [1, 1, 2]);
});

test("a song's words come by the line, again on each round of a loop", () => {
  const lines = [{ start_s: 2, end_s: 4, words: "a b" }, { start_s: 6, end_s: 7, words: "c" }];
  const along = new Along({ notes: [{ start_s: 2, end_s: 3, midi: 60, word: "a" }], lines, loop_s: [0, 8], end_s: 8 });
  assert.equal(along.notes[0].word, "");
  assert.deepEqual(along.linesFrom(5), [{ words: "c", wait_s: 1 }]);
  assert.deepEqual(along.linesFrom(11).map((line) => line.wait_s), [-1, 3]);
});
