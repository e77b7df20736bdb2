// Reasons to trust or doubt a review: the model's scorecard, and trainers' words on the same fault.
import { clamp, el, titled } from "./dom.js";
/** @import { Card, Claim, Line, Review } from "./data.js" */

/** @param {Line} line */
function scoreLine(line) {
  const marks = Object.entries(line.baselines);
  const percent = (/** @type {number} */ share) => `${(100 * share).toFixed(1)}%`;
  return el("div", { class: "line" },
    el("p", {}, el("b", {}, line.title), el("span", {}, el("b", {}, line.shown), " · ", line.beside)),
    line.value != null && el("div", { class: "bar", "aria-hidden": "true" },
      el("div", { style: `width: ${percent(clamp(line.value, 0, 1))}` }),
      marks.map(([, level]) => el("i", { style: `left: ${percent(level)}` }))),
    el("p", { class: "hint" }, line.meaning, marks.map(([name, level]) => el("b", {}, ` ${titled(name.toUpperCase())}: ${percent(level)}.`))));
}

/** @param {Review["scorecard"]} sections @param {boolean} open */
export function scorecard(sections, open) {
  if (!sections) return null;
  return el("details", { class: "scorecard", open: open && "" },
    el("summary", {}, "How far to trust this coach"),
    sections.map((section) => el("section", {},
      el("h4", {}, section.title),
      el("div", { class: "lines" }, section.lines.map(scoreLine)),
      section.notes.map((note) => el("p", { class: "hint" }, note)))));
}

/** @param {Claim} claim */
export function prescribed(claim) {
  return claim.prescribed.map((text) => el("p", { class: "exercise" }, el("b", {}, "Prescribed. "), text));
}

/** @param {Card} card */
export function similarClaims(card) {
  if (!card.similar) return null;
  return el("details", { class: "more similar" },
    el("summary", {}, "What trainers told other singers"),
    el("p", { class: "hint" }, card.similar.length ? "About other recordings, not yours: no trainer heard this take." : "No trainer's claim is close to this."),
    card.similar.map((claim) => el("blockquote", {},
      el("p", {}, `“${claim.text}”`), prescribed(claim), el("p", { class: "hint" }, `${claim.by}, on “${claim.about}”`))));
}
