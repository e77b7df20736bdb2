// Helpers shared by the other scripts. Text only ever enters the page as text nodes.
/** @import { Span } from "./data.js" */
/** @import { Attributes, Child } from "./types.js" */

// Whoever starts a sound, or a recording, sends this on `window`; everyone else stops.
export const SOUND_EVENT = "vocal-coach-sound";
export const NOTE_NAMES = ["C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"];

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes?: Attributes, ...children: Child[]) => HTMLElementTagNameMap[Tag]} */
export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(node, { [name]: value });
    else if (value !== false && value != null) node.setAttribute(name, String(value));
  }
  node.append(.../** @type {Node[]} */ (children.flat(3).filter(Boolean)));
  return node;
}

/** @param {Child} label @param {(event: MouseEvent) => void} onclick @param {Attributes} attributes */
export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, label);
}

/** @param {number} time_s */
export function clock(time_s, decimals = 0) {
  const scale = 10 ** decimals;
  const shown_s = Math.floor(time_s * scale + 1e-6) / scale;
  const seconds = (shown_s % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(shown_s / 60)}:${seconds}`;
}

/** @param {number} midi */
export function noteName(midi) {
  const nearest = Math.round(midi);
  return `${NOTE_NAMES[nearest % 12]}${Math.floor(nearest / 12) - 1}`;
}

/** @param {Span} span */
export function spanLabel(span) {
  return `${clock(span.start_s, 1)}–${clock(span.end_s, 1)}`;
}

/** @param {string | null} word */
export function titled(word) {
  return word ? word[0] + word.slice(1).toLowerCase() : "Other";
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {string} base64 */
export function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
