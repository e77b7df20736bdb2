// What every view is mounted on.
import { el } from "./dom.js";
import { Player } from "./player.js";
import { Timeline } from "./timeline.js";
/** @import { Excluded, Item, Lane, Span, Staged } from "./data.js" */
/** @import { Child, Source } from "./types.js" */

/** @param {ParentNode} parent @param {...Child} content */
export function mountStill(parent, ...content) {
  const root = el("div", { class: "review" }, ...content);
  parent.append(root);
  return { root, redraw() {}, destroy: () => root.remove() };
}

// A player, its timeline, and the cards that light up with them.
export class Stage {
  /** @param {Staged} view @param {Lane[]} lanes @param {Excluded[]} excluded @param {Source} source @param {((span: Span) => void) | null} onSpan */
  constructor(view, lanes, excluded, source, onSpan) {
    this.tuning_cents = view.tracks.tuning_cents ?? 0;
    for (const lane of lanes) for (const [index, card] of lane.cards.entries()) card.number ??= index + 1;
    this.cards = /** @type {Map<Item, HTMLElement>} */ (new Map());
    this.player = new Player(source, view.tracks, () => {
      this.timeline.update();
      for (const [item, card] of this.cards) card.classList.toggle("active", item === this.player.owner);
    });
    this.timeline = new Timeline(view, lanes, excluded, this.player, onSpan);
    this.press = this.timeline.press.bind(this.timeline);
  }

  /** @param {Item} item @param {HTMLElement} card */
  lit(item, card) {
    this.cards.set(item, card);
    return card;
  }

  /** @param {ParentNode} parent @param {...Child} content */
  mount(parent, ...content) {
    const { root } = mountStill(parent, ...content);
    root.dataset.tuning = String(this.tuning_cents);
    const redraw = () => this.timeline.redraw();
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    scheme.addEventListener("change", redraw);
    const destroy = () => {
      scheme.removeEventListener("change", redraw);
      this.timeline.observer.disconnect();
      this.player.destroy();
      root.remove();
    };
    return { root, redraw, destroy };
  }
}
