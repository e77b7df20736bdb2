// What a change of style, melody or intent did to the review of one take.
import { button, el } from "./dom.js";
/** @import { ReviewView } from "./data.js" */
/** @import { Send } from "./types.js" */

/** @param {ReviewView} view */
function settings({ preferences, melody }) {
  return [melody && `melody: ${melody.title}`, preferences].filter(Boolean).join(" · ");
}

/** @param {ReviewView} view */
function faults({ cards }) {
  return cards.filter((card) => card.severity !== "polish").map((card) => card.heading.toLowerCase());
}

/** Null for another coach, or the same settings.
 * @param {ReviewView | undefined} before @param {ReviewView} after @param {Send | null} send */
export function whatChanged(before, after, send) {
  if (!before || !send || before.model !== after.model || settings(before) === settings(after)) return null;
  const [was, is] = [before, after].map(faults);
  const [gone, added] = [was.filter((each) => !is.includes(each)), is.filter((each) => !was.includes(each))];
  const effects = [gone.length && `No longer named: ${gone.join(", ")}.`, added.length && `Newly named: ${added.join(", ")}.`].filter(Boolean);
  const meant = after.on_purpose.filter((issue) => !before.on_purpose.includes(issue));
  return el("p", { class: "changed-review" },
    el("span", {}, `Reviewed again (${settings(after) || "the usual settings"}). ${effects.join(" ") || (is.length ? "It names the same faults." : "It still names no fault.")}`),
    meant.length === 1 && button("Undo", () => send({ on_purpose: meant[0], is_undone: true })));
}
