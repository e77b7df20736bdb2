
// Streamlit calls this on every change of data or theme. A review is built once and then kept,
// so a rerun leaves its zoom and its playback alone.
const mounted = new WeakMap();

export default function ({ data, parentElement, setTriggerValue }) {
  let shown = mounted.get(parentElement);
  if (shown?.id !== data.id) {
    shown?.review.destroy();
    const url = () => document.querySelector(".st-key-take_sound audio")?.src;
    const send = data.view.kind === "kept" ? null : (event) => setTriggerValue("event", event);
    const mount = { comparison: mountComparison, experts: mountExperts }[data.view.kind] ?? mountReview;
    const firstSight = !["experts", "kept"].includes(data.view.kind) && !data.view.booth && (!shown || !data.view.columns);
    shown = { id: data.id, review: mount(parentElement, data.view, { url, offset_s: data.offset_s }, send) };
    mounted.set(parentElement, shown);
    if (firstSight) shown.review.root.scrollIntoView({ behavior: "smooth" });
  }
  requestAnimationFrame(shown.review.redraw);
  return () => {
    shown.review.destroy();
    mounted.delete(parentElement);
  };
}
