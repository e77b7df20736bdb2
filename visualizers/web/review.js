// Puts the timeline and the cards together. `send`, if given, tells the app what was chosen.
import { cautions, diagnosisCard, notes, openSlot, rawReplies, SHOWN_MOMENTS, strengthCard } from "./cards.js";
import { whatChanged } from "./changes.js";
import { clock, el, spanLabel } from "./dom.js";
import { noteByNote } from "./melody.js";
import { profile } from "./profile.js";
import { prose } from "./prose.js";
import { Stage } from "./stage.js";
import { Stepper } from "./stepper.js";
import { unheard } from "./timeline.js";
import { scorecard } from "./trust.js";
/** @import { LineClips, Review, ReviewView, TakeInfo } from "./data.js" */
/** @import { Child, Send, Source } from "./types.js" */

/** @param {TakeInfo} take @param {Child} detail */
export function takeHeading({ name, span, duration_s }, detail) {
  const extent = span ? `${spanLabel(span)} of ${clock(duration_s)}` : clock(duration_s);
  return el("h2", {}, name, el("small", {}, extent, detail && " · ", detail));
}

/** With `leads`, the first stands out and the rest are folded. @param {{slots: number}} view @param {Review} review @param {Stage} stage @param {boolean} leads @param {Send | null} send */
export function slots(view, review, stage, leads, send) {
  return Array.from({ length: view.slots }, (_, index) => {
    const card = review.cards[index];
    return card ? stage.lit(card, diagnosisCard(card, leads && !index, stage.press, send, leads && index > 0)) : openSlot(index);
  });
}

/** @param {ParentNode} parent @param {ReviewView} view @param {Source} source @param {Send | null} send
 * @param {ReviewView} [before] The review of the same sound whose place it takes. */
export function mountReview(parent, view, source, send, before) {
  const lanes = view.cards.map((card, index) => ({ cards: [Object.assign(card, { number: index + 1 })], shown: SHOWN_MOMENTS }));
  const excluded = [...view.excluded, ...unheard(view.heard, view.tracks)];
  const stage = new Stage(view, lanes, excluded, source, send ? (span) => send({ span }) : null);
  const [first, ...others] = slots(view, view, stage, true, send);
  const strengths = (view.strengths ?? []).map((strength) => stage.lit(strength, strengthCard(strength, stage.press)));
  const stepper = view.phrases.length ? new Stepper(view, view.phrases, stage, send) : null;
  if (stepper) stage.timeline.root.append(stepper.root);
  const model = view.model && view.model !== "acoustic" && `model: ${view.model}`;
  const changed = whatChanged(before, view, send);
  const mounted = stage.mount(parent,
    takeHeading(view.take, [model, view.preferences, view.spent].filter(Boolean).join(" · ")),
    view.other_song && el("p", { class: "warning" }, prose(view.other_song)),
    changed,
    view.teacher_note && el("section", { class: "teacher" }, el("p", { class: "kicker" }, "From your teacher"), el("p", {}, view.teacher_note)),
    view.verdict && el("p", { class: "verdict" }, prose(view.verdict)),
    el("div", { class: "lead" }, first),
    notes({ ...view, warnings: view.warnings?.filter((each) => each !== view.other_song) }),
    stage.timeline.root,
    noteByNote(view.melody, stage.press),
    el("div", { class: "rest" }, profile(view), el("div", { class: "others" }, others, strengths)),
    scorecard(view.scorecard, false),
    rawReplies(view),
    cautions(view));
  mounted.root.classList.add("one");
  return {
    ...mounted,
    news: [view.other_song, changed?.firstChild?.textContent ?? `The review of ${view.take.name} is ready.`, view.verdict].filter(Boolean).join(" "),
    receive: (/** @type {LineClips | null} */ clips) => stepper?.receive(clips),
    destroy() {
      stepper?.destroy();
      mounted.destroy();
    },
  };
}
