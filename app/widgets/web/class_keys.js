// The keys that take a teacher through her class.
import { el } from "../../../visualizers/web/dom.js";

/** @type {Record<string, string>} */
const ACTIONS = { l: "listen", w: "write", f: "finish", n: "next", p: "previous", u: "put back", o: "reopen" };
const LEGEND = [["L", "listen"], ["W", "write"], ["1–9", "reject a card"], ["U", "put it back"], ["F", "finish"], ["N", "next"], ["P", "previous"], ["O", "reopen"]];

/** What a key asks for, or "". In a box the keys are its own, but for Ctrl+Enter in the note.
 * @param {KeyboardEvent} event @param {EventTarget} note */
export function keyAction(event, note) {
  const [target] = /** @type {HTMLElement[]} */ (event.composedPath());
  const isHeld = event.ctrlKey || event.metaKey;
  if (event.repeat || event.altKey || event.isComposing) return "";
  if (target === note) return event.key === "Enter" && isHeld ? "finish" : event.key === "Escape" ? "leave" : "";
  if (isHeld || /^(INPUT|TEXTAREA|SELECT)$/.test(target.tagName) || document.querySelector("[data-testid=stPopoverBody]")) return "";
  return /^[1-9]$/.test(event.key) ? event.key : (ACTIONS[event.key.toLowerCase()] ?? "");
}

export function keyLegend() {
  return el("p", { class: "keys" }, LEGEND.map(([key, does]) => el("span", {}, el("kbd", {}, key), ` ${does}`)), el("span", {}, "In the note, ", el("kbd", {}, "Ctrl+Enter"), " finishes and ", el("kbd", {}, "Esc"), " leaves"));
}

/** The review is another component's, in a shadow root of its own. */
export function playTake() {
  for (const host of document.querySelectorAll(".st-key-review *")) /** @type {HTMLElement | null | undefined} */ (host.shadowRoot?.querySelector("button.play"))?.click();
}
