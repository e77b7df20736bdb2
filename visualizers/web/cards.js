// The words of the review: five cards, the strength and the cautions.
import { button, clock, el, spanLabel } from "./dom.js";
import { areaName } from "./profile.js";
import { prose } from "./prose.js";
import { similarClaims } from "./trust.js";
/** @import { Card, Cautions, Item, Placed, Review } from "./data.js" */
/** @import { Attributes, Child, Press, Send } from "./types.js" */

export const SHOWN_MOMENTS = 2;

/** @type {Record<string, string[]>} */
const SEVERITIES = {
  major: ["▲ Big", "Enough to spoil the song"],
  minor: ["◆ Small", "Audible, and worth fixing unless you meant it"],
  polish: ["○ Optional", "Within the normal range: the next thing worth refining"],
};

/** @type {Record<string, string>} */
const MARKS = { agrees: "✓ Our measurement agrees", differs: "≠ Our measurement differs", not_measured: "? Not measured" };

/** Where a model placed its claim; failing that, where we measured the same fault. @param {Placed} item */
export function spansOf(item) {
  return item.regions.length ? item.regions : item.check?.regions ?? [];
}

/** The worst two, and the rest on request. `lead` stands beside the first. @param {Item} item @param {Press} press @param {Child} lead */
export function moments(item, press, lead = null) {
  const [first, ...others] = spansOf(item).map((span, index) => button(
    index ? clock(span.start_s) : ["Hear it ", el("small", {}, clock(span.start_s))],
    () => press(span, item),
    { class: index ? "time" : "time hear", "aria-label": `${index ? "Play" : "Hear it,"} ${spanLabel(span)}`, hidden: index >= SHOWN_MOMENTS && "" }));
  const rest = others.slice(SHOWN_MOMENTS - 1);
  const more = button(`${rest.length} more`, () => {
    for (const each of rest) each.hidden = false;
    rest[0].focus();
    more.remove();
  }, { class: "quiet" });
  const ours = first && !item.regions.length && el("span", {}, "Our regions, not the model's:");
  return el("div", { class: "times" }, ours, first, lead, others, rest.length > 0 && more);
}

/** A card plays its first region when its words are pressed. @param {Item} item @param {Press} press @param {Attributes} attributes @param {...Child} content */
function playable(item, press, attributes, ...content) {
  const card = el("article", attributes, ...content);
  card.onclick = (event) => {
    const own = /** @type {Element} */ (event.target).closest("button, summary, .more, .meaning") || String(getSelection()).length > 0;
    if (spansOf(item).length && !own) press(spansOf(item)[0], item);
  };
  return card;
}

/** The measured sentence, if plain words stand in its place, and the measures. @param {Item} item */
function numbers({ text, plain, evidence = [], confidence }) {
  const replaced = Boolean(plain) && plain !== text;
  if (!replaced && !evidence.length) return null;
  const rows = evidence.map(({ name, value, unit }) => [name, unit === "count" ? `${value}` : `${value} ${value === 1 ? unit.replace(/(?<=cent|tone)s/, "") : unit}`]);
  if (confidence != null) rows.push(["chance that this verdict holds in another room", `${Math.round(100 * confidence)}%`]);
  return el("details", { class: "more numbers" }, el("summary", {}, "The numbers"),
    replaced && el("p", { class: "measured" }, prose(text)),
    el("dl", {}, rows.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])));
}

/** What the app can do about a card. A report has no app behind it. @param {Card} card @param {Send | null} send */
function actions(card, send) {
  return Object.fromEntries(Object.entries((send && card.actions) || {}).map(([name, label]) => [name, button(label, () => send?.({ [name]: card.issue }), { class: name })]));
}

/** `folded`, it is one line that opens. @param {Card} card @param {boolean} first @param {Press} press @param {Send | null} send */
export function diagnosisCard(card, first, press, send, folded = false) {
  const [severity, meaning] = SEVERITIES[card.severity ?? ""] ?? [];
  const kicker = card.severity === "polish" ? "Refine this first" : "Work on this first";
  const { practise, ...otherActions } = actions(card, send);
  const head = el("header", {},
    el("span", { class: "number" }, String(card.number)),
    el("div", {},
      el("p", { class: "kicker" }, card.by_teacher ? ["From your teacher", first && ` · ${kicker}`] : first ? kicker : areaName(card.category)),
      el("h3", {}, folded ? card.heading : prose(card.heading))),
    severity && el("span", { class: "severity", title: meaning }, severity));
  const body = el("div", { class: "body" },
    el("div", {},
      el("p", { class: "claim" }, prose(card.plain ?? card.text)),
      moments(card, press, practise),
      card.check && el("p", { class: `check ${card.check.mark}` }, el("b", {}, `${MARKS[card.check.mark]}. `), prose(card.check.text)),
      numbers(card)),
    el("div", {},
      Boolean(card.exercise || !card.by_teacher) && el("p", { class: "exercise" }, card.exercise ? [el("b", {}, "Try this. "), prose(card.exercise)] : "The model gave no exercise for this."),
      el("div", { class: "times" }, Object.values(otherActions)),
      similarClaims(card)));
  return playable(card, press, { class: `card ${card.category} ${card.severity} ${first ? "first" : ""}` },
    folded ? el("details", { class: "fold" }, el("summary", {}, head), body) : [head, body]);
}

/** @param {number} index */
export function openSlot(index) {
  return el("article", { class: "card open" },
    el("header", {}, el("span", { class: "number" }, String(index + 1)), el("p", {}, "Nothing more was reported, and nothing is made up to fill this place.")));
}

/** @param {Review} review */
export function notes(review) {
  const given = review.given_measurements ? ["This model was given our measurements as well as the audio, so its claims get no marks."] : [];
  return [...given, ...(review.warnings ?? [])].map((text) => el("p", { class: "warning" }, prose(text)));
}

/** @param {{raw_replies?: string[]}} review */
export function rawReplies(review) {
  return (review.raw_replies ?? []).map((text) => el("details", { class: "raw" }, el("summary", {}, "Raw reply"), el("pre", {}, text)));
}

/** @param {Item} strength @param {Press} press */
export function strengthCard(strength, press) {
  return playable(strength, press, { class: "card strength" },
    el("header", {},
      el("span", { class: "number" }, "★"),
      el("div", {}, el("p", { class: "kicker" }, "What you do well"), el("h3", {}, areaName(strength.category)))),
    el("p", { class: "claim" }, prose(strength.plain ?? strength.text)),
    moments(strength, press),
    numbers(strength));
}

/** @param {Cautions} view */
export function cautions(view) {
  const [first, ...others] = view.cautions;
  return el("footer", {},
    view.caveat && el("p", {}, el("b", {}, view.caveat)),
    view.similar_credit && el("p", {}, view.similar_credit),
    el("p", {}, el("b", {}, `Look after your voice. ${first} `), others.join(" ")),
    view.made_by && el("details", {}, el("summary", {}, "Technical details"), el("p", {}, view.made_by)));
}
