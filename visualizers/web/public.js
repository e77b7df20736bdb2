// Two screens that others watch: the booth's ending, and one round of the ear test. Each plays two sounds.
import { button, el } from "./dom.js";
import { Player } from "./player.js";
import { prose } from "./prose.js";
import { mountStill, Stage } from "./stage.js";
/** @import { RewardView, RoundView, Span } from "./data.js" */
/** @import { Mounted, Source } from "./types.js" */

/** A large button for one sound, lit while that plays. @param {string} label @param {Source} source @param {Span} span */
function soundButton(label, source, span) {
  const root = button(label, () => player.press(span, null), { class: "sound play" });
  const player = new Player(source, span, () => root.classList.toggle("playing", player.playing));
  root.append(player.audio);
  return { root, player };
}

/** @param {Mounted} mounted @param {{player: Player}[]} sounds */
function withSounds(mounted, sounds) {
  const destroy = () => {
    for (const { player } of sounds) player.destroy();
    mounted.destroy();
  };
  return { ...mounted, destroy };
}

/** @param {ParentNode} parent @param {RewardView} view @param {Source} source */
export function mountReward(parent, view, source) {
  const { strength, fixed, next } = view;
  const own = { ...source, other: undefined };
  const stage = new Stage(view, [], view.excluded, own, null);
  const best = strength.span ? [soundButton("Hear it", own, strength.span)] : [];
  const pair = fixed && source.other ? [soundButton("As you sang it", own, fixed), soundButton("Fixed", source.other, fixed)] : [];
  const sounds = (/** @type {{root: HTMLElement}[]} */ some) => el("div", { class: "sounds" }, some.map((each) => each.root));
  return withSounds(stage.mount(parent, el("div", { class: "public reward" },
    el("div", { class: "panels" },
      el("section", { class: "panel strength" }, el("h3", {}, `★ ${strength.heading}`), el("p", {}, prose(strength.text)), sounds(best)),
      el("section", { class: "panel fixed" }, el("h3", {}, "Your own voice, fixed"),
        el("p", {}, fixed ? "One line of yours, with each note moved onto its pitch." : "We found no note that we could put right for you."), sounds(pair)),
      next && el("section", { class: `panel ${next.category}` }, el("h3", {}, `One thing to try: ${next.heading.toLowerCase()}`), el("p", {}, prose(next.exercise)))),
    view.warnings.map((text) => el("p", { class: "warning" }, text)),
    el("h2", {}, view.take.name),
    stage.timeline.root,
    el("footer", {}, el("p", {}, el("b", {}, "Look after your voice. "), view.cautions.join(" "))))), [...best, ...pair]);
}

/** @param {ParentNode} parent @param {RoundView} view @param {Source} source */
export function mountRound(parent, view, source) {
  const sounds = [source, source.other ?? source].map((each, index) => soundButton(`Play ${"AB"[index]}`, { ...each, offset_s: 0 }, { start_s: 0, end_s: view.length_s }));
  const { answer } = view;
  return withSounds(mountStill(parent, el("div", { class: "public round" },
    el("p", { class: "big" }, answer ? answer.text : view.question),
    el("div", { class: "sounds" }, sounds.map((each, index) => el("div", { class: index === answer?.index ? "changed" : "" },
      each.root, answer && el("p", {}, index === answer.index ? "Changed" : "As sung")))),
    answer && el("div", { class: "heard" }, answer.rows.map((row) => el("p", { class: row.right ? "STRICT_HIT" : "" },
      el("b", {}, row.name), el("span", {}, el("b", {}, row.outcome), " ", row.detail)))),
    el("footer", {}, el("p", {}, view.about)))), sounds);
}
