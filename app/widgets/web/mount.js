// A review, a comparison or a board, with its timeline.
import { mountComparison } from "../../../visualizers/web/comparison.js";
import { mountExperts } from "../../../visualizers/web/experts.js";
import { mountReward, mountRound } from "../../../visualizers/web/public.js";
import { reveal } from "../../../visualizers/web/reveal.js";
import { mountReview } from "../../../visualizers/web/review.js";
import { mounting } from "./mounting.js";
/** @import { Mounted, Send } from "../../../visualizers/web/types.js" */
/** @import { TimelineData } from "./data.js" */

/** @param {ParentNode} parent @param {TimelineData} data @param {Send} send @param {TimelineData} [before] */
function build(parent, { identity, view, offset_s, other }, send, before) {
  const url = (/** @type {number} */ index) => () => /** @type {HTMLAudioElement | undefined} */ ([...document.querySelectorAll(".st-key-take_sound audio")].at(index))?.src;
  const source = { url: url(0), offset_s, other: other ? { ...other, url: url(1) } : undefined, demonstration: { url: url(-1), offset_s: 0 } };
  const earlier = before?.identity === identity && !before.view.kind ? before.view : undefined;
  /** @type {Mounted} */
  const review = view.kind === "comparison" ? mountComparison(parent, view, source, send)
    : view.kind === "experts" ? mountExperts(parent, view, source)
    : view.kind === "reward" ? mountReward(parent, view, source)
    : view.kind === "round" ? mountRound(parent, view, source)
    : mountReview(parent, view, source, view.kind === "kept" ? null : send, earlier);
  const firstSight = view.kind === "comparison" ? !before : !view.kind;
  // A refusal stands above the review that comes back, and has been revealed already.
  if (firstSight && !document.querySelector(".st-key-refusal")) reveal(review.root, "start", review.news ?? "The comparison is below.");
  return {
    /** @param {TimelineData} data */
    update({ clips }) {
      review.receive?.(clips);
      requestAnimationFrame(review.redraw);
    },
    destroy: review.destroy,
  };
}

export default mounting(build, (data) => data.id);
