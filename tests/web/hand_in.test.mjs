import assert from "node:assert/strict";
import { test } from "node:test";
import "./browser.mjs";
import { keyAction } from "../../app/widgets/web/class_keys.js";
import { Line, Refusal } from "../../app/widgets/web/hand_in_line.js";

const TAKE = { id: "k", name: "take.wav", file: new Blob(["abcdefgh"]), music: "" };
const send = (progress = () => {}) => new Line("secret").send(TAKE, 3, progress, async () => {});

test("a take goes on from where the server is, whatever is lost on the way", async () => {
  let held = "";
  const faults = ["", "", "lost answer", "proxy", "portal", "restart"];
  globalThis.fetch = async (url, { body }) => {
    const fault = faults.shift();
    if (fault === "proxy") return new Response("<h1>Bad gateway</h1>", { status: 502 });
    if (fault === "portal") return new Response("<h1>Sign in to the Wi-Fi</h1>");
    if (fault === "restart") held = held.slice(0, 2);
    if (url.includes(`at=${held.length}&`)) held += new TextDecoder().decode(body);
    if (fault === "lost answer") throw new TypeError("Failed to fetch");
    return Response.json({ held_bytes: held.length, is_handed_in: held.length === 8 });
  };
  const shares = [];
  await send((share) => shares.push(share));
  assert.equal(held, "abcdefgh");
  assert.deepEqual(shares, [0, 3 / 8, null, null, null, 2 / 8, 5 / 8]);
});

test("a refusal ends the sending, in the server's words", async () => {
  globalThis.fetch = async () => new Response("It is closed.", { status: 409 });
  await assert.rejects(send(), (error) => error instanceof Refusal && error.message === "It is closed.");
});

test("the teacher's keys leave typing and the browser's shortcuts alone", () => {
  const [note, field, page] = ["TEXTAREA", "INPUT", "BODY"].map((tagName) => ({ tagName }));
  document.querySelector = () => null;
  const press = (target, key, more = {}) => keyAction({ key, composedPath: () => [target], ...more }, note);
  assert.deepEqual([press(page, "F"), press(page, "2"), press(note, "Enter", { ctrlKey: true })], ["finish", "2", "finish"]);
  assert.deepEqual([press(note, "f"), press(field, "f"), press(page, "f", { ctrlKey: true }), press(page, "f", { repeat: true })], ["", "", "", ""]);
});
