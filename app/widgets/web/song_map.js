// A song's lines as tiles to press, and a line's notes as a small picture.
import { button, el } from "../../../visualizers/web/dom.js";
/** @import { Cue, MapLine } from "./data.js" */

const MIN_ROWS = 6;
const SIGNS = /** @type {Record<string, string>} */ ({ new: "○", shaky: "◐", secure: "●", unjudged: "–" });

/** A wrong note has a cross, so that colour is not the only sign.
 * @param {Cue[]} notes @param {(boolean | null)[]} rights */
export function notePicture(notes, rights = []) {
  const pitches = notes.map((note) => note.midi);
  const [low, high] = [Math.min(...pitches), Math.max(...pitches)];
  const [rows, from_s] = [Math.max(high - low, MIN_ROWS), notes[0]?.start_s];
  const share = (/** @type {number} */ length_s) => `${(100 * length_s) / ((notes.at(-1)?.end_s ?? 0) - from_s)}%`;
  const judged = rights.filter((each) => each !== null);
  const about = judged.length ? { role: "img", "aria-label": `${judged.filter(Boolean).length} of ${judged.length} notes right` } : {};
  return el("span", { class: "notes", ...about }, notes.map((note, index) => el("i", {
    class: rights[index] ? "right" : rights[index] === false && "wrong",
    style: `left:${share(note.start_s - from_s)};width:${share(note.end_s - note.start_s)};top:${50 - (100 * (note.midi - (low + high) / 2)) / rows}%`,
  })));
}

/** @param {MapLine[]} lines @param {(line: number) => void} onPress */
export function mapTiles(lines, onPress) {
  return lines.map(({ name, words, state, remark, notes }, index) => button(
    [el("span", { class: "state" }, el("b", {}, name), el("span", {}, `${SIGNS[state]} ${remark}`)), notePicture(notes), el("span", { class: "lyric" }, words)],
    () => onPress(index),
    { class: `tile ${state}`, disabled: notes.length < 2 },
  ));
}
