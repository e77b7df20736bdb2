// Several models on one timeline: a lane and a column for each, and a grid of where they agree.
import { cautions, notes, rawReplies, strengthCard } from "./cards.js";
import { button, el } from "./dom.js";
import { areaName } from "./profile.js";
import { slots, takeHeading } from "./review.js";
import { Stage } from "./stage.js";
import { scorecard } from "./trust.js";
/** @import { Column, ComparisonView } from "./data.js" */
/** @import { Send, Source } from "./types.js" */

const CATEGORIES = ["PITCH", "RHYTHM", "DICTION", "BREATH", "PHONATION", "TECHNIQUE", "EXPRESSION"];

/** @param {Column[]} columns */
export function agreementGrid(columns) {
  const answered = columns.filter((column) => column.cards.length);
  const rows = CATEGORIES.map((category) => {
    const found = columns.map((column) => column.cards.filter((card) => card.category === category));
    const count = found.filter((cards) => cards.some((card) => card.severity !== "polish")).length;
    const cells = found.map((cards, index) => el("td", {}, columns[index].cards.length
      ? cards.map((card) => el("span", { class: `tag ${card.severity}` }, `${card.number}. ${card.heading}`))
      : "–"));
    return el("tr", { class: `${category} ${count > 1 ? "agreed" : ""}` },
      el("th", { scope: "row" }, areaName(category)), cells, el("td", {}, count ? `${count} of ${answered.length}` : ""));
  });
  const heads = ["Area", ...columns.map((column) => column.name), "Find a fault"];
  return el("div", { class: "grid" }, el("table", {},
    el("caption", {}, "Where they agree"),
    el("thead", {}, el("tr", {}, heads.map((head) => el("th", { scope: "col" }, head)))),
    el("tbody", {}, rows)));
}

/** @param {ComparisonView} view @param {Column} column @param {Stage} stage @param {() => void} onPick */
function modelColumn(view, column, stage, onPick) {
  const body = column.cards.length ? [
    view.blind ? button(`${column.name} is the most useful`, onPick, { class: "pick" }) : facts(column),
    notes(column),
    slots(view, column, stage, false, null),
    column.strengths?.map((strength) => stage.lit(strength, strengthCard(strength, stage.press))),
  ] : [el("p", { class: column.error ? "failure" : "waiting", role: "status" }, column.error ?? `${column.stage}…`)];
  return el("section", { class: "column" },
    el("h3", {}, column.name, column.picked && el("span", { class: "severity" }, "★ Your pick")),
    ...body, scorecard(column.scorecard, false), rawReplies(column));
}

/** @param {Column} column */
function facts(column) {
  const score = column.score == null ? "No score" : `Its score ${column.score.toFixed(1)} / 5`;
  return el("p", { class: "hint" }, [score, column.spent].filter(Boolean).join(" · "));
}

/** @param {ParentNode} parent @param {ComparisonView} view @param {Source} source @param {Send} send */
export function mountComparison(parent, view, source, send) {
  const lanes = view.columns.map((column) => ({ label: column.name, cards: column.cards, heard: column.heard }));
  const stage = new Stage(view, lanes, [], source, view.saved_on ? null : (span) => send({ span }));
  const caveat = view.columns.find((column) => column.caveat)?.caveat;
  return stage.mount(parent,
    takeHeading(view.take, view.saved_on && el("span", { class: "severity saved" }, `Saved on ${view.saved_on}: not a live run`)),
    view.blind && el("p", { class: "warning" }, "Blind comparison. Read and listen, then pick the most useful review to see the names."),
    stage.timeline.root,
    agreementGrid(view.columns),
    el("div", { class: "columns" }, view.columns.map((column, pick) => modelColumn(view, column, stage, () => send({ pick })))),
    cautions({ ...view, caveat }));
}
