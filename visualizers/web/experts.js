// A recording on one screen: a row for the trainers, and one for each model. A row opens into its claims.
import { rawReplies } from "./cards.js";
import { button, el, spanLabel } from "./dom.js";
import { areaName } from "./profile.js";
import { mountStill, Stage } from "./stage.js";
import { prescribed } from "./trust.js";
/** @import { BoardClaim, BoardRow, ExpertsView, Trainer, Verdict } from "./data.js" */
/** @import { Child, Source } from "./types.js" */

/** @type {Record<string, string>} */
const VERDICTS = {
  STRICT_HIT: "● Same problem", COARSE_HIT: "◐ Right area", MISS: "○ Missed", CONTRADICT: "✕ Says the opposite",
  VALID: "● Sound advice", WEAK: "◐ Vague advice", INVALID: "○ No help", VOCALLY_INAPPROPRIATE: "✕ Unsafe advice",
};
/** @type {Record<string, string>} */
const FOUND = { STRICT_HIT: "Yes", COARSE_HIT: "Area only", MISS: "No" };
/** @type {Record<string, string>} */
const KINDS = { issue: "Problem", strength: "Strength", correction: "Advice" };

/** Filled where it is among `named`. @param {string[]} areas @param {string[]} named */
function areaTags(areas, named = areas) {
  return areas.map((area) => el("span", { class: `area ${area} ${named.includes(area) ? "named-too" : ""}` }, areaName(area)));
}

/** @param {Trainer} trainer */
function trainerColumn(trainer) {
  return el("section", { class: "column" },
    el("h3", {}, trainer.name),
    trainer.claims.map((claim) => el("article", { class: `said ${claim.kind === "strength" ? "strength" : claim.categories[0]}` },
      el("p", {}, el("b", {}, `${KINDS[claim.kind]}. `), claim.text),
      prescribed(claim))));
}

/** Their top three, and a point of theirs on each. @param {Trainer} trainer */
function trainerInBrief(trainer) {
  return el("section", { class: "brief" },
    el("h3", {}, `${trainer.name}: `, areaTags(trainer.top3)),
    trainer.quotes.map((text) => el("p", {}, `“${text}”`)));
}

/** @param {string} name @param {string} label For a screen too narrow for the headings. @param {...Child} content */
function boardCell(name, label, ...content) {
  return el("div", { class: name, "data-label": label }, ...content);
}

/** @param {ExpertsView} view */
function trainersRow(view) {
  const count = view.issues.length;
  return el("details", { class: "row trainers", name: "row" },
    el("summary", {},
      el("div", { class: "who" }, el("b", {}, view.planted ? "Planted fault" : "Trainers"), el("small", {}, view.planted ? "put there on purpose" : "professionals, who listened")),
      el("div", { class: "areas" }, view.trainers.map((trainer) => el("p", { title: trainer.name }, areaTags(trainer.top3)))),
      el("div", { class: "total" }, view.planted ? view.issues[0].text : `They made ${count} point${count === 1 ? "" : "s"} about what to fix.`)),
    el("div", { class: "opened" }, el("p", {}, view.agreement), !view.planted && el("div", { class: "columns" }, view.trainers.map(trainerColumn)),
      !view.planted && el("p", { class: "hint" }, `In the benchmark this recording is ${view.audio_id}.`)));
}

/** @param {Verdict | null} cell */
function verdictCell(cell) {
  if (!cell) return el("td", {}, "No verdict");
  return el("td", { class: cell.label },
    el("b", {}, VERDICTS[cell.label]),
    cell.matched.map((text) => el("p", {}, `“${text}”`)),
    cell.label !== "MISS" && el("p", { class: "hint" }, cell.reason));
}

/** @param {BoardClaim} claim @param {Stage | null} stage */
function modelClaim(claim, stage) {
  return el("article", { class: `said ${claim.category}` },
    el("p", {}, claim.category && areaTags([claim.category]), claim.text),
    stage && claim.regions.length > 0 && el("div", { class: "times" }, claim.regions.map((span) =>
      button(spanLabel(span), () => stage.press(span, null), { class: "time", "aria-label": `Play ${spanLabel(span)}` }))),
    claim.advice.map((each) => el("p", { class: "exercise" }, each.text,
      each.label && [" ", el("b", { class: each.label }, VERDICTS[each.label]), " ", el("span", { class: "hint" }, each.reason)])));
}

