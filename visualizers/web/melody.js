// A take against its melody and lyrics: the list of notes that were off, and the lane of words.
import { button, clock, el } from "./dom.js";
import { prose } from "./prose.js";
import { reveal } from "./reveal.js";
/** @import { ReviewView, Target, Word } from "./data.js" */
/** @import { Timeline } from "./timeline.js" */
/** @import { Press } from "./types.js" */

/** @type {Record<string, string>} */
export const NOTE_COLOURS = { in_tune: "#16a34a", wrong: "#e5484d", missed: "#e5484d", extra: "#8a8f9c" };
export const OFF_COLOUR = "#f0a800";
const MAX_LISTED_NOTES = 60;

/** @param {Target} note @param {Press} press */
function noteRow(note, press) {
  const span = { start_s: Math.max(note.start_s - 0.2, 0), end_s: note.end_s + 0.2 };
  const style = `border-color: ${NOTE_COLOURS[note.status] ?? OFF_COLOUR}`;
  return el("p", {}, button(clock(note.start_s), () => press(span, null), { class: "time", style }), " ", prose(note.label));
}

/** The first of them, and the rest on request. @param {Target[]} notes @param {Press} press */
function noteList(notes, press) {
  const rest = notes.slice(MAX_LISTED_NOTES);
  const more = button(`Show the other ${rest.length}`, () => {
    const rows = rest.map((note) => noteRow(note, press));
    more.replaceWith(...rows);
    rows[0].querySelector("button")?.focus({ preventScroll: true });
    reveal(rows[0], "center");
  });
  return el("div", { class: "times" }, notes.slice(0, MAX_LISTED_NOTES).map((note) => noteRow(note, press)), rest.length > 0 && more);
}

/** @param {ReviewView["melody"]} melody @param {Press} press */
export function noteByNote(melody, press) {
  if (!melody) return null;
  const off = melody.notes.filter((note) => note.faults.length);
  const legend = [[NOTE_COLOURS.in_tune, "in tune"], [OFF_COLOUR, "low, high, early, late or short"],
    [NOTE_COLOURS.wrong, "wrong, or missed (hollow)"], [NOTE_COLOURS.extra, "extra"]];
  return el("section", { class: "notes" },
    el("p", { class: "hint" }, el("b", {}, "The bars on the chart are the melody: "),
      legend.map(([colour, text]) => el("span", {}, el("i", { style: `background: ${colour}` }), text))),
    off.length > 0 && el("details", {}, el("summary", {}, `Note by note: ${off.length} to look at`), noteList(off, press)));
}

// Words take turns on three rows, which gives each the room of three.
/** @param {Word[] | undefined} words @param {Timeline} timeline */
export function wordLane(words, timeline) {
  if (!words?.length) return null;
  const rows = [0, 1, 2].map((row) => words.filter((_, index) => index % 3 === row));
  return el("div", { class: "words", "aria-label": "Lyrics" }, rows.map((row) => el("div", { class: "lane" }, row.map((word, index) => {
    const text = el("span", { class: word.heard ? null : "lost", title: word.heard ? word.text : `${word.text}: not recognised` }, word.text);
    return timeline.place(el("div", {}, text), { start_s: word.start_s, end_s: row[index + 1]?.start_s ?? timeline.whole.end_s });
  }))));
}
