import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import "./browser.mjs";
import { NoteKeeper } from "../../app/widgets/web/class_drafts.js";
const stored = new Map();
Object.defineProperty(globalThis, "localStorage", {
  value: { getItem: (key) => stored.get(key) ?? null, setItem: (key, text) => stored.set(key, text), removeItem: (key) => stored.delete(key) },
});
let asked;
let shown;
const open = (saved) => new NoteKeeper("take", saved, { url: () => "", show: (text) => shown.push(text), tell() {} });
const settled = () => new Promise(setImmediate);

beforeEach(() => {
  stored.clear();
  [asked, shown] = [[], []];
  globalThis.fetch = (_, { body }) => new Promise((resolve, drop) => {
    asked.push({ ...JSON.parse(body), drop, answer: (note) => resolve(Response.json({ note })) });
  });
});

test("a download waits for what was typed while an earlier keystroke was on its way", async () => {
  const keeper = open("");
  keeper.type("a");
  keeper.type("ab ");
  let isSaved = false;
  const saving = keeper.save().then((done) => { isSaved = done; });
  asked[0].answer("a");
  while (asked.length < 2) await settled();
  assert.deepEqual([asked[1].text, asked[1].seen, isSaved], ["ab ", ["a"], false]);
  asked[1].answer("ab");
  await saving;
  assert.deepEqual([isSaved, stored.size, shown], [true, 0, []]);
});

test("after a lost answer and a reload, her own text does not pass for another window's", async () => {
  const keeper = open("old");
  keeper.type("first");
  keeper.type("second");
  asked[0].drop(new TypeError());
  assert.equal(await keeper.save(), false);
  open("first").save();
  assert.deepEqual([asked[1].text, asked[1].seen], ["second", ["old", "first"]]);
});

test("a note from another window comes into the box, above what she goes on typing", async () => {
  const keeper = open("");
  keeper.type("B");
  keeper.type("Br");
  asked[0].answer("Theirs\n\nB");
  while (asked.length < 2) await settled();
  assert.deepEqual([shown, asked[1].text], [["Theirs\n\nBr"], "Theirs\n\nBr"]);
});
