import { mountComparison } from "../../../visualizers/web/comparison.js";
import { mountExperts } from "../../../visualizers/web/experts.js";
import { mountReward, mountRound } from "../../../visualizers/web/public.js";
import { reveal } from "../../../visualizers/web/reveal.js";
import { mountReview } from "../../../visualizers/web/review.js";
/** @import { Mounted } from "../../../visualizers/web/types.js" */
/** @import { TimelineData } from "./data.js" */
/** @import { Component } from "./types.js" */

// Streamlit calls this on every change of data or theme. A review is built once and then kept,
// so a rerun leaves its zoom and its playback alone.
const mounted = new WeakMap();

/** @param {Component<TimelineData>} component */
export default function ({ data: { id, view, offset_s, other, clips }, parentElement, setTriggerValue }) {
  let shown = mounted.get(parentElement);
  if (shown?.id !== id) {
    shown?.review.destroy();
    const url = (/** @type {number} */ index) => () => /** @type {HTMLAudioElement | undefined} */ (document.querySelectorAll(".st-key-take_sound audio")[index])?.src;
    const source = { url: url(0), offset_s, other: other ? { ...other, url: url(1) } : undefined };
    const send = (/** @type {object} */ event) => setTriggerValue("event", event);
    const firstSight = view.kind === "comparison" ? !shown : !view.kind;
    const review = view.kind === "comparison" ? mountComparison(parentElement, view, source, send)
      : view.kind === "experts" ? mountExperts(parentElement, view, source)
      : view.kind === "reward" ? mountReward(parentElement, view, source)
      : view.kind === "round" ? mountRound(parentElement, view, source)
      : mountReview(parentElement, view, source, view.kind === "kept" ? null : send, shown?.view.kind ? undefined : shown?.view);
    shown = { id, view, review };
    mounted.set(parentElement, shown);
    // A refusal stands above the review that comes back, and has been revealed already.
    if (firstSight && !document.querySelector(".st-key-refusal")) reveal(review.root, "start", /** @type {Mounted} */ (review).news ?? "The comparison is below.");
  }
  shown.review.receive?.(clips);
  requestAnimationFrame(shown.review.redraw);
  return () => {
    shown.review.destroy();
    mounted.delete(parentElement);
  };
}
