import assert from "node:assert/strict";
import { test } from "node:test";
import { textOf } from "./browser.mjs";
import { mounting } from "../../app/widgets/web/mounting.js";
import { whatChanged } from "../../visualizers/web/changes.js";

test("a component is built anew only for a new id, and is told the data before", () => {
  const log = [];
  const call = mounting((_, data, __, before) => {
    log.push(`build ${data.id} after ${before?.id}`);
    return { update: (next) => log.push(`update ${next.n}`), destroy: () => log.push(`destroy ${data.id}`) };
  }, (data) => data.id);
  const parentElement = {};
  const [leave] = [{ id: "a", n: 1 }, { id: "a", n: 2 }, { id: "b", n: 3 }].map((data) => call({ data, parentElement }));
  leave();
  assert.deepEqual(log, ["build a after undefined", "update 1", "update 2", "destroy a", "build b after a", "update 3", "destroy b"]);
});

test("a second review says what changed, though its waveform was drawn from the kept FLAC", () => {
  const first = { tracks: { waveform: "AAEC" }, model: "acoustic", preferences: "", melody: null, on_purpose: [], cards: [] };
  const second = { ...first, tracks: { waveform: "AAED" }, melody: { title: "Grace" }, cards: [{ severity: "minor", heading: "Wrong notes" }] };
  assert.equal(textOf(whatChanged(first, second, () => {})), "Reviewed again (melody: Grace). Newly named: wrong notes.");
});