/** @param {BoardRow} row @param {ExpertsView} view @param {Stage | null} stage */
function openedRow(row, view, stage) {
  const judges = row.second ? [row.ours, row.second] : [row.ours];
  return el("div", { class: "opened" },
    el("p", {}, row.about, " ", row.control?.sentence),
    row.claims.length ? el("div", { class: "grid" }, el("table", {},
      el("thead", {}, el("tr", {},
        el("th", { scope: "col" }, view.planted ? "What was planted" : "What a trainer said"),
        judges.map(({ by }) => el("th", { scope: "col" }, `What ${row.name} said${view.planted ? "" : `, by ${by === "our" ? "area only" : `the ${by} judge`}`}`)))),
      el("tbody", {}, view.issues.map((issue, index) => el("tr", {},
        el("th", { scope: "row" }, issue.text, !view.planted && el("p", { class: "hint" }, issue.by)),
        judges.map((judged) => verdictCell(judged.cells[index])))))))
      : el("p", {}, el("b", {}, "It named no fault, so it misses every point.")),
    row.claims.length > 0 && el("h3", {}, "All that it said"),
    row.claims.map((claim) => modelClaim(claim, stage)),
    rawReplies(row),
    !view.planted && el("p", { class: "hint" }, view.caveat));
}

/** @param {BoardRow} row @param {ExpertsView} view @param {string[]} heads @param {Stage | null} stage */
function modelRow(row, view, heads, stage) {
  const outOf = (/** @type {number} */ hits) => [el("b", {}, String(hits)), ` of ${view.issues.length}`];
  const none = (/** @type {string} */ text) => el("small", {}, text);
  return el("details", { class: "row", name: "row" },
    el("summary", {},
      el("div", { class: "who" }, el("b", {}, row.name), el("small", {}, row.kind)),
      el("div", { class: "areas" }, row.top3.length ? areaTags(row.top3, view.trainers.flatMap((each) => each.top3)) : none("named no problem")),
      boardCell("found", heads[0], view.planted ? el("b", {}, FOUND[row.ours.cells[0]?.label ?? "MISS"]) : outOf(row.ours.hits)),
      boardCell("control", heads[1], row.control ? outOf(row.control.hits) : none("not known")),
      boardCell("second", heads[2], row.second && outOf(row.second.hits)),
      boardCell("scored", heads[3], row.leaderboard ? el("b", {}, row.leaderboard) : none("not scored"))),
    openedRow(row, view, stage));
}

/** @param {ExpertsView} view @param {Stage | null} stage */
function board(view, stage) {
  const seconds = new Set(view.rows.flatMap((row) => row.second?.by ?? []));
  const heads = [
    view.planted ? ["Found it?", "the fault itself"] : ["Points matched", "by area alone"],
    ["Wrong singer", "would still match"],
    ["Points matched", seconds.size === 1 && seconds.has("official") ? "says official judge" : "says a model judge"],
    ["Leaderboard", "for the top three"],
  ];
  const labels = heads.map(([title, note]) => `${title} (${note})`);
  return el("section", { class: `board ${seconds.size ? "" : "one-judge"} ${view.planted ? "planted" : ""}` },
    el("header", {},
      el("div", {}, el("small", {}, "Press a row for its words")),
      el("div", {}, "Top three problems", el("small", {}, `filled if ${view.planted ? "it was planted" : "in a trainer's top three"}`)),
      ["found", "control", "second", "scored"].map((name, index) => el("div", { class: name }, heads[index][0], el("small", {}, heads[index][1])))),
    trainersRow(view),
    view.rows.map((row) => modelRow(row, view, labels, stage)),
    el("p", { class: "legend" }, view.planted
      ? "The no-audio baseline never hears the sound. It names the same three areas for everyone, so it is sometimes right by luck."
      : "“Wrong singer” hands in a review of somebody else. If that matches as many points, the count is no sign of listening."));
}

/** @param {ParentNode} parent @param {ExpertsView} view @param {Source} source */
export function mountExperts(parent, view, source) {
  const lanes = view.part === "take" ? [] : view.lanes;
  const stage = view.tracks && new Stage({ tracks: view.tracks }, lanes, [], source, null);
  const content = el("div", { class: `public story ${view.part === "take" ? "" : "compact"}` },
    el("div", { class: "on-top" }, el("h2", {}, view.title), stage?.timeline.root),
    view.part === "trainers" && [el("div", { class: "briefs" }, view.trainers.map(trainerInBrief)), el("p", { class: "agreement" }, view.agreement)],
    view.part === "models" && board(view, stage),
    el("footer", {}, el("p", {}, view.credit)));
  return stage ? stage.mount(parent, content) : mountStill(parent, content);
}
